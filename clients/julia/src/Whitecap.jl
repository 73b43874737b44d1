"""
Fast Fourier transforms and random numbers on GPUs and the CPU.

`Whitecap.fft`, `Whitecap.plan_fft` and their kin have the names and arguments of AbstractFFTs, and `Whitecap.RNG` is an
`AbstractRNG`. Work runs on the device that holds the array.
"""
module Whitecap

using AbstractFFTs: AbstractFFTs, AdjointPlan, ScaledPlan
using Base.Broadcast: Broadcast, BroadcastStyle, Broadcasted
using Libdl: Libdl
using LinearAlgebra: LinearAlgebra, Adjoint, Transpose
using Random: Random
using Serialization: Serialization

export DeviceArray, WhitecapArray

include("library.jl")
include("arrays.jl")
include("device_array.jl")
include("prepared.jl")
include("wrapper.jl")
include("forwarding.jl")
include("pipeline.jl")
include("traced_elements.jl")
include("traced_arrays.jl")
include("traced_writes.jl")
include("fuse.jl")
include("device_broadcasts.jl")
include("plan.jl")
include("fourier.jl")
include("cosine.jl")
include("traced_plans.jl")
include("bias.jl")
include("generator.jl")
include("distributions.jl")
include("single_values.jl")
include("traced_random.jl")
include("sobol.jl")
include("laws.jl")
include("sampling.jl")

end
