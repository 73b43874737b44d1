# Adjoints of plans. They need no kernel but the library's, so they work on every kind of array.
#
# A transform of symmetric data counts some inputs more often than others: it is M W, where W is diagonal and the
# adjoint of M is the inverse transform's M. So the adjoint of A is W B V⁻¹, where B = M' V is the unscaled inverse.

"Queues `y = factor * x`, as a transform of length 1."
function scale!(y::AbstractArray{T}, x::AbstractArray, factor::Real)::AbstractArray{T} where {T}
    T <: Complex && return execute!(y, Plan{T,T}(C2C, size(x), ()), x, factor)
    return execute!(y, Plan{T,T}(R2R, size(x), (); symmetries = [DCT2]), x, factor / 2)
end

"Where W is not 1: each entry is a dimension, indices along it, and their weight."
function weights(p::Plan)::Vector{Tuple{Int,UnitRange{Int},Float64}}
    p.kind == C2R && return [(first(p.region), 2:cld(p.shape[first(p.region)], 2), 2)]
    halves = Tuple{Int,UnitRange{Int},Float64}[]
    for (dim, symmetry) in zip(p.region, p.symmetries)
        symmetry in (DCT1, DCT3) && push!(halves, (dim, 1:1, 1 / 2))
        symmetry in (DCT1, DST3) && push!(halves, (dim, p.shape[dim]:p.shape[dim], 1 / 2))
    end
    return halves
end

"Multiplies `x` by a power of the plan's W."
function weigh!(x::AbstractArray, p::Plan, power::Real)::AbstractArray
    for (dim, indices, weight) in weights(p)
        slab = view(x, ntuple(d -> d == dim ? indices : (1:size(x, d)), ndims(x))...)
        scale!(slab, slab, weight^power)
    end
    return x
end

"Queues `y = scale * p * W^power * x`, and preserves an `x` that is not `y`."
function execute_weighed!(y::AbstractArray, p::Plan{T}, power::Real, x::AbstractArray,
                          scale::Real)::AbstractArray where {T}
    isempty(weights(p)) && return execute!(y, p, x, scale)
    require_size("input", x, size(p))
    weighed = weigh!(scale!(allocate(x, T, size(x)), x, 1), p, power)
    return execute!(y, p, weighed, scale)
end

function apply_adjoint(p::Plan, x::AbstractArray, scale::Real)::AbstractArray
    back = inv(p).p
    return weigh!(execute_weighed!(destination(back, x), back, -1, x, scale), p, 1)
end

struct WeighedAdjoint <: AbstractFFTs.AdjointStyle end

AbstractFFTs.AdjointStyle(::Plan) = WeighedAdjoint()
AbstractFFTs.adjoint_mul(p::Plan, x::AbstractArray, ::WeighedAdjoint)::AbstractArray = apply_adjoint(p, x, 1)
apply(p::Adjoined, x::AbstractArray, scale::Real)::AbstractArray = apply_adjoint(p.p, x, scale)

# AbstractFFTs 1.5 asks for this. Later versions take the size from the inverse.
if isdefined(AbstractFFTs, :output_size)
    AbstractFFTs.output_size(p::Plan, ::WeighedAdjoint)::Dims = output_size(p)
end
