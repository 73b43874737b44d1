"A mock of the names that Whitecap takes from CUDA.jl."
module CUDA

using GPUArraysCore: MockArray, reclaim, task_device, task_stream

export CuArray
const CuArray = MockArray{:CUDA}

# It does not convert to Ptr.
struct CuPtr
    bits::UInt
end
Base.UInt(pointer::CuPtr) = pointer.bits
Base.pointer(x::CuArray) = CuPtr(UInt(x.pointer))

device() = (handle = task_device(),)
deviceid(device) = device.handle
stream() = (handle = Ptr{CuPtr}(task_stream()),)

end
