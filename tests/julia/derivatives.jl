# The rules for ChainRules, by the dot test.
using ChainRulesCore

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
