# The generator's distributions, as methods of Random's functions and under the names of CUDA.jl and AMDGPU.jl.

@enum Law::Cint BITS INTEGERS UNIFORM NORMAL COMPLEX_NORMAL LOG_NORMAL EXPONENTIAL BERNOULLI GAMMA POISSON POISSON_EACH

distribution(law::Law, x::AbstractArray; parameters...)::Distribution =
    Distribution(; kind = Cint(law), type = type_code(eltype(x)), parameters...)

const Drawable = Union{FloatOrComplex,Integers,Bool}

function Random.rand!(rng::RNG, x::AbstractArray{T}, ::Type{T})::AbstractArray{T} where {T<:Drawable}
    T === Bool && return rand_bernoulli!(rng, x)
    T <: Integer && return draw!(rng, x, distribution(BITS, x))
    return draw!(rng, x, distribution(UNIFORM, x; a = 0, b = 1), T <: Complex ? 2 : 1)
end

function Random.rand!(rng::RNG, x::AbstractArray{T},
                      range::AbstractUnitRange{<:Integer})::AbstractArray{T} where {T<:Integers}
    isempty(range) && throw(ArgumentError("the range $range is empty"))
    return draw!(rng, x, distribution(INTEGERS, x; low = T(first(range)) % Int64, high = T(last(range)) % Int64))
end

normal!(rng::RNG, x::AbstractArray{<:Real}; mean::Real = 0, stddev::Real = 1)::AbstractArray =
    draw!(rng, x, distribution(NORMAL, x; a = mean, b = stddev))
normal!(rng::RNG, x::AbstractArray{<:Complex}; stddev::Real = 1)::AbstractArray =
    draw!(rng, x, distribution(COMPLEX_NORMAL, x; a = stddev))

"""
    randn!(rng::RNG, x; mean = 0, stddev = 1)

Normal values. Complex ones take no `mean`, and the mean of their `abs2` is `stddev^2`.
"""
Random.randn!(rng::RNG, x::AbstractArray{<:FloatOrComplex}; options...)::AbstractArray = normal!(rng, x; options...)

"""
    randexp!(rng::RNG, x; scale = 1)

Exponential values whose mean is `scale`.
"""
Random.randexp!(rng::RNG, x::AbstractArray{<:Float}; scale::Real = 1)::AbstractArray =
    draw!(rng, x, distribution(EXPONENTIAL, x; a = scale))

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
    each = distribution(POISSON_EACH, x; lambda_type = type_code(T), lambdas = address(means))
    return GC.@preserve means draw!(rng, x, each)
end

# One value is an array of one, so that it takes the same words. Random builds its other types from these.
one_value(fill!::Function, rng::RNG, T::Type, rest...) = fill!(rng, Array{T}(undef), rest...)[]

Random.rng_native_52(::RNG)::Type = UInt64
Random.rand(rng::RNG, ::Random.SamplerType{T}) where {T<:Union{Integers,Bool}} = one_value(Random.rand!, rng, T)
Random.rand(rng::RNG, ::Random.SamplerType{T}) where {T<:Union{Int128,UInt128}} =
    (rand(rng, UInt64) % T) << 64 | rand(rng, UInt64)
Random.rand(rng::RNG, range::UnitRange{T}) where {T<:Integers} = one_value(Random.rand!, rng, T, range)
for T in (Float16, Float32, Float64)
    @eval begin
        Random.rand(rng::RNG, ::Random.SamplerTrivial{Random.CloseOpen01{$T}})::$T = one_value(Random.rand!, rng, $T)
        Random.randn(rng::RNG, ::Type{$T})::$T = one_value(Random.randn!, rng, $T)
        Random.randn(rng::RNG, ::Type{Complex{$T}})::Complex{$T} = one_value(Random.randn!, rng, Complex{$T})
        Random.randexp(rng::RNG, ::Type{$T})::$T = one_value(Random.randexp!, rng, $T)
    end
end
Random.randn(rng::RNG)::Float64 = randn(rng, Float64)
Random.randexp(rng::RNG)::Float64 = Random.randexp(rng, Float64)
