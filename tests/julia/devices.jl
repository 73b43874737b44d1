# Arrays on devices: Whitecap's own, and mocks of CuArray and ROCArray on the stand-in HIP runtime.

const SAMPLE = randn(Xoshiro(2), ComplexF32, 8, 3)

@testset "DeviceArray on $device" for device in (ENV["WHITECAP_DEVICE"], "hip:1")
    x = DeviceArray(SAMPLE; device)
    y = W.fft(x, 1)
    @test y isa DeviceArray{ComplexF32,2} && W.device(y) == device
    @test within_bound(Array(y), exact(SAMPLE, 1, -1))
    @test Array(randn!(W.RNG(3), y)) == randn(W.RNG(3), ComplexF32, 8, 3)
    @test Array(copyto!(DeviceArray{ComplexF32}(undef, 24), deepcopy(x))) == vec(SAMPLE)
    @test repr("text/plain", x) == "8×3 DeviceArray{ComplexF32, 2} on $device"
end

@testset "DeviceArray needs no kernels of its own" begin
    r = real(SAMPLE)
    x = DeviceArray(r)
    p = W.plan_rfft(x)
    @test Array(p' * (p * x)) ≈ p' * (p * r)
    @test Array(inv(p)' * x) ≈ inv(p)' * r
    @test Array(W.idct(view(reshape(x, 4, 6), 1:2:3, :))) ≈ W.idct(reshape(r, 4, 6)[1:2:3, :])
    @test Array(fft(WhitecapArray(x))) ≈ W.fft(r)
    @test Array(DeviceArray(zeros(0, 2))) == zeros(0, 2)
    @test_throws "cannot be indexed" x[1]
    @test_throws BoundsError copyto!(x, zeros(Float32, 25))
    @test_throws DimensionMismatch reshape(x, 5, 5)
    @test_throws "type String" DeviceArray(["a"])
    @test_throws "size (-1,)" DeviceArray{Float32}(undef, -1)
    @test_throws W.WhitecapError DeviceArray(r; device = "abacus")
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

@testset "$GPUArray uses the task's device and stream" for GPUArray in (CuArray, ROCArray)
    p = W.plan_fft(SAMPLE, 1)
    on_device(work, number) = fetch(@async task_local_storage(work, :device, number))
    for number in 0:1
        device, y, noise, bits = on_device(number) do
            x = GPUArray(SAMPLE)
            y = Array(p * x)
            W.device(x), y, Array(randn!(W.RNG(3), x)), Array(parent(rand!(W.RNG(4), view(x, :, 2:3))))
        end
        @test device == "hip:$number"
        @test within_bound(y, exact(SAMPLE, 1, -1))
        @test noise == randn(W.RNG(3), ComplexF32, 8, 3)
        @test bits == [noise[:, 1] rand(W.RNG(4), ComplexF32, 8, 2)]
    end
    @test fft(WhitecapArray(GPUArray(SAMPLE)), 1) |> parent isa GPUArray
    @test_throws "not on one device and stream" mul!(similar(SAMPLE), p, GPUArray(SAMPLE))
    @test_throws "is on device 1" p * on_device(() -> GPUArray(SAMPLE), 1)
end
