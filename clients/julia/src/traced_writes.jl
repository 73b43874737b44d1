# Writing into arrays inside a fused function. A pipeline's values never change, so a write gives the array a new one.

"A loop over elements would add to the pipeline at each turn."
const MAX_ELEMENT_WRITES = 16

"Makes a number, or an array that broadcasts to `x`, the contents of `x`."
function assign!(x::Traced{T}, contents::Union{Number,AbstractArray})::Traced where {T}
    y = filled(x.pipeline, T, size(x), contents)
    x.window === nothing ? x.stored = value(y) : assign!(x.window.whole, x.window.write(x.window.whole, y))
    return x
end

function filled(pipeline::Pipeline, T::Type, dims::Dims, contents::Union{Number,AbstractArray})::Traced
    element = cast(pipeline, value_in(pipeline, contents), T)
    return Traced(pipeline, @add pipeline broadcast(element::Int32, length(dims)::Cint, row_major(dims)::Ptr{Int64}))
end

"`x` with `part` in place of the elements that `ranges` select from dimension `dim` on."
function replaced(x::Traced, part::Traced, ranges::Tuple, dim::Int = 1)::Traced
    isempty(part) && return x
    dim > length(ranges) && return part
    range = ranges[dim]
    length(range) == 1 || step(range) == 1 || throw(ArgumentError("a write needs consecutive indices, not $range"))
    pieces = [slice(x, dim, 1:first(range)-1), replaced(slice(x, dim, range), part, ranges, dim + 1),
              slice(x, dim, last(range)+1:size(x, dim))]
    return cat(filter(!isempty, pieces)...; dims = dim)
end

function Base.view(x::Traced, given...)::Traced
    indices = checked_indices(x, given)
    return window(whole -> selected(whole, indices), x) do whole, part
        ranges = map(as_range, indices)
        reshaped(replaced(as_indexed(whole, indices), reshaped(part, map(length, ranges)), ranges), size(whole))
    end
end

Base.reshape(x::Traced, dims::Dims)::Traced = window((whole, y) -> reshaped(y, size(whole)), whole -> reshaped(whole, dims), x)

for (name, f) in ((:transpose, identity), (:adjoint, conj))
    @eval Base.$name(x::Union{Traced{<:Any,1},Traced{<:Any,2}})::Traced =
        window((whole, y) -> reshaped($f(permutedims(y)), size(whole)), whole -> $f(permutedims(whole)), x)
end

function Base.setindex!(x::Traced, contents, indices...)::Traced
    part = view(x, indices...)
    if ndims(part) == 0 && (x.element_writes += 1) > MAX_ELEMENT_WRITES
        throw(ArgumentError("it writes more than $MAX_ELEMENT_WRITES elements one by one: use a broadcast"))
    end
    assign!(part, ndims(part) == 0 ? contents : reshape(contents, size(part)))
    return x
end

Broadcast.materialize!(::TracedStyle, y::Traced, x::Broadcasted)::Traced = assign!(y, element_of(y.pipeline, x))
Broadcast.materialize!(::TracedStyle, _, ::Broadcasted) =
    throw(ArgumentError("a fused function cannot write into an array that it captures: make that an argument"))

# Work that a pipeline cannot do runs at once, into a real array that becomes an input.
allocate(x::Traced, ::Type{T}, dims::Dims) where {T} = allocate(first(x.pipeline.inputs), T, dims)
function writing(write!::Function, y::Traced, _ = isstrided)::Traced
    dense = allocate(y, eltype(y), size(y))
    write!(dense)
    return assign!(y, Traced(y.pipeline, add_input!(y.pipeline, dense)))
end

Base.similar(x::Traced, ::Type{T}, dims::Dims) where {T} = filled(x.pipeline, T, dims, false)
Base.fill!(x::Traced, number)::Traced = assign!(x, number)
Base.copyto!(y::Traced, x::Union{Traced,Array,DeviceArray})::Traced = setindex!(y, x, 1:length(x))
Base.map!(f, y::Traced, x::Traced, rest::Traced...)::Traced = copyto!(y, map(f, x, rest...))
Base.circshift!(y::Traced, x::Traced, shifts::Tuple{Integer,Vararg{Integer}})::Traced = copyto!(y, circshift(x, shifts))
LinearAlgebra.rmul!(x::Traced, factor::Number)::Traced = x .*= factor
LinearAlgebra.lmul!(factor::Number, x::Traced)::Traced = x .*= factor
