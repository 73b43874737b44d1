# Arithmetic inside a fused function. A broadcast calls its function once, on numbers that each stand for every element
# of an array, and their methods add to the pipeline.

"A number whose value is not known until the pipeline runs: a run-time scalar, or the typical element of an array."
struct TracedNumber <: Number
    pipeline::Pipeline
    value::Int32
end

"How a view's elements are those of another array: `read(whole)` gives them, and `write(whole, new)` that array with new ones."
struct Window
    write::Function
    read::Function
    whole::AbstractArray
end

"An array inside a fused function. It has a size and an element type, but no elements yet."
mutable struct Traced{T,N} <: AbstractArray{T,N}
    const pipeline::Pipeline
    const dims::Dims{N}
    const window::Union{Window,Nothing}
    stored::Int32 # Its value, unless it has a window.
    element_writes::Int
end

const AnyTraced = Union{Traced,TracedNumber}

function Traced(pipeline::Pipeline, value::Int32, window::Union{Window,Nothing} = nothing)
    T, dims = layout_of(pipeline, value)
    return Traced{T,length(dims)}(pipeline, dims, window, value, 0)
end

"An array that shares the elements of `whole`."
window(write::Function, read::Function, whole::Traced)::Traced = Traced(whole.pipeline, value(read(whole)), Window(write, read, whole))

"What it is now in its pipeline."
value(x::TracedNumber)::Int32 = x.value
value(x::Traced)::Int32 = x.window === nothing ? x.stored : value(x.window.read(x.window.whole))

"The pipeline's value for a number or an array, which it adds if it is from outside."
function value_in(pipeline::Pipeline, x::AnyTraced)::Int32
    x.pipeline === pipeline || throw(ArgumentError("a value was kept from another call of a fused function"))
    return value(x)
end

value_in(pipeline::Pipeline, x::Number)::Int32 =
    @add pipeline constant(kind_of(x)::Cint, Float64(real(x))::Cdouble, Float64(imag(x))::Cdouble)

function value_in(pipeline::Pipeline, x::AbstractArray)::Int32
    input = strided(eltype(x), x)
    added = add_input!(pipeline, eltype(x), size(x))
    push!(pipeline.inputs, input)
    return added
end

"Ranges and frequencies are computed in place of being read, and take the precision of a fused function's arrays."
const Formula = Union{AbstractRange{<:Real},AbstractFFTs.Frequencies{<:Real}}

function value_in(pipeline::Pipeline, x::Formula)::Int32
    T = any(input -> real(eltype(input)) === Float64, pipeline.inputs) ? Float64 : Float32
    i = TracedNumber(pipeline, @add pipeline arange(dtype(length(x) > 2^24 ? Float64 : T)::Cint, length(x)::Int64))
    element = x isa AbstractRange ? first(x) + step(x) * i : x.multiplier * ifelse(i < x.n_nonnegative, i, i - x.n)
    return T(element).value
end

function value_in(pipeline::Pipeline, x::Union{Transposed{Formula},Base.ReshapedArray{<:Any,<:Any,<:Formula}})::Int32
    return value(reshaped(Traced(pipeline, value_in(pipeline, parent(x))), size(x)))
end

function operate(name::String, operands::Number...)::TracedNumber
    pipeline = operands[findfirst(x -> x isa TracedNumber, operands)].pipeline
    values = Int32[value_in(pipeline, x) for x in operands]
    return TracedNumber(pipeline, @add pipeline apply(name::Cstring, length(values)::Cint, values::Ptr{Int32}))
end

for (f, name) in [:- => "negative", :inv => "reciprocal", :abs => "absolute", :conj => "conjugate", :atan => "arctan",
                  :! => "logical_not", :asin => "arcsin", :acos => "arccos", :round => "rint",
                  (f => String(f) for f in (:sqrt, :sign, :real, :imag, :angle, :exp, :exp2, :expm1, :log, :log2, :log10,
                                            :log1p, :sin, :cos, :tan, :sinh, :cosh, :tanh, :floor, :ceil, :trunc, :isnan))...]
    @eval Base.$f(x::TracedNumber)::TracedNumber = operate($name, x)
end

for (f, name) in [:+ => "add", :- => "subtract", :* => "multiply", :/ => "divide", :^ => "power", :atan => "arctan2",
                  :hypot => "hypot", :copysign => "copysign", :min => "minimum", :max => "maximum", :< => "less",
                  :<= => "less_equal", :(==) => "equal", :& => "logical_and", :| => "logical_or", :xor => "logical_xor",
                  :complex => "complex", :mod => "remainder", :fld => "floor_divide"]
    for (A, B) in ((TracedNumber, TracedNumber), (TracedNumber, Number), (Number, TracedNumber))
        @eval Base.$f(a::$A, b::$B)::TracedNumber = operate($name, a, b)
    end
end

# These three have methods in Base for any number.
Base.:^(a::TracedNumber, b::Integer)::TracedNumber = operate("power", a, b)
Base.:^(a::TracedNumber, b::Rational)::TracedNumber = operate("power", a, b)
Base.:^(::Irrational{:ℯ}, b::TracedNumber)::TracedNumber = exp(b)

Base.abs2(x::TracedNumber)::TracedNumber = real(x * conj(x))
Base.adjoint(x::TracedNumber)::TracedNumber = conj(x)
Base.cis(x::TracedNumber)::TracedNumber = exp(im * x)
Base.cispi(x::TracedNumber)::TracedNumber = cis(π * x)
Base.sinpi(x::TracedNumber)::TracedNumber = sin(π * x)
Base.cospi(x::TracedNumber)::TracedNumber = cos(π * x)
Base.sincos(x::TracedNumber)::NTuple{2,TracedNumber} = (sin(x), cos(x))
Base.sinc(x::TracedNumber)::TracedNumber = ifelse(x == 0, 1, sinpi(x) / (π * x))
Base.exp10(x::TracedNumber)::TracedNumber = 10.0^x
Base.isinf(x::TracedNumber)::TracedNumber = (abs(real(x)) == Inf) | (abs(imag(x)) == Inf)
Base.isfinite(x::TracedNumber)::TracedNumber = !(isinf(x) | isnan(x))
Base.clamp(x::TracedNumber, low::Number, high::Number)::TracedNumber = min(max(x, low), high)
Base.complex(x::TracedNumber)::TracedNumber = x + 0im
Base.float(x::TracedNumber)::TracedNumber = 1.0 * x
Base.iszero(x::TracedNumber)::TracedNumber = x == 0
Base.zero(::TracedNumber)::Int = 0
Base.one(::TracedNumber)::Int = 1
Base.ifelse(condition::TracedNumber, a::Number, b::Number)::TracedNumber = operate("where", condition, a, b)
Base.show(io::IO, ::TracedNumber)::Nothing = print(io, "a traced number")

for T in Base.uniontypes(FloatOrComplex)
    @eval (::Type{$T})(x::TracedNumber) = TracedNumber(x.pipeline, @add x.pipeline cast(x.value::Int32, dtype($T)::Cint))
end

struct TracedStyle <: BroadcastStyle end

Broadcast.BroadcastStyle(::Type{<:AnyTraced}) = TracedStyle()
Broadcast.BroadcastStyle(style::TracedStyle, ::Union{Broadcast.AbstractArrayStyle,Broadcast.Style{Tuple},WrapperStyle}) =
    style

pipeline_in(::Any)::Nothing = nothing
pipeline_in(x::AnyTraced)::Pipeline = x.pipeline
pipeline_in(x::Broadcasted)::Union{Pipeline,Nothing} = something(map(pipeline_in, x.args)..., Some(nothing))

"What a broadcast's function is given for an argument."
element_of(pipeline::Pipeline, x::AbstractArray)::TracedNumber = TracedNumber(pipeline, value_in(pipeline, x))
element_of(pipeline::Pipeline, x::Broadcasted) = x.f(map(argument -> element_of(pipeline, argument), x.args)...)
element_of(::Pipeline, x::Any) = only(x)

function Base.copy(x::Broadcasted{TracedStyle})
    pipeline = pipeline_in(x)
    element = element_of(pipeline, x)
    element isa Number || throw(ArgumentError("a broadcast gives a $(typeof(element)), and not a number"))
    isempty(axes(x)) && return element
    one, dims = value_in(pipeline, element), size(x)
    return Traced(pipeline, @add pipeline broadcast(one::Int32, length(dims)::Cint, row_major(dims)::Ptr{Int64}))
end
