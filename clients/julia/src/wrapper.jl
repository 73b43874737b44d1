# An array type of our own, through which generic code that calls AbstractFFTs reaches Whitecap.

"""
    WhitecapArray(x)

Shares the memory of `x`, and makes `fft`, `plan_fft` and the rest of AbstractFFTs use Whitecap. Transforms, broadcasts,
views and `similar` give a `WhitecapArray` again, and `parent` takes the wrapper off.
"""
struct WhitecapArray{T,N,A<:AbstractArray{T,N}} <: AbstractArray{T,N}
    parent::A

    function WhitecapArray(x::A) where {T,N,A<:AbstractArray{T,N}}
        Base.require_one_based_indexing(x)
        return x isa WhitecapArray ? x : new{T,N,A}(x)
    end
end

wrap(x::Any) = x
wrap(x::AbstractArray)::WhitecapArray = WhitecapArray(x)
unwrap(x::Any) = x
unwrap(x::WhitecapArray)::AbstractArray = x.parent

isstrided(x::WhitecapArray)::Bool = isstrided(parent(x))
strides_of(x::WhitecapArray)::Dims = strides_of(parent(x))
address(x::WhitecapArray)::Address = address(parent(x))
convert!(y::WhitecapArray, x::AbstractArray)::WhitecapArray = wrap(convert!(parent(y), unwrap(x)))
function allocate(x::WhitecapArray, ::Type{T}, dims::Dims)::WhitecapArray{T} where {T}
    return wrap(allocate(parent(x), T, dims))
end

Base.parent(x::WhitecapArray)::AbstractArray = x.parent
Base.size(x::WhitecapArray)::Dims = size(parent(x))
Base.dataids(x::WhitecapArray)::Tuple = Base.dataids(parent(x))
Base.IndexStyle(::Type{WhitecapArray{T,N,A}}) where {T,N,A} = IndexStyle(A)
Base.@propagate_inbounds Base.getindex(x::WhitecapArray, indices...) = wrap(parent(x)[map(unwrap, indices)...])
Base.@propagate_inbounds function Base.setindex!(x::WhitecapArray, value, indices...)
    parent(x)[map(unwrap, indices)...] = unwrap(value)
    return x
end
Base.view(x::WhitecapArray, indices...)::WhitecapArray = wrap(view(parent(x), map(unwrap, indices)...))
Base.reshape(x::WhitecapArray, dims::Dims)::WhitecapArray = wrap(reshape(parent(x), dims))
Base.similar(x::WhitecapArray, T::Type, dims::Dims)::WhitecapArray = wrap(similar(parent(x), T, dims))
Base.Array(x::WhitecapArray) = Array(parent(x))
Base.collect(x::WhitecapArray)::Array = Array(x)
Base.convert(::Type{WhitecapArray}, x::AbstractArray)::WhitecapArray = wrap(x)
function Base.convert(::Type{WhitecapArray{T,N,A}}, x::AbstractArray)::WhitecapArray{T,N,A} where {T,N,A}
    return wrap(convert(A, unwrap(x)))
end

Base.show(io::IO, x::WhitecapArray)::Nothing = print(io, "WhitecapArray(", parent(x), ")")
function Base.show(io::IO, mime::MIME"text/plain", x::WhitecapArray)::Nothing
    print(io, "WhitecapArray of a ")
    show(io, mime, parent(x))
    return nothing
end
