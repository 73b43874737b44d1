# Fourier transforms under the names of AbstractFFTs. They are functions of our own, because FFTW.jl, CUDA.jl and
# AMDGPU.jl own the methods of AbstractFFTs for their arrays.

"The floating-point type in which elements of type `T` are transformed."
function precision_of(::Type{T})::Type where {T}
    T <: Number && float(real(T)) in (Float16, Float32, Float64) && return float(real(T))
    throw(ArgumentError("Whitecap transforms Float16, Float32 and Float64 numbers, not $T"))
end

complex_type(x::AbstractArray)::Type = Complex{precision_of(eltype(x))}

function require_element_type(x::AbstractArray, T::Type)::Nothing
    eltype(x) === T || throw(ArgumentError("a transform in place needs elements of type $T, not $(eltype(x))"))
    return nothing
end

function halved_region(region::R, N::Int)::R where {R}
    isempty(region) && throw(ArgumentError("a real transform needs a dimension to halve, but its region is empty"))
    return checked_region(region, N)
end

# Planners accept and ignore FFTW's `flags` and `timelimit`, which generic code passes.
function planned(p::Plan, x::AbstractArray; compile::Bool = true, flags = 0, timelimit::Real = Inf)::Plan
    require_size("input", x, size(p))
    compile && prepare(p, x)
    return p
end

for (name, backward, inplace) in ((:fft, false, false), (:fft!, false, true),
                                  (:bfft, true, false), (:bfft!, true, true))
    @eval function $(Symbol(:plan_, name))(x::AbstractArray, region = 1:ndims(x); options...)::Plan
        T = complex_type(x)
        $inplace && require_element_type(x, T)
        p = Plan{T,T}(C2C, size(x), checked_region(region, ndims(x)); backward = $backward, inplace = $inplace)
        return planned(p, x; options...)
    end
end

function plan_rfft(x::AbstractArray{<:Real}, region = 1:ndims(x); options...)::Plan
    T = precision_of(eltype(x))
    return planned(Plan{T,Complex{T}}(R2C, size(x), halved_region(region, ndims(x))), x; options...)
end

function plan_brfft(x::AbstractArray, d::Integer, region = 1:ndims(x); options...)::Plan
    T = precision_of(eltype(x))
    region = halved_region(region, ndims(x))
    p = Plan{Complex{T},T}(C2R, Base.setindex(size(x), Int(d), first(region)), region; backward = true)
    return planned(p, x; options...)
end

plan_ifft(x::AbstractArray, rest...; options...)::ScaledPlan = normalized(plan_bfft(x, rest...; options...))
plan_ifft!(x::AbstractArray, rest...; options...)::ScaledPlan = normalized(plan_bfft!(x, rest...; options...))
plan_irfft(x::AbstractArray, rest...; options...)::ScaledPlan = normalized(plan_brfft(x, rest...; options...))

const FOURIER_NAMES = (:fft, :fft!, :bfft, :bfft!, :ifft, :ifft!, :rfft, :brfft, :irfft)

for name in FOURIER_NAMES
    planner = Symbol(:plan_, name)
    @eval begin
        $name(x::AbstractArray, rest...)::AbstractArray = $planner(x, rest...; compile = false) * x
        @doc $("As `AbstractFFTs.$name`, on the device that holds the array.") $name
        @doc $("As `AbstractFFTs.$planner`. It does not touch the array's elements.") $planner
    end
end

# For arrays of our own types the functions of AbstractFFTs are ours to define.
const Claimed{T} = Union{WhitecapArray{T},DeviceArray{T},Traced{T}}

# AbstractFFTs converts other element types through these two, which would otherwise give a plain Array.
AbstractFFTs.complexfloat(x::Claimed{T}) where {T<:Real} = strided(complex_type(x), x)
AbstractFFTs.complexfloat(x::Claimed{T}) where {T<:Complex} = strided(complex_type(x), x)
AbstractFFTs.realfloat(x::Claimed{T}) where {T<:Real} = strided(precision_of(T), x)

for name in FOURIER_NAMES, Kind in (WhitecapArray, DeviceArray, Traced), T in (Float, Complex{<:AbstractFloat})
    (T == Float ? name in (:fft, :bfft, :ifft, :rfft) : name != :rfft) || continue
    planner = Symbol(:plan_, name)
    real_length = name in (:brfft, :irfft) ? [:(d::Integer)] : []
    @eval begin
        AbstractFFTs.$name(x::$Kind{<:$T}, $(real_length...), region)::AbstractArray = $name(x, $(real_length...), region)
        AbstractFFTs.$planner(x::$Kind{<:$T}, $(real_length...), region; options...)::AbstractFFTs.Plan =
            $planner(x, $(real_length...), region; options...)
    end
end
