"A mock of the names that Whitecap takes from CUDACore.jl."
module CUDACore

using GPUArraysCore: MockArray, reclaim, task_device, task_stream, take_pointer, unsafe_free!, with_device

export CuArray
const CuArray = MockArray{:CUDA}

# It does not convert to Ptr.
struct CuPtr
    bits::UInt
end
Base.UInt(pointer::CuPtr) = pointer.bits
Base.pointer(x::CuArray) = CuPtr(UInt(take_pointer(x)))

device() = (handle = task_device(),)
device(x::CuArray) = (handle = x.device,)
device!(work::Function, device) = with_device(work, device.handle)
deviceid(device) = device.handle
stream() = (handle = Ptr{CuPtr}(task_stream()),)

"An artifact whose library nobody loads. Any library that the process lacks will do."
module CUDA_Compiler
libnvrtc_path::String = ""
__init__() = global libnvrtc_path = ENV["UNUSED_LIBRARY"]
end

end
