# Mocks of CuArray and ROCArray, on the stand-in HIP runtime.
using CUDACore, GPUArraysCore

@testset "CUDACore alone is enough, and lends its compiler" begin
    @test Base.get_extension(W, :WhitecapCUDACoreExt) !== nothing
    @test any(endswith("libunused.so"), Libc.Libdl.dllist())
end

using AMDGPU, CUDA

for number in 0:1
    W.CONTEXTS["cuda:$number"] = W.context("hip:$number")
end

const SMALL = randn(Xoshiro(2), ComplexF32, 8, 3)

@testset "a DeviceArray stays on its own device" begin
    y = W.fft(DeviceArray(SMALL; device = "hip:1"), 1)
    @test W.device(y) == "hip:1" && within_bound(Array(y), exact(SMALL, 1, -1))
end

@testset "unreachable arrays make room" begin
    # The stand-in's State begins with its capacity.
    capacity = ccall(GPUArraysCore.hip("stand_in_state"), Ptr{Int64}, ())
    usual = unsafe_load(capacity)
    unsafe_store!(capacity, 10 << 20)
    @test sum(_ -> length(DeviceArray{UInt8}(undef, 1 << 20; device = "hip:0")), 1:36) == 36 << 20
    @test_throws "out of memory" DeviceArray{UInt8}(undef, 11 << 20; device = "hip:0")

    for GPUArray in (CuArray, ROCArray)
        unsafe_store!(capacity, usual)
        x = GPUArray(zeros(ComplexF32, 4099))
        unsafe_store!(capacity, 0)
        before = GPUArraysCore.RECLAIMS[]
        @test_throws "out of memory" W.plan_fft(view(x, 1:64))
        @test GPUArraysCore.RECLAIMS[] == before + 1
    end
    unsafe_store!(capacity, usual)
end

@testset "$GPUArray uses its own device and the task's stream" for GPUArray in (CuArray, ROCArray)
    p = W.plan_fft(SMALL, 1)
    on_device(work, number) = fetch(@async task_local_storage(work, :device, number))
    for number in 0:1
        device, y, noise, bits = on_device(number) do
            x = GPUArray(SMALL)
            y = Array(p * x)
            W.device(x), y, Array(randn!(W.RNG(3), x)), Array(parent(rand!(W.RNG(4), view(x, :, 2:3))))
        end
        @test device == "hip:$number"
        @test within_bound(y, exact(SMALL, 1, -1))
        @test noise == randn(W.RNG(3), ComplexF32, 8, 3)
        @test bits == [noise[:, 1] rand(W.RNG(4), ComplexF32, 8, 2)]
    end
    @test fft(WhitecapArray(GPUArray(SMALL)), 1) |> parent isa GPUArray
    @test_throws "not on one device and stream" mul!(similar(SMALL), p, GPUArray(SMALL))
    elsewhere = on_device(() -> (x = GPUArray(SMALL); Array(x); x), 1)
    y = p * elsewhere
    @test W.device(elsewhere) == W.device(y) == "hip:1"
    @test GPUArraysCore.with_device(() -> Array(y), 1) ≈ p * SMALL
end

@testset "scaled plans of a $GPUArray" for GPUArray in (CuArray, ROCArray)
    p, x = W.plan_fft(SMALL, 1), GPUArray(SMALL)
    @test Array(W.ifft(x, 1)) ≈ Array(p \ x) ≈ Array(inv(p) * x) ≈ W.ifft(SMALL, 1)
    @test Array(inv(p)' * x) ≈ W.fft(SMALL, 1) / 8
    @test Array(W.irfft(x, 14, 1)) ≈ W.irfft(SMALL, 14, 1)
end

@testset "a $GPUArray's workspace comes from its own pool" for GPUArray in (CuArray, ROCArray)
    z = randn(Xoshiro(2), ComplexF32, 1 << 16)
    x = GPUArray(z)
    p = W.plan_fft!(x)
    bytes = parse(Int, match(r"(\d+) bytes of workspace", W.describe(p, x))[1])
    empty!(GPUArraysCore.FREED)
    @test Array(p * x) ≈ W.fft(z)
    @test bytes > 0 && GPUArraysCore.FREED == [bytes]
end

@testset "AMDGPU's hooks run in both directions" begin
    @test W.trim in AMDGPU.reclaim_hooks
    called = Ref(false)
    push!(AMDGPU.reclaim_hooks, () -> called[] = true)
    W.reclaim(ROCArray(SMALL))
    @test called[]
end

include("wrapped_gpu_array.jl")
test_wrapped(CuArray)
