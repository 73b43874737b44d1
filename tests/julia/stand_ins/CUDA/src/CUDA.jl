"A mock of CUDA.jl 6, which gathers CUDACore.jl and the libraries' packages."
module CUDA

using AbstractFFTs: ScaledPlan
using CUDACore

export CuArray

# cuFFT.jl claims every scaled plan for its arrays.
Base.:*(::ScaledPlan, ::CuArray) = error("the scale took a pass of its own")

end
