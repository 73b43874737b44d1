"A stand-in for as much of the interface of AbstractFFTs.jl 1.5 as Whitecap and its manual use."
module AbstractFFTs

using LinearAlgebra

abstract type Plan{T} end
abstract type AdjointStyle end
struct UnitaryAdjointStyle <: AdjointStyle end

struct ScaledPlan{T,P,N} <: Plan{T}
    p::P
    scale::N
end

struct AdjointPlan{T,P<:Plan} <: Plan{T}
    p::P
end

function plan_inv end
function complexfloat end
function realfloat end

export fftdims
fftdims(plan::Plan) = plan.region
fftdims(plan::Union{ScaledPlan,AdjointPlan}) = fftdims(plan.p)
Base.eltype(::Type{<:Plan{T}}) where {T} = T
Base.size(plan::ScaledPlan) = size(plan.p)

ScaledPlan(plan::Plan, scale::Number) = ScaledPlan{eltype(plan),typeof(plan),typeof(scale)}(plan, scale)
Base.:*(scale::Number, plan::Plan) =
    plan isa ScaledPlan ? ScaledPlan(plan.p, scale * plan.scale) : ScaledPlan(plan, scale)
Base.:*(plan::ScaledPlan, x::AbstractArray) = rmul!(plan.p * x, plan.scale)

function Base.inv(plan::Plan)
    plan isa ScaledPlan && return (1 / plan.scale) * inv(plan.p)
    isdefined(plan, :pinv) || setfield!(plan, :pinv, plan_inv(plan))
    return plan.pinv
end
Base.:\(plan::Plan, x::AbstractArray) = inv(plan) * x
LinearAlgebra.ldiv!(y::AbstractArray, plan::Plan, x::AbstractArray) = mul!(y, inv(plan), x)

Base.adjoint(plan::Plan) =
    plan isa ScaledPlan ? plan.scale * plan.p' : AdjointPlan{eltype(plan),typeof(plan)}(plan)
Base.adjoint(plan::AdjointPlan) = plan.p
Base.:*(plan::AdjointPlan, x::AbstractArray) = adjoint_mul(plan.p, x, AdjointStyle(plan.p))
adjoint_mul(plan::Plan, x::AbstractArray, ::UnitaryAdjointStyle) = plan \ x

# A style of adjoint that does not define `output_size` falls into the method for a dimension, which never ends.
Base.size(plan::AdjointPlan) = output_size(plan.p)
output_size(plan::Plan) = output_size(plan, AdjointStyle(plan))
output_size(plan::Plan, dim) = output_size(plan)[dim]
output_size(plan::Plan, ::UnitaryAdjointStyle) = size(plan)

export fftfreq, fftshift, ifftshift
shifts(x, dims, sign) = ntuple(dim -> dim in dims ? sign * (size(x, dim) ÷ 2) : 0, ndims(x))
fftshift(x, dims = 1:ndims(x)) = circshift!(similar(x), x, shifts(x, dims, 1))
ifftshift(x, dims = 1:ndims(x)) = circshift!(similar(x), x, shifts(x, dims, -1))

struct Frequencies{T} <: AbstractVector{T}
    n_nonnegative::Int
    n::Int
    multiplier::T
end
Base.size(k::Frequencies) = (k.n,)
Base.getindex(k::Frequencies, i::Int) = k.multiplier * (i > k.n_nonnegative ? i - 1 - k.n : i - 1)
fftfreq(n, rate = 1) = Frequencies(cld(n, 2), n, rate / n)

for name in (:fft, :fft!, :bfft, :bfft!, :ifft, :ifft!, :rfft, :brfft, :irfft)
    planner = Symbol(:plan_, name)
    floats = name == :rfft ? realfloat : complexfloat
    length = name in (:brfft, :irfft) ? [:d] : []
    @eval begin
        export $name, $planner
        $planner(x::AbstractArray, $(length...)) = $planner(x, $(length...), 1:ndims(x))
        $name(x::AbstractArray, $(length...)) = $name(x, $(length...), 1:ndims(x))
        function $name(x::AbstractArray, $(length...), region)
            y = $floats(x)
            return $planner(y, $(length...), region) * y
        end
    end
end

end
