"Derivatives for Zygote and the other packages that use ChainRules. AbstractFFTs has the rules for `plan * x`."
module WhitecapChainRulesCoreExt

using AbstractFFTs: AbstractFFTs
using ChainRulesCore: ChainRulesCore, AbstractZero, NoTangent, ProjectTo, unthunk
using Whitecap: Whitecap, WhitecapArray, unwrap, wrap

"A derivative as an array of the kind of `like`. It may come as a thunk, or as a lazy array on the host."
function beside(like::AbstractArray, derivative)::AbstractArray
    x = unwrap(unthunk(derivative))
    x isa AbstractZero && return beside(like, zeros(eltype(like), size(like)))
    reachable = Whitecap.isdense(Whitecap.owner(x)) && Whitecap.queue(x) == Whitecap.queue(like)
    y = reachable ? x : copyto!(Whitecap.allocate(unwrap(like), eltype(x), size(x)), Array(x))
    return like isa WhitecapArray ? wrap(y) : y
end

function pushforward(planner::Function, x::AbstractArray, tangent, rest...)::Tuple
    p = planner(x, rest...; compile = false)
    return p * x, p * beside(x, tangent)
end

function pullback(planner::Function, x::AbstractArray, rest...)::Tuple
    p = planner(x, rest...; compile = false)
    y = p * x
    project = ProjectTo(x)
    back(gradient) = (NoTangent(), project(p' * beside(y, eltype(y) <: Real ? real(unthunk(gradient)) : gradient)),
                      map(_ -> NoTangent(), rest)...)
    return y, back
end

for name in (:fft, :bfft, :ifft, :rfft, :brfft, :irfft, :dct, :idct, :r2r)
    f, planner = getfield(Whitecap, name), getfield(Whitecap, Symbol(:plan_, name))
    @eval begin
        ChainRulesCore.frule((_, tangent)::Tuple, ::typeof($f), x::AbstractArray, rest...) =
            pushforward($planner, x, tangent, rest...)
        ChainRulesCore.rrule(::typeof($f), x::AbstractArray, rest...) = pullback($planner, x, rest...)
        ChainRulesCore.@non_differentiable Whitecap.$(nameof(planner))(::Any...)
    end
    # The rules of AbstractFFTs weigh elements in further passes, and lose the wrapper if the gradient has none.
    name in Whitecap.FOURIER_NAMES || continue
    Wrapped = name == :rfft ? WhitecapArray{<:Real} : WhitecapArray
    real_length = name in (:brfft, :irfft) ? [:(d::Int)] : []
    @eval begin
        ChainRulesCore.frule((_, tangent)::Tuple, ::typeof(AbstractFFTs.$name), x::$Wrapped, $(real_length...),
                             region) =
            pushforward($planner, x, tangent, $(real_length...), region)
        ChainRulesCore.rrule(::typeof(AbstractFFTs.$name), x::$Wrapped, $(real_length...), region) =
            pullback($planner, x, $(real_length...), region)
    end
end

is_input(x::Any)::Bool = x isa AbstractArray && !(x isa Whitecap.Formula)
has_gradient(x::Any)::Bool = is_input(x) && eltype(x) <: Whitecap.FloatOrComplex
flattened(x::Any)::Vector{Any} = x isa Union{Tuple,NamedTuple} ? mapreduce(flattened, vcat, x; init = Any[]) : Any[x]

"A gradient for each array in `y`, where `gradient` has the same tuples or stands for zeros."
function gradients(y::Any, gradient::Any)::Vector{AbstractArray}
    whole = unthunk(gradient)
    y isa AbstractArray && return [Whitecap.strided(eltype(y), beside(y, eltype(y) <: Real ? real(whole) : whole))]
    return reduce(vcat, [gradients(y[key], whole isa AbstractZero ? whole : whole[key]) for key in keys(y)])
end

# The library derives the backward pipeline, for the arrays that are arguments.
function ChainRulesCore.rrule(fused::Whitecap.Fused, arguments...)
    pipeline, result = Whitecap.trace(fused.f, arguments)
    y = Whitecap.evaluate(fused, pipeline, result)
    arrays = filter(is_input, flattened(arguments))
    unknown = ChainRulesCore.@not_implemented("a fused function has gradients only for arguments that are arrays")
    function back(gradient)
        backward = Whitecap.reverse_derivative(pipeline, map(has_gradient, arrays), gradients(y, gradient))
        pulled = Any[Whitecap.evaluate(fused, backward, Tuple(filter(has_gradient, arrays)))...]
        take(x) = has_gradient(x) ? popfirst!(pulled) : NoTangent()
        tangents = map(arguments) do x
            taken = Whitecap.map_arrays(take, x)
            is_input(x) || x isa Union{Integer,Symbol,Type,AbstractUnitRange} ? taken : unknown
        end
        return (Base.issingletontype(typeof(fused.f)) ? NoTangent() : unknown, tangents...)
    end
    return y, back
end

ChainRulesCore.rrule(::Type{WhitecapArray}, x::AbstractArray) =
    wrap(x), gradient -> (NoTangent(), unwrap(unthunk(gradient)))
ChainRulesCore.rrule(::typeof(parent), x::WhitecapArray) = parent(x), gradient -> (NoTangent(), wrap(unthunk(gradient)))

end
