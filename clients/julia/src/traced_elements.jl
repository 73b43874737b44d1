# Arithmetic inside a fused function. A broadcast calls its function once, on numbers that each stand for every element
# of an array, and their methods add to the pipeline.

"A number whose value is not known until the pipeline runs: a run-time scalar, or the typical element of an array."
struct TracedNumber <: Number
    pipeline::Pipeline
    value::Int32
    exact::Union{Int32,Nothing} # The same in Julia's own precision, if it comes from ranges and scalars alone.
end

TracedNumber(pipeline::Pipeline, value::Int32) = TracedNumber(pipeline, value, nothing)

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

# The function may yet change an array that is not an argument, such as a buffer in a loop, so the pipeline reads a copy.
function value_in(pipeline::Pipeline, x::AbstractArray)::Int32
    Base.require_one_based_indexing(x)
    push!(pipeline.captured, x)
    kept = allocate(x, eltype(x), size(x))
    isdense(x) ? on_device(() -> copyto!(kept, x), x) : convert!(kept, x)
    return add_input!(pipeline, kept)
end

"Ranges and frequencies are computed in place of being read, and take the precision of a fused function's arrays."
const Formula = Union{AbstractRange{<:Real},AbstractFFTs.Frequencies{<:Real}}
const ShapedFormula = Union{Formula,Transposed{Formula},Base.ReshapedArray{<:Any,<:Any,<:Formula}}

"Element `i` from 0, by Julia's own steps, so that it rounds alike."
term(x::AbstractRange, i::TracedNumber)::TracedNumber = first(x) + step(x) * i
term(x::LinRange, i::TracedNumber)::TracedNumber = (1 - i / x.lendiv) * x.start + i / x.lendiv * x.stop
term(x::AbstractFFTs.Frequencies, i::TracedNumber)::TracedNumber = x.multiplier * ifelse(i < x.n_nonnegative, i, i - x.n)

function term(x::OrdinalRange{<:Rational}, i::TracedNumber)::TracedNumber
    common = lcm(denominator(first(x)), denominator(step(x)))
    return (first(x) * common + step(x) * common * i) / common
end

function term(x::StepRangeLen, i::TracedNumber)::TracedNumber
    u = i + (1 - x.offset)
    x.step isa Base.TwicePrecision && type_of(i) === Float64 || return Float64(x.ref) + u * Float64(x.step)
    shift = u * x.step.hi
    high = x.ref.hi + shift
    lost = ifelse(abs(shift) > abs(x.ref.hi), shift - high + x.ref.hi, x.ref.hi - high + shift)
    return high + (lost + (u * x.step.lo + x.ref.lo))
end

function element_of(pipeline::Pipeline, x::ShapedFormula)::TracedNumber
    formula, T = x isa Formula ? x : parent(x), precision_of(pipeline)
    function terms(F::Type)::TracedNumber
        i = Traced(pipeline, @add pipeline arange(dtype(F)::Cint, length(x)::Int64))
        return term(formula, TracedNumber(pipeline, value(reshaped(i, size(x)))))
    end
    exact = eltype(x) in (Float16, Float32) ? Float64(eltype(x)(terms(Float64))) : terms(Float64)
    return TracedNumber(pipeline, T(T === Float64 || length(x) > 2^24 ? exact : terms(T)).value, exact.value)
end

value_in(pipeline::Pipeline, x::ShapedFormula)::Int32 = element_of(pipeline, x).value

type_of(x::Number)::Type = typeof(x)
type_of(x::TracedNumber)::Type = DTYPES[description(x.pipeline, x.value).dtype+1]
is_element(x::Number)::Bool = x isa TracedNumber && x.exact === nothing

const LOGIC = ("logical_and", "logical_or", "logical_xor", "logical_not")
const COMPARISONS = ("less", "less_equal", "equal")
const JUMPS = (COMPARISONS..., "floor", "ceil", "trunc", "rint", "sign", "remainder", "fmod", "floor_divide")

cast(pipeline::Pipeline, value::Int32, T::Type)::Int32 = @add pipeline cast(value::Int32, dtype(T)::Cint)

"The library's operation, with NumPy's meaning."
function applied(name::String, operands::Number...)::TracedNumber
    pipeline = operands[findfirst(x -> x isa TracedNumber, operands)].pipeline
    add(values::Vector{Int32}) = @add pipeline apply(name::Cstring, length(values)::Cint, values::Ptr{Int32})
    result = add(Int32[value_in(pipeline, x) for x in operands])
    any(is_element, operands) && return TracedNumber(pipeline, result)
    exact = add(Int32[x isa TracedNumber ? x.exact : value_in(pipeline, x) for x in operands])
    # Before a jump, a small error would become a large one.
    name in JUMPS && exact != result && (result = cast(pipeline, exact, first(layout_of(pipeline, result))))
    return TracedNumber(pipeline, result, exact)
end

"A truth value as 0 or 1."
counted(x::Number)::Number = x isa Bool ? Int(x) : type_of(x) === Bool ? precision_of(x.pipeline)(x) : x

"The operation with Julia's meaning, which is another for truth values and integers."
function operate(name::String, operands::Number...)::TracedNumber
    types = Type[type_of(x) for x in operands]
    if name in LOGIC || name == "where"
        all(==(Bool), name == "where" ? types[1:1] : types) || throw(ArgumentError("$name takes only truth values"))
        return applied(name, operands...)
    end
    Bool in types || all(T -> T <: Integer, types) || return applied(name, operands...)
    all(==(Bool), types) && name in (COMPARISONS..., "multiply", "minimum", "maximum") && return applied(name, operands...)
    beside_floats = any(x -> is_element(x) && type_of(x) <: FloatOrComplex, operands)
    numbers = beside_floats ? operands : map(counted, operands)
    result = applied(name, numbers...)
    if name == "multiply" && Bool in types # false * NaN is 0.
        return applied("where", operands[findfirst(==(Bool), types)], result, 0)
    elseif all(x -> type_of(x) <: Integer, numbers) && type_of(result) in (Float16, Float32)
        return applied(name, map(Float64, numbers)...)
    end
    return result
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
                  :complex => "complex", :mod => "remainder", :rem => "fmod", :fld => "floor_divide"]
    for (A, B) in ((TracedNumber, TracedNumber), (TracedNumber, Number), (Number, TracedNumber))
        @eval Base.$f(a::$A, b::$B)::TracedNumber = operate($name, a, b)
    end
end

for (A, B) in ((TracedNumber, TracedNumber), (TracedNumber, Number), (Number, TracedNumber))
    @eval Base.div(a::$A, b::$B)::TracedNumber = round((a - rem(a, b)) / b)
    @eval Base.cld(a::$A, b::$B)::TracedNumber = -fld(-a, b)
end

"`f(π * x)` for an `f` that each half turn negates. Whole half turns go first, since that is exact."
function in_half_turns(f::Function, x::TracedNumber)::TracedNumber
    y = TracedNumber(x.pipeline, float(x).value)
    turns = round(real(y))
    return f(π * (y - turns)) * (1 - 2 * mod(turns, 2))
end

"`f(x)`, or `value` at 0, where the derivative is then 0 and not NaN."
except_at_zero(f::Function, x::TracedNumber, value::Number)::TracedNumber = ifelse(x == 0, value, f(ifelse(x == 0, 1, x)))

# These three have methods in Base for any number.
Base.:^(a::TracedNumber, b::Integer)::TracedNumber = operate("power", a, b)
Base.:^(a::TracedNumber, b::Rational)::TracedNumber = operate("power", a, b)
Base.:^(::Irrational{:ℯ}, b::TracedNumber)::TracedNumber = exp(b)

Base.abs2(x::TracedNumber)::TracedNumber = real(x * conj(x))
Base.adjoint(x::TracedNumber)::TracedNumber = conj(x)
Base.cis(x::TracedNumber)::TracedNumber = exp(im * x)
Base.cispi(x::TracedNumber)::TracedNumber = in_half_turns(cis, x)
Base.sinpi(x::TracedNumber)::TracedNumber = in_half_turns(sin, x)
Base.cospi(x::TracedNumber)::TracedNumber = in_half_turns(cos, x)
Base.sincos(x::TracedNumber)::NTuple{2,TracedNumber} = (sin(x), cos(x))
Base.sinc(x::TracedNumber)::TracedNumber = ifelse(isinf(x), 0, except_at_zero(y -> sinpi(y) / (π * y), x, 1))
Base.exp10(x::TracedNumber)::TracedNumber = 10.0^x
Base.isinf(x::TracedNumber)::TracedNumber = (abs(real(x)) == Inf) | (abs(imag(x)) == Inf)
Base.isfinite(x::TracedNumber)::TracedNumber = !(isinf(x) | isnan(x))
Base.clamp(x::TracedNumber, low::Number, high::Number)::TracedNumber = ifelse(x > high, high, ifelse(x < low, low, x))
Base.complex(x::TracedNumber)::TracedNumber = x + 0im
Base.float(x::TracedNumber)::TracedNumber = 1.0 * x
Base.iszero(x::TracedNumber)::TracedNumber = x == 0
Base.zero(::TracedNumber)::Int = 0
Base.one(::TracedNumber)::Int = 1
Base.ifelse(condition::TracedNumber, a::Number, b::Number)::TracedNumber = operate("where", condition, a, b)
Base.show(io::IO, ::TracedNumber)::Nothing = print(io, "a traced number")

for T in Base.uniontypes(FloatOrComplex)
    @eval function (::Type{$T})(x::TracedNumber)
        exact = is_element(x) ? nothing : cast(x.pipeline, x.exact, $T)
        source = real($T) === Float64 ? something(x.exact, x.value) : x.value
        return TracedNumber(x.pipeline, cast(x.pipeline, source, $T), exact)
    end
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
element_of(::Pipeline, x::Any) = only(x)

function element_of(pipeline::Pipeline, x::Broadcasted)
    arguments = map(argument -> element_of(pipeline, argument), x.args)
    is_own = parentmodule(typeof(x.f)) === Base && Base.issingletontype(typeof(x.f))
    is_own && any(argument -> argument isa TracedNumber, arguments) && return x.f(arguments...)
    require_no_type_test(x.f, arguments)
    # One call stands for all, so a second must give the same.
    generator, inputs = copy(Random.default_rng()), length(pipeline.inputs)
    element, again = x.f(arguments...), x.f(arguments...)
    comparable = (element isa TracedNumber || isbits(element)) && inputs == length(pipeline.inputs)
    generator == copy(Random.default_rng()) && (element === again || !comparable) ||
        throw(ArgumentError("its function draws random values or keeps a state, but is not called for each element"))
    return element
end

"A traced number is neither `Real` nor `Complex`. Refuses an `f` whose choice of method, or whose own `isa`, would notice."
function require_no_type_test(f, arguments::Tuple)::Nothing
    hidden = Type[type_of(x) for x in arguments if x isa TracedNumber]
    (isempty(hidden) || f isa Type || !applicable(f, arguments...)) && return nothing
    method = which(f, map(Core.Typeof, arguments))
    Base.moduleroot(method.module) in (Base, Core, LinearAlgebra, Whitecap) && return nothing
    TracedNumber in Base.unwrap_unionall(method.sig).parameters && return nothing
    names = GlobalRef[part for line in (isdefined(method, :source) ? Base.uncompressed_ast(method).code : [])
                      for part in (line isa Expr ? line.args : [line]) if part isa GlobalRef && isconst(part.mod, part.name)]
    used = Any[getglobal(name.mod, name.name) for name in names]
    plain = map(x -> x isa TracedNumber ? type_of(x) : Core.Typeof(x), arguments)
    tells(T) = T isa Type && !(TracedNumber <: T) && any(H -> H <: T, hidden)
    if hasmethod(f, plain) && which(f, plain) !== method || any(x -> x === isa, used) && any(tells, used)
        throw(ArgumentError("$(method.name) tests the type of a traced number: test an array's eltype"))
    end
    return nothing
end

function Base.copy(x::Broadcasted{TracedStyle})
    pipeline = pipeline_in(x)
    element = element_of(pipeline, x)
    element isa Number || throw(ArgumentError("a broadcast gives a $(typeof(element)), and not a number"))
    isempty(axes(x)) && return element
    one, dims = value_in(pipeline, element), size(x)
    return Traced(pipeline, @add pipeline broadcast(one::Int32, length(dims)::Cint, row_major(dims)::Ptr{Int64}))
end
