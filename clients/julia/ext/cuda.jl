# CuArray's methods. The module that includes this binds `Package` to whichever of CUDA.jl and CUDACore.jl defines it.
using Libdl: Libdl
using Whitecap: Whitecap, Address, Queue

const CuArray = Package.CuArray

Whitecap.isdense(::CuArray)::Bool = true
Whitecap.haspool(::CuArray)::Bool = true
Whitecap.release!(x::CuArray)::Nothing = (Package.unsafe_free!(x); nothing)
Whitecap.reclaim(x::CuArray)::Nothing = (Whitecap.on_device(Package.reclaim, x); nothing)

function Whitecap.on_device(work::F, x::CuArray) where {F}
    return Package.device(x) == Package.device() ? work() : Package.device!(work, Package.device(x))
end

# Taking the pointer hands the array over to the task's stream.
Whitecap.address(x::CuArray)::Address = Whitecap.on_device(() -> Address(UInt(pointer(x))), x)

function Whitecap.queue(x::CuArray)::Queue
    context = Whitecap.context("cuda:$(Package.deviceid(Package.device(x)))")
    return Queue(context, Whitecap.on_device(() -> Package.stream().handle, x))
end

# CUDA.jl has a method for any scaled plan and a CuArray.
Base.:*(p::Whitecap.Scaled, x::CuArray)::CuArray = Whitecap.apply(p.p, x, p.scale)

# The package's artifacts hold an NVRTC that no search of folders would find. The library takes one that is loaded.
function __init__()::Nothing
    for name in (:CUDA_Compiler, :CUDA_Runtime)
        isdefined(Package, name) && isdefined(getfield(Package, name), :libnvrtc_path) || continue
        path = getfield(Package, name).libnvrtc_path
        path isa String && isfile(path) && Libdl.dlopen(path; throw_error = false)
    end
    return nothing
end
