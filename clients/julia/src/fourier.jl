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

function complex_plan(x::AbstractArray, region; backward::Bool, inplace::Bool)::Plan
    T = complex_type(x)
    inplace && require_element_type(x, T)
    return prepare(Plan{T,T}(C2C, size(x), checked_region(region, ndims(x)); backward, inplace), x)
end

function halved_region(region::R, N::Int)::R where {R}
    isempty(region) && throw(ArgumentError("a real transform needs a dimension to halve, but its region is empty"))
    return checked_region(region, N)
end

# Planners accept and ignore FFTW's `flags` and `timelimit`, which generic code passes.
for (name, backward, inplace) in ((:fft, false, false), (:fft!, false, true),
                                  (:bfft, true, false), (:bfft!, true, true))
    @eval function $(Symbol(:plan_, name))(x::AbstractArray, region = 1:ndims(x);
                                          flags = 0, timelimit::Real = Inf)::Plan
        return complex_plan(x, region; backward = $backward, inplace = $inplace)
    end
end

function plan_rfft(x::AbstractArray{<:Real}, region = 1:ndims(x); flags = 0, timelimit::Real = Inf)::Plan
    T = precision_of(eltype(x))
    return prepare(Plan{T,Complex{T}}(R2C, size(x), halved_region(region, ndims(x))), x)
end

function plan_brfft(x::AbstractArray, d::Integer, region = 1:ndims(x); flags = 0, timelimit::Real = Inf)::Plan
    T = precision_of(eltype(x))
    region = halved_region(region, ndims(x))
    p = Plan{Complex{T},T}(C2R, Base.setindex(size(x), Int(d), first(region)), region; backward = true)
    require_size("input", x, size(p))
    return prepare(p, x)
end

plan_ifft(x::AbstractArray, rest...; options...)::ScaledPlan = normalized(plan_bfft(x, rest...; options...))
plan_ifft!(x::AbstractArray, rest...; options...)::ScaledPlan = normalized(plan_bfft!(x, rest...; options...))
plan_irfft(x::AbstractArray, rest...; options...)::ScaledPlan = normalized(plan_brfft(x, rest...; options...))

const FOURIER_NAMES = (:fft, :fft!, :bfft, :bfft!, :ifft, :ifft!, :rfft, :brfft, :irfft)

for name in FOURIER_NAMES
    planner = Symbol(:plan_, name)
    @eval begin
        $name(x::AbstractArray, rest...)::AbstractArray = $planner(x, rest...) * x
        @doc $("As `AbstractFFTs.$name`, on the device that holds the array.") $name
        @doc $("As `AbstractFFTs.$planner`. It does not touch the array's elements.") $planner
    end
end
