"A mock of the names that Whitecap takes from AMDGPU.jl."
module AMDGPU

using GPUArraysCore: MockArray, task_device, task_stream

export ROCArray
const ROCArray = MockArray{:AMDGPU}

Base.pointer(x::ROCArray) = x.pointer

device() = (device_id = task_device() + 1,)
stream() = (stream = task_stream(),)

module HIP
using GPUArraysCore: reclaim
device_id(device) = device.device_id - 1
end

end
