"A stand-in for the names that Whitecap takes from ChainRulesCore.jl."
module ChainRulesCore

export frule, rrule, NoTangent, ZeroTangent, Thunk, unthunk

abstract type AbstractZero end
struct NoTangent <: AbstractZero end
struct ZeroTangent <: AbstractZero end
Base.real(zero::AbstractZero) = zero

struct Thunk
    f::Function
end
unthunk(x) = x isa Thunk ? x.f() : x

# The real AbstractFFTs' rules need this to load.
macro thunk(body)
    return :(Thunk(() -> $(esc(body))))
end

struct NotImplemented
    reason::String
end
macro not_implemented(reason)
    return :(NotImplemented($(esc(reason))))
end
macro non_differentiable(_) end

ignore_derivatives(f::Function) = f()
ignore_derivatives(x) = x

frule(_, _...) = nothing
rrule(_...) = nothing

ProjectTo(::AbstractArray{T}) where {T} = gradient -> T <: Real ? real(gradient) : gradient

end
