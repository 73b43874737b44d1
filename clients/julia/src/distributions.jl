# The generator's distributions, as methods of Random's functions and under the names of CUDA.jl and AMDGPU.jl.

@enum Law::Cint BITS INTEGERS UNIFORM NORMAL COMPLEX_NORMAL LOG_NORMAL EXPONENTIAL BERNOULLI GAMMA POISSON

distribution(law::Law, x::AbstractArray; parameters...)::Distribution =
    Distribution(; kind = Cint(law), type = type_code(eltype(x)), parameters...)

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

normal!(rng::RNG, x::AbstractArray{<:Real}; mean::Real = 0, stddev::Real = 1)::AbstractArray =
    draw!(rng, x, distribution(NORMAL, x; a = mean, b = stddev))
normal!(rng::RNG, x::AbstractArray{<:Complex}; stddev::Real = 1)::AbstractArray =
    draw!(rng, x, distribution(COMPLEX_NORMAL, x; a = stddev))
exponential!(rng::RNG, x::AbstractArray; scale::Real = 1)::AbstractArray =
    draw!(rng, x, distribution(EXPONENTIAL, x; a = scale))

# `randn!` and `randexp!` have no samplers, so they name their arrays. Any other gets the same values one at a time.
const Own{T} = Union{Array{T},DeviceArray{T},WhitecapArray{T}}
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

"""
    rand_logn!(rng, x; mean = 0, stddev = 1)

The exponentials of normal values with this mean and standard deviation.
"""
rand_logn!(rng::RNG, x::AbstractArray{<:Float}; mean::Real = 0, stddev::Real = 1)::AbstractArray =
    draw!(rng, x, distribution(LOG_NORMAL, x; a = mean, b = stddev))

"""
    rand_gamma!(rng, x; shape, scale = 1)

Gamma-distributed values.
"""
rand_gamma!(rng::RNG, x::AbstractArray{<:Float}; shape::Real, scale::Real = 1)::AbstractArray =
    draw!(rng, x, distribution(GAMMA, x; a = shape, b = scale))

"""
    rand_bernoulli!(rng, x; p = 0.5)

1 with probability `p`, else 0.
"""
rand_bernoulli!(rng::RNG, x::AbstractArray{<:Union{Float,Integers,Bool}}; p::Real = 0.5)::AbstractArray =
    draw!(rng, x, distribution(BERNOULLI, x; a = p))

"""
    rand_poisson!(rng, x; lambda = 1)

Exact Poisson counts, as 32-bit or 64-bit integers. `lambda` is one mean, or an array of them of the size of `x` and
on its device.
"""
function rand_poisson!(rng::RNG, x::AbstractArray{<:Integers};
                       lambda::Union{Real,AbstractArray{<:Real}} = 1)::AbstractArray
    lambda isa Real && return draw!(rng, x, distribution(POISSON, x; a = lambda))
    size(lambda) == size(x) || throw(DimensionMismatch("lambda has size $(size(lambda)), and the array $(size(x))"))
    common_queue(x, lambda)
    T = eltype(lambda) === Float32 ? Float32 : Float64
    means = eltype(lambda) === T && iscontiguous(lambda) ? lambda : convert!(allocate(lambda, T, size(x)), lambda)
    array = ParameterArray(used = 1, type = type_code(T), data = address(means))
    each = distribution(POISSON, x; arrays = (array, ParameterArray(), ParameterArray()))
    return GC.@preserve means draw!(rng, x, each)
end
