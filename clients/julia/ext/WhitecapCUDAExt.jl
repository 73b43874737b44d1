"The arrays of CUDA.jl 5. From version 6 on they belong to CUDACore.jl, which has an extension of its own."
module WhitecapCUDAExt

import CUDA as Package

parentmodule(Package.CuArray) === Package && include("cuda.jl")

end
