"GPUArrays.jl fills its arrays from any generator through the host. These methods keep Whitecap's fills on the device."
module WhitecapGPUArraysCoreExt

using GPUArraysCore: AnyGPUArray
using Random: Random
using Whitecap: Whitecap, Drawable, FloatOrComplex, RNG

Random.rand!(rng::RNG, x::AnyGPUArray{T}) where {T<:Drawable} = Random.rand!(rng, x, T)
Random.randn!(rng::RNG, x::AnyGPUArray{T}; options...) where {T<:FloatOrComplex} = Whitecap.normal!(rng, x; options...)

end
