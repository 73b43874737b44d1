# An array in device memory, for programs that use neither CUDA.jl nor AMDGPU.jl.

"""
    DeviceArray(x; device)
    DeviceArray{T}(undef, dims...; device)

A dense array on `"cpu"`, `"cuda:N"` or `"hip:N"`. By default that is `WHITECAP_DEVICE`, else a GPU if there is one.

It can be transformed, filled, copied, reshaped and viewed. It has no indexing. Broadcasts over it run as
fused functions.
`Array(x)` waits for its work and brings it to the host.
"""
struct DeviceArray{T,N} <: AbstractArray{T,N}
    memory::Handle
    context::Context
    dims::Dims{N}
end

function device_array(context::Context, ::Type{T}, dims::Dims{N})::DeviceArray{T,N} where {T,N}
    isbitstype(T) || throw(ArgumentError("a DeviceArray cannot hold elements of type $T"))
    all(>=(0), dims) || throw(ArgumentError("a DeviceArray cannot have the size $dims"))
    bytes = reduce(Base.checked_mul, dims; init = sizeof(T))
    pointer = retrying(trim) do
        result_of(result -> @ccall libwhitecap.whitecap_malloc(
            context::Address, bytes::Csize_t, result::Ref{Address})::Cint)
    end
    memory = Handle(owned -> @ccall(libwhitecap.whitecap_free(context::Address, owned::Address)::Cint), pointer)
    note_allocation(bytes)
    return DeviceArray{T,N}(memory, context, dims)
end

const UNCOLLECTED_BYTES = Threads.Atomic{Int}(0)

# To the collector a DeviceArray is a few bytes, and on the CPU nothing would fail before the system ran out of memory.
function note_allocation(bytes::Int)::Nothing
    if Threads.atomic_add!(UNCOLLECTED_BYTES, bytes) > 2^30
        UNCOLLECTED_BYTES[] = bytes
        GC.gc(false)
    end
    return nothing
end

function DeviceArray{T}(::UndefInitializer, dims::Dims; device::AbstractString = "") where {T}
    return device_array(context(String(device)), T, dims)
end
DeviceArray{T}(::UndefInitializer, dims::Integer...; options...) where {T} =
    DeviceArray{T}(undef, Dims(dims); options...)
DeviceArray(x::AbstractArray; options...) = copyto!(DeviceArray{eltype(x)}(undef, size(x); options...), Array(x))

isdense(::DeviceArray)::Bool = true
address(x::DeviceArray)::Address = x.memory.pointer
queue(x::DeviceArray)::Queue = Queue(x.context, C_NULL)

Base.size(x::DeviceArray)::Dims = x.dims
Base.similar(x::DeviceArray, T::Type, dims::Dims)::DeviceArray = device_array(x.context, T, dims)
Base.dataids(x::DeviceArray)::Tuple{UInt} = (UInt(address(x)),)
Base.copy(x::DeviceArray)::DeviceArray = copyto!(similar(x), x)
Base.deepcopy_internal(x::DeviceArray, seen::IdDict)::DeviceArray = get!(() -> copy(x), seen, x)

function Base.reshape(x::DeviceArray{T}, dims::Dims{N})::DeviceArray{T,N} where {T,N}
    all(>=(0), dims) && prod(big, dims; init = 1) == length(x) ||
        throw(DimensionMismatch("cannot reshape $(size(x)) to $dims"))
    return DeviceArray{T,N}(x.memory, x.context, dims)
end

function copy_bytes!(context::Context, y::AbstractArray{T}, x::AbstractArray{T})::AbstractArray{T} where {T}
    length(x) <= length(y) || throw(BoundsError(y, length(x)))
    bytes = length(x) * sizeof(T)
    GC.@preserve x y check(@ccall libwhitecap.whitecap_copy(
        context::Address, address(y)::Address, address(x)::Address, bytes::Csize_t, C_NULL::Address)::Cint)
    return y
end

Base.copyto!(y::DeviceArray{T}, x::Array{T}) where {T} = copy_bytes!(y.context, y, x)
Base.copyto!(y::Array{T}, x::DeviceArray{T}) where {T} = copy_bytes!(x.context, y, x)
function Base.copyto!(y::DeviceArray{T}, x::DeviceArray{T}) where {T}
    return x.context == y.context ? copy_bytes!(y.context, y, x) : copyto!(y, Array(x))
end

const DeviceView{T,N} = SubArray{T,N,<:DeviceArray}

Base.Array(x::DeviceArray) = copyto!(Array{eltype(x)}(undef, size(x)), x)
Base.Array(x::DeviceView) = Array(view(Array(parent(x)), parentindices(x)...))
Base.collect(x::Union{DeviceArray,DeviceView})::Array = Array(x)

# What a pipeline cannot read or write changes its type on the host.
function convert!(y::DeviceArray{T}, x::AbstractArray)::DeviceArray{T} where {T}
    return isstrided(x) && eltype(x) in DTYPES && T <: Union{FloatOrComplex,Bool} ? y .= x :
           copyto!(y, convert(Array{T}, Array(x)))
end

Base.getindex(::DeviceArray, ::Int...) = throw(ArgumentError("a DeviceArray cannot be indexed: use Array(x)"))
Base.setindex!(::DeviceArray, _, ::Int...) = throw(ArgumentError("a DeviceArray cannot be indexed: use copyto!"))

Base.show(io::IO, x::Union{DeviceArray,DeviceView})::Nothing = print(io, summary(x), " on ", device(x))
Base.show(io::IO, ::MIME"text/plain", x::Union{DeviceArray,DeviceView})::Nothing = show(io, x)
