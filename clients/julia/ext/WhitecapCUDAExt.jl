"CUDA.jl's arrays, on the task's own device and stream."
module WhitecapCUDAExt

using CUDA: CUDA, CuArray
using Whitecap: Whitecap, Address, Queue

Whitecap.isdense(::CuArray)::Bool = true

# Taking the pointer hands the array over to the task's stream.
Whitecap.address(x::CuArray)::Address = Address(UInt(pointer(x)))

Whitecap.queue(::CuArray)::Queue = Queue(Whitecap.context("cuda:$(CUDA.deviceid(CUDA.device()))"), CUDA.stream().handle)

Whitecap.reclaim(::CuArray)::Nothing = (CUDA.reclaim(); nothing)

end
