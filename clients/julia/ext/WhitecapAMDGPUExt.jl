"AMDGPU.jl's arrays, on their own device and the task's stream for it."
module WhitecapAMDGPUExt

using AMDGPU: AMDGPU, HIP, ROCArray
using Whitecap: Whitecap, Address, Queue

Whitecap.isdense(::ROCArray)::Bool = true
Whitecap.haspool(::ROCArray)::Bool = true
Whitecap.release!(x::ROCArray)::Nothing = (AMDGPU.unsafe_free!(x); nothing)

function Whitecap.on_device(work::F, x::ROCArray) where {F}
    return AMDGPU.device(x) == AMDGPU.device() ? work() : AMDGPU.device!(work, AMDGPU.device(x))
end

# Taking the pointer hands the array over to the task's stream.
Whitecap.address(x::ROCArray)::Address = Whitecap.on_device(() -> Address(pointer(x)), x)

# HIP.device_id counts from 0 as Whitecap does, and AMDGPU.device_id from 1.
function Whitecap.queue(x::ROCArray)::Queue
    context = Whitecap.context("hip:$(HIP.device_id(AMDGPU.device(x)))")
    return Queue(context, Whitecap.on_device(() -> AMDGPU.stream().stream, x))
end

# Newer releases keep a list of hooks that free libraries' caches. AMDGPU.reclaim runs them, and HIP.reclaim does not.
const HAS_HOOKS = isdefined(AMDGPU, :reclaim_hooks)

Whitecap.reclaim(x::ROCArray)::Nothing = (Whitecap.on_device(HAS_HOOKS ? AMDGPU.reclaim : HIP.reclaim, x); nothing)

function __init__()::Nothing
    HAS_HOOKS && push!(AMDGPU.reclaim_hooks, Whitecap.trim)
    return nothing
end

end
