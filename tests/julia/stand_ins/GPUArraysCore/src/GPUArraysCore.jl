"A mock of GPUArraysCore.jl, with the methods of GPUArrays.jl that compete with Whitecap's, and a GPU array."
module GPUArraysCore

using LinearAlgebra, Random

abstract type AbstractGPUArray{T,N} <: DenseArray{T,N} end
const AnyGPUArray{T,N} = Union{AbstractGPUArray{T,N},SubArray{T,N,<:AbstractGPUArray}}

Random.rand!(::AbstractRNG, ::AnyGPUArray) = error("the fill went through the host")
Random.randn!(::AbstractRNG, ::AnyGPUArray{T}) where {T<:Union{AbstractFloat,Complex{<:AbstractFloat}}} =
    error("the fill went through the host")

"Memory on the task's device, from the stand-in HIP runtime. Its streams run their work only when someone waits for it."
struct MockArray{Vendor,T,N} <: AbstractGPUArray{T,N}
    pointer::Ptr{T}
    dims::Dims{N}
    device::Int
end

hip(name) = ccall(:dlsym, Ptr{Cvoid}, (Ptr{Cvoid}, Cstring), Libc.Libdl.dlopen(ENV["WHITECAP_HIP_LIBRARY"]), name)
task_device() = get(task_local_storage(), :device, 0)
with_device(work, number) = task_local_storage(work, :device, number)

function task_stream()
    return get!(task_local_storage(), (:stream, task_device())) do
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
    return MockArray{Vendor,T,length(dims)}(pointer[], dims, task_device())
end

function take_pointer(x::MockArray)
    x.device == task_device() || throw(ArgumentError("cannot take the address of another device's memory"))
    return x.pointer
end

"The sizes of the arrays that were given back. Their memory stays, since queued work may use it."
const FREED = Int[]
unsafe_free!(x::MockArray) = push!(FREED, sizeof(eltype(x)) * length(x))

queue_copy(to, from, bytes) =
    ccall(hip("hipMemcpyAsync"), Cint, (Ptr{Cvoid}, Ptr{Cvoid}, Csize_t, Cint, Ptr{Cvoid}),
          to, from, bytes, 4, task_stream())

const PENDING = Any[]

# The upload is left pending on the task's stream.
function Base.copyto!(y::MockArray{<:Any,T}, x::Array) where {T}
    push!(PENDING, Array{T}(x))
    queue_copy(y.pointer, last(PENDING), sizeof(last(PENDING)))
    return y
end
MockArray{Vendor}(x::Array{T}) where {Vendor,T} = copyto!(allocate(Vendor, T, size(x)), x)

function Base.Array(x::MockArray)
    y = Array{eltype(x)}(undef, size(x))
    queue_copy(y, x.pointer, sizeof(y))
    ccall(hip("hipStreamSynchronize"), Cint, (Ptr{Cvoid},), task_stream())
    return y
end

Base.size(x::MockArray) = x.dims
Base.similar(::MockArray{Vendor}, T::Type, dims::Dims) where {Vendor} = allocate(Vendor, T, dims)

Base.getindex(::MockArray, ::Int...) = error("scalar indexing is disallowed")
Base.setindex!(::MockArray, _, ::Int...) = error("scalar indexing is disallowed")

# A GPU package's own kernels, done on the host.
host(x) = x
host(x::MockArray) = Array(x)
host(x::Broadcast.Broadcasted) = Broadcast.broadcasted(x.f, map(host, x.args)...)
beside(::MockArray{Vendor}, x) where {Vendor} = x isa Array ? MockArray{Vendor}(x) : x

struct MockStyle{Vendor} <: Broadcast.AbstractArrayStyle{Any} end
Broadcast.BroadcastStyle(::Type{<:MockArray{Vendor}}) where {Vendor} = MockStyle{Vendor}()
Base.copy(x::Broadcast.Broadcasted{MockStyle{Vendor}}) where {Vendor} = MockArray{Vendor}(copy(host(x)))
Broadcast.materialize!(::MockStyle, y, x::Broadcast.Broadcasted) = copyto!(y, Array(y) .= host(x))

Base.copyto!(y::MockArray, x::MockArray) = copyto!(y, Array(x))
Base.copyto!(y::Array, x::MockArray) = copyto!(y, Array(x))
Base.circshift!(y::MockArray, x::MockArray, shifts::Base.DimsInteger) = copyto!(y, circshift(Array(x), shifts))
Base.permutedims(x::MockArray, order) = beside(x, permutedims(Array(x), order))
Base.reverse(x::MockArray; dims = :) = beside(x, reverse(Array(x); dims))
Base.cumsum(x::MockArray; dims) = beside(x, cumsum(Array(x); dims))
Base.map(f, x::MockArray, rest::AbstractArray...) = broadcast(f, x, rest...)
Base.mapreduce(f, op, x::MockArray; options...) = beside(x, mapreduce(f, op, Array(x); options...))
Base.any(f::Function, x::MockArray) = any(f, Array(x))
Base.:(==)(x::MockArray, y::MockArray) = Array(x) == Array(y)
LinearAlgebra.dot(x::MockArray, y::MockArray) = dot(Array(x), Array(y))
LinearAlgebra.rmul!(x::MockArray, factor::Number) = x .*= factor

const RECLAIMS = Ref(0)
reclaim() = RECLAIMS[] += 1

end
