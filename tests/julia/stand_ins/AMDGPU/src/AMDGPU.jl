"A mock of the names that Whitecap takes from AMDGPU.jl."
module AMDGPU

using GPUArraysCore: MockArray, task_device, task_stream, take_pointer, unsafe_free!, with_device

export ROCArray
const ROCArray = MockArray{:AMDGPU}

Base.pointer(x::ROCArray) = take_pointer(x)

device() = (device_id = task_device() + 1,)
device(x::ROCArray) = (device_id = x.device + 1,)
device!(work::Function, device) = with_device(work, device.device_id - 1)
stream() = (stream = task_stream(),)

module HIP
using GPUArraysCore: reclaim
device_id(device) = device.device_id - 1
end

const reclaim_hooks = Any[]

function reclaim()
    foreach(hook -> hook(), reclaim_hooks)
    HIP.reclaim()
end

end
