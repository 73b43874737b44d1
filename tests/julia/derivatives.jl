# The rules for ChainRules, by the dot test.
using ChainRulesCore, Statistics

@testset "$f of $(typeof(x))" for (f, x, rest) in let z = randn(Xoshiro(6), ComplexF64, 4, 3), r = real(z)
    Any[(W.fft, z, ()), (W.ifft, r, (2,)), (W.rfft, r, ()), (W.irfft, z, (6,)), (W.brfft, z, (7, 1)), (W.dct, r, ()),
        (W.r2r, r, (W.DCT1,)), (rfft, WhitecapArray(r), (1:2,)), (irfft, WhitecapArray(z), (6, 1:2))]
end
    y, back = rrule(f, x, rest...)
    @test y == f(x, rest...)
    @test frule((NoTangent(), 2x), f, x, rest...)[2] ≈ 2y

    gradient = randn(Xoshiro(7), eltype(y), size(y))
    _, pulled, others... = back(Thunk(() -> gradient))
    @test typeof(pulled) == typeof(x) && others == map(_ -> NoTangent(), rest)
    @test real(dot(pulled, x)) ≈ real(dot(gradient, y))
    @test iszero(back(ZeroTangent())[2])
end

@testset "a fused function's gradient is its finite difference" begin
    f = W.fuse((x, z, t) -> (abs2.(W.rfft(t * x) .* z), tanh.(x), sum(abs2, z)))
    noise = Xoshiro(8)
    x, dx, z, dz = randn(noise, 6), randn(noise, 6), randn(noise, ComplexF64, 4), randn(noise, ComplexF64, 4)
    weights = randn(noise, 4)
    loss(h) = (y = f(x + h * dx, z + h * dz, 0.5); dot(weights, y[1]) + 3y[3])
    _, gx, gz, gt = rrule(f, x, z, 0.5)[2]((weights, ZeroTangent(), 3.0))
    @test dot(gx, dx) + real(dot(gz, dz)) ≈ (loss(1e-5) - loss(-1e-5)) / 2e-5 rtol = 1e-7
    @test gt isa ChainRulesCore.NotImplemented
    @test_throws "no derivative" rrule(W.fuse(y -> y .*= 2), x)
end

@testset "a fused function's gradient at 0, and through ignore_derivatives" begin
    gradient(f, x) = rrule(W.fuse(x -> sum(f(x))), x)[2](1.0)[2]
    @test gradient(x -> sinc.(x) .+ norm(x) .+ std(x), zeros(2)) == [0, 0]
    @test gradient(x -> clamp.(x, 0, 1), [0.0, 1, 2]) == [1, 1, 0]
    @test gradient(x -> x .* ChainRulesCore.ignore_derivatives(x), [2.0, 3]) == [2, 3]
    @test gradient(x -> x ./ ChainRulesCore.ignore_derivatives(sum(x)), [1.0, 3]) == [0.25, 0.25]
end
