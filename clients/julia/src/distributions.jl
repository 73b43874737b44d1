# How the generator draws from a distribution, and its methods of Random's functions.

@enum(Law::Cint, BITS, INTEGERS, UNIFORM, NORMAL, COMPLEX_NORMAL, LOG_NORMAL, EXPONENTIAL, BERNOULLI, GAMMA, POISSON,
      INTEGERS_BELOW, CHI_SQUARED, CAUCHY, GUMBEL, LAPLACE, LOGISTIC, PARETO, POWER, RAYLEIGH, TRIANGULAR, WEIBULL, BETA,
      STUDENT_T, FISHER_F, BINOMIAL, GEOMETRIC, NEGATIVE_BINOMIAL)

const Parameter = Union{Real,AbstractArray{<:Real}}

"Parameters that are arrays must be given again, as the library's `arrays`."
function distribution(law::Law, T::Type, parameters::Tuple; rest...)::Distribution
    a, b, c = map(x -> x isa Real ? x : 0, (parameters..., 0, 0, 0))
    return Distribution(; kind = Cint(law), type = type_code(T), a, b, c, rest...)
end

draw!(rng::RNG, x::AbstractArray, law::Law, parameters::Real...)::AbstractArray =
    draw!(rng, x, distribution(law, eltype(x), parameters))

"A parameter's strides along the axes that `draw!` gives the library."
function broadcast_strides(parameter::AbstractArray, x::AbstractArray)::Vector{Int64}
    all(dim -> size(parameter, dim) in (1, size(x, dim)), 1:ndims(parameter)) ||
        throw(DimensionMismatch("a parameter of size $(size(parameter)) does not broadcast to $(size(x))"))
    return Int64[[size(parameter, dim) == 1 ? 0 : strides_of(parameter)[dim] for dim in ndims(x):-1:1]; 0]
end

function draw!(rng::RNG, x::AbstractArray, law::Law, parameters::Parameter...)::AbstractArray
    arrays = Any[nothing, nothing, nothing]
    strides = [Int64[] for _ in arrays]
    for (i, parameter) in enumerate(parameters)
        parameter isa Real && continue
        common_queue(x, parameter)
        arrays[i] = strided(eltype(parameter) <: Union{Float,Integers} ? eltype(parameter) : Float64, parameter)
        strides[i] = broadcast_strides(arrays[i], x)
    end
    GC.@preserve arrays strides begin
        given = ntuple(3) do i
            arrays[i] === nothing ? NO_ARRAY :
            ParameterArray(1, type_code(eltype(arrays[i])), address(arrays[i]), pointer(strides[i]))
        end
        return draw!(rng, x, distribution(law, eltype(x), parameters; arrays = given))
    end
end

const Drawable = Union{FloatOrComplex,Integers,Bool}

"A law with the parameters that Random's functions imply. Only `INTEGERS` reads the bounds."
function standard(law::Law, T::Type, low::Int64 = 0, high::Int64 = 0)::Distribution
    a = law == BERNOULLI ? 0.5 : law in (COMPLEX_NORMAL, EXPONENTIAL) ? 1.0 : 0.0
    return Distribution(; kind = Cint(law), type = type_code(T), a, b = 1, low, high)
end

function bounds_of(::Type{T}, range::AbstractUnitRange)::NTuple{2,Int64} where {T}
    isempty(range) && throw(ArgumentError("the range $range is empty"))
    return T(first(range)) % Int64, T(last(range)) % Int64
end

# Packages define `rand!(::AbstractRNG, ::TheirArray)`, and a method for an RNG and any array would be ambiguous with
# each of those. So these take Random's samplers, which its own `rand!` passes on.
function uniform!(rng::RNG, x::AbstractArray{T})::AbstractArray{T} where {T}
    law = T === Bool ? BERNOULLI : T <: Integer ? BITS : UNIFORM
    return draw!(rng, x, standard(law, T), T <: Complex ? 2 : 1)
end

Random.rand!(rng::RNG, x::AbstractArray{T}, ::Random.SamplerType{T}) where {T<:Drawable} = uniform!(rng, x)
Random.rand!(rng::RNG, x::BitArray, ::Random.SamplerType{Bool})::BitArray = uniform!(rng, x)
Random.rand!(rng::RNG, x::AbstractArray{T}, ::Random.SamplerTrivial{Random.CloseOpen01{T}}) where {T<:Float} =
    uniform!(rng, x)

function Random.rand!(rng::RNG, x::AbstractArray{T},
                      range::Random.SamplerRangeNDL{<:Any,S})::AbstractArray{T} where {T<:Integers,S}
    return draw!(rng, x, standard(INTEGERS, T, bounds_of(T, range.a:range.a+(range.s-1)%S)...))
end

normal!(rng::RNG, x::AbstractArray{<:Real}; mean::Parameter = 0, stddev::Parameter = 1)::AbstractArray =
    draw!(rng, x, NORMAL, mean, stddev)
normal!(rng::RNG, x::AbstractArray{<:Complex}; stddev::Parameter = 1)::AbstractArray = draw!(rng, x, COMPLEX_NORMAL, stddev)
exponential!(rng::RNG, x::AbstractArray; scale::Parameter = 1)::AbstractArray = draw!(rng, x, EXPONENTIAL, scale)

# `randn!` and `randexp!` have no samplers, so they name their arrays. Any other gets the same values one at a time.
const Own{T} = Union{Array{T},DeviceArray{T},WhitecapArray{T},Traced{T}}
const ViewOf{T,P} = Union{SubArray{T,<:Any,<:P},Base.ReshapedArray{T,<:Any,<:P},Transpose{T,<:P},Adjoint{T,<:P},
                          Base.ReinterpretArray{T,<:Any,<:Any,<:P},PermutedDimsArray{T,<:Any,<:Any,<:Any,<:P}}
const Known{T} = Union{Own{T},ViewOf{T,Union{Own,ViewOf{<:Any,Own}}}}

"""
    randn!(rng::RNG, x; mean = 0, stddev = 1)

Normal values. Complex ones take no `mean`, and the mean of their `abs2` is `stddev^2`.
"""
Random.randn!(rng::RNG, x::Known{T}) where {T<:FloatOrComplex} = normal!(rng, x)

"""
    randexp!(rng::RNG, x; scale = 1)

Exponential values whose mean is `scale`.
"""
Random.randexp!(rng::RNG, x::Known{T}) where {T<:Float} = exponential!(rng, x)

# A call with keywords can be for any array, since no other package's method competes for it.
Core.kwcall(options::NamedTuple, ::typeof(Random.randn!), rng::RNG, x::AbstractArray{<:FloatOrComplex}) =
    normal!(rng, x; options...)
Core.kwcall(options::NamedTuple, ::typeof(Random.randexp!), rng::RNG, x::AbstractArray{<:Float}) =
    exponential!(rng, x; options...)

# Julia's own generator would fill these one element at a time.
for f in (:rand!, :randn!, :randexp!)
    @eval Random.$f(x::Union{DeviceArray,DeviceView,Traced}; options...)::AbstractArray =
        Random.$f(default_rng(), x; options...)
end
