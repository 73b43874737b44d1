# Whole-array operations inside a fused function.

strided(::Type{T}, x::Traced) where {T} = T.(x)
queue(x::Traced)::Queue = queue(first(x.pipeline.inputs))

Base.size(x::Traced)::Dims = x.dims
Base.copy(x::Traced)::Traced = Traced(x.pipeline, value(x))
Base.show(io::IO, x::Traced)::Nothing = print(io, "a traced ", Base.dims2string(size(x)), " array of ", eltype(x))
Base.show(io::IO, ::MIME"text/plain", x::Traced)::Nothing = show(io, x)

"`@derive x name(argument::Type, ...)` is the array that `whitecap_pipeline_name` makes from `x`."
macro derive(x, call)
    name, arguments... = call.args
    return esc(:(Traced($x.pipeline, @add $x.pipeline $name(value($x)::Int32, $(arguments...)))))
end

reshaped(x::Traced, dims::Dims)::Traced = @derive x reshape(length(dims)::Cint, row_major(dims)::Ptr{Int64})

function Base.permutedims(x::Traced, order)::Traced
    isperm(order) || throw(ArgumentError("$order is not a permutation"))
    axes = Cint[-dim for dim in reverse(Tuple(order))]
    return @derive x transpose(length(axes)::Cint, axes::Ptr{Cint})
end

function slice(x::Traced, dim::Int, range::AbstractRange{<:Integer})::Traced
    range == axes(x, dim) && return x
    return @derive x slice((-dim)::Cint, (first(range) - 1)::Int64, step(range)::Int64, length(range)::Int64)
end

function checked_indices(x::Traced, given::Tuple)::Tuple
    indices = map(index -> index isa Base.Slice ? index.indices : index, to_indices(x, map(plain_index, given)))
    checkbounds(x, indices...)
    return indices
end

as_range(index::Union{Integer,AbstractRange})::AbstractRange = index isa Integer ? (index:index) : index

"`x` with a dimension for each index."
as_indexed(x::Traced, indices::Tuple)::Traced =
    reshaped(x, length(indices) == 1 ? (length(x),) : ntuple(dim -> size(x, dim), length(indices)))

function selected(x::Traced, indices::Tuple)::Traced
    y = foldl((y, (dim, index)) -> slice(y, dim, as_range(index)), enumerate(indices); init = as_indexed(x, indices))
    return reshaped(y, Tuple(length(index) for index in indices if index isa AbstractRange))
end

function Base.getindex(x::Traced, given...)::AnyTraced
    y = selected(x, checked_indices(x, given))
    return ndims(y) == 0 ? TracedNumber(y.pipeline, value(y)) : y
end

plain_index(index::Union{Integer,AbstractRange{<:Integer},Colon,CartesianIndex}) = index
plain_index(index::Any) = throw(ArgumentError("an index is a $(nameof(typeof(index))), not an integer or a range"))

function Base.reverse(x::Traced; dims = :)::Traced
    return foldl((y, dim) -> slice(y, dim, size(y, dim):-1:1), dims isa Colon ? (1:ndims(x)) : dims; init = copy(x))
end

function Base.circshift(x::Traced, shifts::Base.DimsInteger)::Traced
    return foldl(enumerate(shifts); init = copy(x)) do y, (dim, shift)
        shift == 0 || dim > ndims(y) ? y : @derive y roll((-dim)::Cint, shift::Int64)
    end
end
Base.circshift(x::Traced, shift::Real)::Traced = circshift(x, (Integer(shift),))

for (name, sign) in ((:fftshift, 1), (:ifftshift, -1))
    @eval AbstractFFTs.$name(x::Traced, dims = 1:ndims(x))::Traced =
        circshift(x, ntuple(dim -> dim in dims ? $sign * (size(x, dim) ÷ 2) : 0, ndims(x)))
end

const KEEP_AXES = 1

for (reduction, name) in ((:sum, :sum), (:maximum, :max), (:minimum, :min))
    @eval begin
        Base.$reduction(f, x::Traced; dims = :)::AnyTraced = $reduction(f.(x); dims)
        function Base.$reduction(x::Traced; dims = :)::AnyTraced
            dims isa Colon || all(>(0), dims) || throw(ArgumentError("dimensions count from 1, so $dims is none"))
            axes = Cint[-dim for dim in 1:ndims(x) if dims isa Colon || dim in dims]
            y = @derive x $name(length(axes)::Cint, axes::Ptr{Cint}, (dims isa Colon ? 0 : KEEP_AXES)::Cuint)
            return dims isa Colon ? TracedNumber(y.pipeline, value(y)) : y
        end
    end
end

Base.mapreduce(f, ::Union{typeof(+),typeof(Base.add_sum)}, x::Traced, rest::Traced...; dims = :, init = false)::AnyTraced =
    init .+ sum(map(f, x, rest...); dims)
LinearAlgebra.dot(x::Traced, y::Traced)::TracedNumber = sum(conj.(vec(x)) .* reshaped(y, (length(x),)))
LinearAlgebra.norm(x::Traced)::TracedNumber = except_at_zero(sqrt, sum(abs2, x), 0)

Base.:*(::Traced{<:Any,2}, ::Traced{<:Any,1}) = throw(ArgumentError("there is no matrix product: use dot or sum"))

function Base.map(f, x::Traced, rest::Traced...)::Traced
    all(y -> size(y) == size(x), rest) || throw(DimensionMismatch("the arrays have different sizes"))
    return broadcast(f, x, rest...)
end

function Base.cat(x::Traced, rest::AbstractArray...; dims::Integer)::Traced
    rank = max(dims, ndims(x), map(ndims, rest)...)
    pipeline = x.pipeline
    pieces = Int32[value(reshaped(Traced(pipeline, value_in(pipeline, y)), ntuple(dim -> size(y, dim), rank)))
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
