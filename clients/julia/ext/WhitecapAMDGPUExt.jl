"AMDGPU.jl's arrays, on the task's own device and stream."
module WhitecapAMDGPUExt

using AMDGPU: AMDGPU, HIP, ROCArray
using Whitecap: Whitecap, Address, Queue

Whitecap.isdense(::ROCArray)::Bool = true

# Taking the pointer hands the array over to the task's stream.
Whitecap.address(x::ROCArray)::Address = pointer(x)

# HIP.device_id counts from 0 as Whitecap does, and AMDGPU.device_id from 1.
Whitecap.queue(::ROCArray)::Queue =
    Queue(Whitecap.context("hip:$(HIP.device_id(AMDGPU.device()))"), AMDGPU.stream().stream)

Whitecap.reclaim(::ROCArray)::Nothing = (HIP.reclaim(); nothing)

end
