"Methods that take precedence over those which GPUArrays.jl has for its arrays and any generator or other array."
module WhitecapGPUArraysCoreExt

using GPUArraysCore: AnyGPUArray
using Random: Random
using Whitecap: Whitecap, Drawable, Float, FloatOrComplex, RNG, WhitecapArray, forward!

# These keep a fill on the device.
Random.rand!(rng::RNG, x::AnyGPUArray{T}) where {T<:Drawable} = Random.rand!(rng, x, T)
Random.randn!(rng::RNG, x::AnyGPUArray{T}) where {T<:FloatOrComplex} = Whitecap.normal!(rng, x)
Random.randexp!(rng::RNG, x::AnyGPUArray{T}) where {T<:Float} = Whitecap.exponential!(rng, x)

Base.map!(f, y::AnyGPUArray, x::WhitecapArray, rest::AbstractArray...) = forward!(map!, 2, f, y, x, rest...)
Base.mapreducedim!(f, op, y::AnyGPUArray, x::WhitecapArray) = forward!(Base.mapreducedim!, 3, f, op, y, x)

end
