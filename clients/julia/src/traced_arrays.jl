# Whole-array operations inside a fused function.

strided(::Type{T}, x::Traced) where {T} = T.(x)

Base.size(x::Traced)::Dims = x.dims
Base.copy(x::Traced)::Traced = x
Base.similar(::Traced, ::Type, ::Dims) = refuse_writing()
Base.setindex!(::Traced, _, _...) = refuse_writing()
Base.show(io::IO, x::Traced)::Nothing = print(io, "a traced ", Base.dims2string(size(x)), " array of ", eltype(x))
Base.show(io::IO, ::MIME"text/plain", x::Traced)::Nothing = show(io, x)

"`@derive x name(argument::Type, ...)` is the array that `whitecap_pipeline_name` makes from `x`."
macro derive(x, call)
    name, arguments... = call.args
    return esc(:(Traced($x.pipeline, @add $x.pipeline $name($x.value::Int32, $(arguments...)))))
end

Base.reshape(x::Traced, dims::Dims)::Traced = @derive x reshape(length(dims)::Cint, row_major(dims)::Ptr{Int64})

function Base.permutedims(x::Traced, order)::Traced
    axes = Cint[-dim for dim in reverse(Tuple(order))]
    return @derive x transpose(length(axes)::Cint, axes::Ptr{Cint})
end

Base.transpose(x::Union{Traced{<:Any,1},Traced{<:Any,2}})::Traced = permutedims(x)
Base.adjoint(x::Union{Traced{<:Any,1},Traced{<:Any,2}})::Traced = conj(permutedims(x))

function slice(x::Traced, dim::Int, range::AbstractRange{<:Integer})::Traced
    range == axes(x, dim) && return x
    return @derive x slice((-dim)::Cint, (first(range) - 1)::Int64, step(range)::Int64, length(range)::Int64)
end

function Base.getindex(x::Traced, given...)::AnyTraced
    indices = map(index -> index isa Base.Slice ? index.indices : index, to_indices(x, map(plain_index, given)))
    checkbounds(x, indices...)
    y = length(indices) == 1 ? vec(x) : reshape(x, ntuple(dim -> size(x, dim), length(indices)))
    for (dim, index) in enumerate(indices)
        y = slice(y, dim, index isa Integer ? (index:index) : index)
    end
    y = reshape(y, Tuple(length(index) for index in indices if index isa AbstractRange))
    return ndims(y) == 0 ? TracedNumber(y.pipeline, y.value) : y
end

plain_index(index::Union{Integer,AbstractRange{<:Integer},Colon,CartesianIndex}) = index
plain_index(index::Any) = throw(ArgumentError("an index is a $(nameof(typeof(index))), not an integer or a range"))

Base.view(x::Traced, indices...)::AnyTraced = x[indices...]

function Base.reverse(x::Traced; dims = :)::Traced
    return foldl((y, dim) -> slice(y, dim, size(y, dim):-1:1), dims isa Colon ? (1:ndims(x)) : dims; init = x)
end

function Base.circshift(x::Traced, shifts::Base.DimsInteger)::Traced
    return foldl(enumerate(shifts); init = x) do y, (dim, shift)
        shift == 0 || dim > ndims(y) ? y : @derive y roll((-dim)::Cint, shift::Int64)
    end
end
Base.circshift(x::Traced, shift::Real)::Traced = circshift(x, (Integer(shift),))

for (name, sign) in ((:fftshift, 1), (:ifftshift, -1))
    @eval AbstractFFTs.$name(x::Traced, dims = 1:ndims(x))::Traced =
        circshift(x, ntuple(dim -> dim in dims ? $sign * (size(x, dim) ÷ 2) : 0, ndims(x)))
end

Base.sum(f, x::Traced; dims = :)::AnyTraced = sum(f.(x); dims)

function Base.sum(x::Traced; dims = :)::AnyTraced
    axes = Cint[-dim for dim in 1:ndims(x) if dims isa Colon || dim in dims]
    keep_axes = dims isa Colon ? 0 : 1
    y = @derive x sum(length(axes)::Cint, axes::Ptr{Cint}, keep_axes::Cuint)
    return dims isa Colon ? TracedNumber(y.pipeline, y.value) : y
end

Base.map(f, x::Traced, rest::Traced...)::Traced = broadcast(f, x, rest...)

function Base.cat(x::Traced, rest::AbstractArray...; dims::Integer)::Traced
    rank = max(dims, ndims(x), map(ndims, rest)...)
    pipeline = x.pipeline
    pieces = Int32[reshape(Traced(pipeline, value_in(pipeline, y)), ntuple(dim -> size(y, dim), rank)).value
                   for y in (x, rest...)]
    return Traced(pipeline, @add pipeline concatenate(length(pieces)::Cint, pieces::Ptr{Int32}, (-dims)::Cint))
end
Base.vcat(x::Traced{<:Number}, rest::Traced{<:Number}...)::Traced = cat(x, rest...; dims = 1)
Base.hcat(x::Traced{<:Number}, rest::Traced{<:Number}...)::Traced = cat(x, rest...; dims = 2)

"""
    pad(x, dim, before, after; with = :zeros)

Inside a fused function, lengthens a dimension at both ends with `:zeros`, the mirror image (`:reflect`), the other end
(`:wrap`) or the end element (`:edge`). Lines that are all zeros are never transformed.
"""
function pad(x::Traced, dim::Integer, before::Integer, after::Integer; with::Symbol = :zeros)::Traced
    paddings = (:zeros, :reflect, :wrap, :edge)
    with in paddings || throw(ArgumentError("the padding is :$with, but must be one of $paddings"))
    1 <= dim <= ndims(x) || throw(ArgumentError("an array of $(ndims(x)) dimensions has no dimension $dim"))
    return @derive x pad((-dim)::Cint, before::Int64, after::Int64, (findfirst(==(with), paddings) - 1)::Cint)
end
