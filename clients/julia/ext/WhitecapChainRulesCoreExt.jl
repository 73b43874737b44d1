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

is_input(x::Any)::Bool = x isa AbstractArray && !(x isa Whitecap.ShapedFormula)
has_gradient(x::Any)::Bool = is_input(x) && eltype(x) <: Whitecap.FloatOrComplex
flattened(x::Any)::Vector{Any} = x isa Union{Tuple,NamedTuple} ? mapreduce(flattened, vcat, x; init = Any[]) : Any[x]

"A gradient for each of the trace's outputs in `y`, where `gradient` has the same tuples or stands for zeros."
function gradients(call::Whitecap.Trace, y::Any, gradient::Any)::Vector{AbstractArray}
    whole = unthunk(gradient)
    if y isa Union{Tuple,NamedTuple}
        parts = [gradients(call, y[key], whole isa AbstractZero ? whole : whole[key]) for key in keys(y)]
        return reduce(vcat, parts; init = AbstractArray[])
    end
    y isa Whitecap.Returned || return []
    T, dims = eltype(call.outputs[y.output]), size(call.outputs[y.output])
    array = whole isa AbstractZero ? zeros(T, dims) : y.isnumber ? fill(whole) : whole
    return [Whitecap.strided(T, beside(first(call.pipeline.inputs), T <: Real ? real(array) : array))]
end

ChainRulesCore.ignore_derivatives(x::Whitecap.TracedNumber) = Whitecap.applied("stop_gradient", x)
ChainRulesCore.ignore_derivatives(x::Whitecap.Traced) =
    Whitecap.window((_, y) -> y, whole -> ChainRulesCore.ignore_derivatives.(whole), x)

# The library derives the backward pipeline, for the arrays that are arguments.
function ChainRulesCore.rrule(fused::Whitecap.Fused, arguments...; options...)
    call = Whitecap.trace(fused.f, arguments, values(options))
    isempty(call.written) || throw(ArgumentError("a fused function that writes into an argument has no derivative"))
    y = Whitecap.evaluate(fused, call)
    arrays = filter(is_input, flattened(arguments))
    unknown = ChainRulesCore.@not_implemented("a fused function has gradients only for arguments that are arrays")
    function back(gradient)
        given = gradients(call, call.result, gradient)
        backward = Whitecap.reverse_derivative(call.pipeline, map(has_gradient, arrays), given)
        pulled = AbstractArray[Whitecap.allocate(x, eltype(x), size(x)) for x in arrays if has_gradient(x)]
        Whitecap.run!(fused, backward, pulled)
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
