"The arrays of CUDA.jl from version 6 on, which a program may also get from CUDACore.jl alone."
module WhitecapCUDACoreExt

import CUDACore as Package

include("cuda.jl")

end
