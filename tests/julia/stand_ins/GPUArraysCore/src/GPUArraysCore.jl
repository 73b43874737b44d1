"A mock of GPUArraysCore.jl, with the methods of GPUArrays.jl that compete with Whitecap's, and a GPU array."
module GPUArraysCore

using Random

abstract type AbstractGPUArray{T,N} <: DenseArray{T,N} end
const AnyGPUArray{T,N} = Union{AbstractGPUArray{T,N},SubArray{T,N,<:AbstractGPUArray}}

Random.rand!(::AbstractRNG, ::AnyGPUArray) = error("the fill went through the host")
Random.randn!(::AbstractRNG, ::AnyGPUArray{T}) where {T<:Union{AbstractFloat,Complex{<:AbstractFloat}}} =
    error("the fill went through the host")

"Memory on the task's device, from the stand-in HIP runtime. Its streams run their work only when someone waits for it."
struct MockArray{Vendor,T,N} <: AbstractGPUArray{T,N}
    pointer::Ptr{T}
    dims::Dims{N}
end

hip(name) = ccall(:dlsym, Ptr{Cvoid}, (Ptr{Cvoid}, Cstring), Libc.Libdl.dlopen(ENV["WHITECAP_HIP_LIBRARY"]), name)
task_device() = get(task_local_storage(), :device, 0)

function task_stream()
    return get!(task_local_storage(), :stream) do
        stream = Ref{Ptr{Cvoid}}()
        ccall(hip("hipSetDevice"), Cint, (Cint,), task_device())
        ccall(hip("hipStreamCreateWithFlags"), Cint, (Ref{Ptr{Cvoid}}, Cuint), stream, 1)
        stream[]
    end
end

function allocate(Vendor, T, dims)
    pointer = Ref{Ptr{Cvoid}}()
    ccall(hip("hipSetDevice"), Cint, (Cint,), task_device())
    ccall(hip("hipMalloc"), Cint, (Ref{Ptr{Cvoid}}, Csize_t), pointer, prod(dims) * sizeof(T))
    return MockArray{Vendor,T,length(dims)}(pointer[], dims)
end

queue_copy(to, from, bytes) =
    ccall(hip("hipMemcpyAsync"), Cint, (Ptr{Cvoid}, Ptr{Cvoid}, Csize_t, Cint, Ptr{Cvoid}),
          to, from, bytes, 4, task_stream())

const PENDING = Any[]

# The upload is left pending on the task's stream.
function MockArray{Vendor}(x::Array{T}) where {Vendor,T}
    y = allocate(Vendor, T, size(x))
    push!(PENDING, copy(x))
    queue_copy(y.pointer, last(PENDING), sizeof(x))
    return y
end

function Base.Array(x::MockArray)
    y = Array{eltype(x)}(undef, size(x))
    queue_copy(y, x.pointer, sizeof(y))
    ccall(hip("hipStreamSynchronize"), Cint, (Ptr{Cvoid},), task_stream())
    return y
end

Base.size(x::MockArray) = x.dims
Base.similar(::MockArray{Vendor}, T::Type, dims::Dims) where {Vendor} = allocate(Vendor, T, dims)

const RECLAIMS = Ref(0)
reclaim() = RECLAIMS[] += 1

end
