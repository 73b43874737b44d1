"A stand-in for as much of the interface of AbstractFFTs.jl as Whitecap and its manual use."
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
    plan isa ScaledPlan ? plan.scale * plan.p' : AdjointPlan{eltype(inv(plan)),typeof(plan)}(plan)
Base.:*(plan::AdjointPlan, x::AbstractArray) = adjoint_mul(plan.p, x, AdjointStyle(plan.p))
adjoint_mul(plan::Plan, x::AbstractArray, ::UnitaryAdjointStyle) = plan \ x

for name in (:fft, :fft!, :bfft, :bfft!, :ifft, :ifft!, :rfft, :brfft, :irfft)
    planner = Symbol(:plan_, name)
    floats = name == :rfft ? realfloat : complexfloat
    length = name in (:brfft, :irfft) ? [:d] : []
    @eval begin
        export $name, $planner
        $planner(x::AbstractArray, $(length...)) = $planner(x, $(length...), 1:ndims(x))
        function $name(x::AbstractArray, rest...)
            y = $floats(x)
            return $planner(y, rest...) * y
        end
    end
end

end
