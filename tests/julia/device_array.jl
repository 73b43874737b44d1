# DeviceArray on WHITECAP_DEVICE, which may be a real GPU.

const SAMPLE = randn(Xoshiro(2), ComplexF32, 8, 3)

@testset "it is transformed, filled and copied on its device" begin
    device = ENV["WHITECAP_DEVICE"]
    x = DeviceArray(SAMPLE)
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

@testset "broadcasts run on the device" begin
    x, r = DeviceArray(SAMPLE), DeviceArray(real(SAMPLE))
    @test Array(abs2.(x .* 2) .+ r .- (1:8)) ≈ abs2.(SAMPLE .* 2) .+ real(SAMPLE) .- (1:8)
    @test (x .= x .* r .+ x) === x && Array(x) ≈ SAMPLE .* real(SAMPLE) .+ SAMPLE
    fill!(view(r, :, 2), 7)
    @test Array(r) == ifelse.([false true false], 7, real(SAMPLE))
    p = W.plan_fft(x, 1)
    @test iszero(Array((0.0 * p) * x)) && Array((2im * p) * x) ≈ 2im * W.fft(Array(x), 1)
end

@testset "Random's functions take it" begin
    x = DeviceArray{Float32}(undef, 1000)
    first, second = [(Random.seed!(1); Array(randn!(x))) for _ in 1:2]
    @test first == second != Array(randn!(x))
    @test Array(shuffle(W.RNG(1), x)) == W.shuffle!(W.RNG(1), Array(x)) != Array(x)
    @test isperm(Array(randperm!(W.RNG(1), DeviceArray{Int64}(undef, 5, 6)))[:])
end

@testset "transforms of $T and size $dims agree with the CPU's" for T in (Float16, Float32, Float64),
                                                                     dims in ((4099, 3), (60, 48, 5), (1 << 18, 1))
    region = 1:length(dims)-1
    z = randn(Xoshiro(3), Complex{T}, dims) / T(64)
    r = real(z)
    agree(a, b) = isapprox(ComplexF64.(Array(a)), b; rtol = T == Float16 ? 2eps(T) : 30eps(T))
    @test agree(W.bfft(DeviceArray(z), region), W.bfft(z, region))
    @test agree(fft(DeviceArray(r), region), W.fft(complex(r), region))
    @test agree(W.fft!(DeviceArray(z), region), W.fft(z, region))
    @test agree(W.irfft(W.rfft(DeviceArray(r), region), dims[1], region), r)
    @test agree(W.dct(DeviceArray(r), region), W.dct(r, region))
    moved(x) = view(x, 2:dims[1], axes(x)[2:end]...)
    @test agree(W.rfft(moved(DeviceArray(r)), region), W.rfft(moved(r), region))
end

@testset "$engine gives the CPU's bits" for engine in (:philox, :xorwow, :mrg32k3a)
    here, there = W.RNG(5; engine), W.RNG(5; engine)
    for (fill!, T) in Any[(rand!, Float32), (rand!, UInt64), (randn!, Float64), (randn!, ComplexF32), (randexp!, Float16),
                          ((rng, x) -> rand!(rng, x, -3:9), Int32), ((rng, x) -> W.rand_gamma!(rng, x; shape = 2), Float64),
                          ((rng, x) -> W.rand_poisson!(rng, x; lambda = 40), Int64)]
        @test Array(fill!(there, DeviceArray{T}(undef, 101, 99))) == fill!(here, zeros(T, 101, 99))
        @test rand(there) == rand(here)
    end
end
