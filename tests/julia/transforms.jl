# Plans on host arrays, against the transforms' definitions.

const NOISE = Xoshiro(1)

"The dot test, over the real numbers."
function has_adjoint(@nospecialize(p), @nospecialize(x))
    y = randn!(NOISE, similar(p * copy(x)))
    kept = copy(y)
    return real(dot(y, p * copy(x))) ≈ real(dot(p' * y, x)) && y == kept
end

@testset "Fourier transforms of $T along $region" for (T, region) in
        [(Float64, 1:3), (Float64, 2), (Float64, [3, 1]), (Float32, (2, 3)), (Float32, (3, 1)), (Float16, 1:3)]
    x = randn(NOISE, Complex{T}, 6, 7, 37)
    kept = copy(x)
    n = prod(size(x, dim) for dim in region)
    forward, backward = exact(x, region, -1), exact(x, region, 1)
    @test W.fft(x, region) isa Array{Complex{T},3}
    @test within_bound(W.fft(x, region), forward)
    @test within_bound(W.bfft(x, region), backward)
    @test within_bound(W.ifft(x, region), backward / n)
    @test x == kept
    @test W.fft!(x, region) === x && within_bound(x, forward)
    @test within_bound(W.ifft!(x, region), kept; transforms = 2)
    @test within_bound(W.bfft!(copy(kept), region), backward)

    r, d = real(kept), size(x, first(region))
    y = W.rfft(r, region)
    kept = copy(y)
    @test within_bound(y, half(exact(r, region, -1), first(region)))
    @test within_bound(W.irfft(y, d, region), r; transforms = 2)
    @test within_bound(W.brfft(y, d, region), n * big.(r); transforms = 2)
    @test y == kept
end

@testset "the bound can fail" begin
    x = randn(NOISE, ComplexF64, 6, 7, 2)
    @test !within_bound(W.fft(x) * (1 + 1e-14), exact(x, 1:3, -1))
    @test !within_bound(W.fft(x), exact(x, 1:3, 1))
end

@testset "other element types and empty regions" begin
    @test within_bound(W.fft(1:6), exact(1:6, 1, -1))
    @test within_bound(W.rfft([true, false, true]), exact([1, 0, 1], 1, -1)[1:2])
    @test W.fft(Float32[1, 2]) isa Vector{ComplexF32}
    @test W.fft([1.0im, 2], ()) == [1im, 2]
    @test size(W.fft(zeros(ComplexF64, 4, 0), 1)) == (4, 0)
    @test W.ifft(ones(ComplexF16, 2^17))[1] == 1 # The length is past Float16's range.
end

@testset "real input is not copied" begin
    x = view(randn(NOISE, 300, 400), :, 400:-2:1)
    p, y = W.plan_ifft(x), W.ifft(complex(x))
    @test p * x ≈ y ≈ p * complex(x) && W.bfft(Float32.(x), 2) ≈ W.bfft(complex(x), 2)
    allocated(f) = minimum(_ -> @allocated(f()), 1:3) # The second call may still compile.
    @test allocated(() -> mul!(y, p, x)) < sizeof(y) / 100
    @test allocated(() -> fft(WhitecapArray(x))) < 1.1 * sizeof(y)
    parts = view(reinterpret(Float64, y), 2:2:600, :)
    @test p * copy(parts) ≈ mul!(y, p, parts)
    @test W.fft([1.0, 2], ()) == [1, 2] && size(W.fft(zeros(4, 0), 1)) == (4, 0)
end

@testset "one plan serves every view" begin
    p = W.plan_fft(zeros(ComplexF64, 4, 5))
    views = (
        a -> view(a, 2:2:8, 3, 5:-1:1),
        a -> transpose(view(a, 1:5, 2:5, 2)),
        a -> PermutedDimsArray(view(a, 7, 1:5, 2:5), (2, 1)),
        a -> view(reshape(reinterpret(ComplexF64, view(reinterpret(Float64, vec(a)), 2:81)), 4, 10), :, 2:2:10),
        a -> view(a, [1, 8, 3, 4], 1:5, 1),
        a -> view(a, 1:5, 1:4, 1)',
    )
    @test [W.isstrided(cut(zeros(ComplexF64, 8, 6, 5))) for cut in views] == [1, 1, 1, 1, 0, 0]
    for cut in views
        whole = randn(NOISE, ComplexF64, 8, 6, 5)
        x, kept = cut(whole), copy(whole)
        expected = exact(x, 1:2, -1)
        @test within_bound(p * x, expected)
        @test within_bound(mul!(cut(similar(whole)), p, x), expected)
        @test within_bound(W.fft!(x), expected)
        x .= cut(kept)
        @test whole == kept
    end
end

@testset "inverses, scales and adjoints" begin
    z, r = randn(NOISE, ComplexF64, 6, 5), randn(NOISE, 6, 5)
    for (p, x) in [(W.plan_fft(z, 2), z), (W.plan_ifft(z), z), (W.plan_rfft(r), r), (W.plan_rfft(r, 2), r),
                   (W.plan_dct(r), r), (W.plan_idct(z, 2), z)]
        y = p * x
        @test p \ y ≈ x
        @test ldiv!(similar(x), p, y) ≈ x
        @test (3 * p) * x ≈ 3y
        @test mul!(similar(y), 3 * p, x) ≈ 3y
        @test size(p') == size(y)
        @test has_adjoint(p, x)
        @test has_adjoint(inv(p), y)
    end
    p = W.plan_fft(z)
    @test iszero((0.0 * p) * z) && iszero(mul!(copy(z), 0 * p, z)) && iszero((0 * W.plan_fft!(z)) * copy(z))
    @test iszero((1e-60 * W.plan_rfft(Float32.(r))) * r) && all(isnan, (NaN * p') * z)
    @test (1im * W.plan_fft(z)) * z ≈ 1im * W.fft(z)
    @test (2im * p)' * z ≈ -2im * W.bfft(z) && (2im * p)'' * z ≈ 2im * W.fft(z)
    @test fftdims(W.plan_fft(z, [2, 1])) == [2, 1]
    @test occursin("1 pass", W.describe(W.plan_ifft(z, 1), z))
    @test repr(W.plan_rfft(r, 2)) == "Whitecap plan for rfft of 6×5 Float64 along 2"
end

@testset "cosine and sine transforms" begin
    x = randn(NOISE, 6, 5)
    for kind in instances(W.Symmetry)
        p = W.plan_r2r(x, (kind, W.DST2), (2, 1))
        @test within_bound(p * x, exact(x, (2, 1), kind, W.DST2))
        @test p \ (p * x) ≈ x
        @test has_adjoint(p, x)
    end
    @test within_bound(W.r2r!(copy(x), W.DCT4), exact(x, 1:2, W.DCT4))
    @test occursin("bytes of workspace", W.describe(W.plan_dct(x), x))
    for x in (x, randn(NOISE, ComplexF32, 6, 5))
        kept = copy(x)
        @test within_bound(W.dct(x), exact(x, 1:2, :dct))
        @test W.idct(x, 1) ≈ matrix(:dct, 6)' * x && x == kept
        @test W.idct!(W.dct!(x)) === x ≈ kept
    end
end

@testset "bad arguments are named" begin
    z = zeros(ComplexF64, 6, 5)
    p = W.plan_fft(z)
    @test_throws "region 3" W.fft(z, 3)
    @test_throws "region (1, 1)" W.fft(z, (1, 1))
    @test_throws "region is empty" W.rfft(real(z), ())
    @test_throws "not BigFloat" W.fft(big.([1.0]))
    @test_throws "in place needs" W.fft!([1.0])
    @test_throws "3 kinds" W.r2r(z, fill(W.DCT2, 3))
    @test_throws DimensionMismatch p * zeros(ComplexF64, 5, 6)
    @test_throws DimensionMismatch mul!(zeros(ComplexF64, 6, 4), p, z)
    @test_throws DimensionMismatch W.irfft(z, 6)
    @test_throws "ComplexF32" mul!(zeros(ComplexF32, 6, 5), p, z)
    @test_throws "length 0 is less than 1" W.fft(ComplexF64[])
    wide = zeros(ComplexF64, 6, 6)
    @test_throws "the output overlaps the input" mul!(view(wide, :, 2:6), p, view(wide, :, 1:5))
end

@testset "tasks share a plan while others are collected" begin
    whole = randn(NOISE, ComplexF64, 30, 60)
    p = W.plan_fft(whole[:, 1:2])
    inputs = [view(whole, :, 1:step:1+step) for step in 1:2W.MAX_PREPARED]
    tasks = [Threads.@spawn (W.plan_fft(copy(x)); GC.gc(false); p * x) for x in inputs]
    @test all(fetch.(tasks) .≈ [W.fft(copy(x)) for x in inputs])
    @test length(p.layouts.plans) <= W.MAX_PREPARED
end

@testset "a copied or serialised plan outlives its original" begin
    x = randn(NOISE, ComplexF64, 6, 5)
    stored = IOBuffer()
    serialize(stored, W.plan_fft(x))
    plans = [deepcopy(W.plan_fft(x)), deserialize(seekstart(stored))]
    GC.gc()
    @test all(p -> p * x == W.fft(x), plans)
end

@testset "types are inferred" begin
    x = randn(NOISE, 6, 5)
    p = @inferred W.plan_rfft(x)
    @test @inferred(AbstractFFTs.plan_inv(p) * @inferred(p * x)) ≈ x
    @test @inferred(W.ifft(transpose(view(x, 1:2:5, :)), 2)) isa Matrix{ComplexF64}
    @test @inferred(randn(W.RNG(1), Float32)) isa Float32
end

@testset "generic code reaches Whitecap through the wrapper" begin
    x = randn(NOISE, 6, 5)
    w = WhitecapArray(copy(x))
    for y in (fft(w), ifft(2 .* w .+ x), rfft(view(w, 1:4, :), 2), irfft(rfft(w), 6), fft!(complex.(w)), similar(w))
        @test y isa WhitecapArray && parent(y) isa Matrix
    end
    @test parent(fft(w)) == W.fft(x)
    @test parent(bfft(WhitecapArray([1, 2, 3]))) == W.bfft([1, 2, 3])
    @test plan_rfft(w, 1; flags = 0) \ rfft(w, 1) ≈ x
    w[:, 1] .= 0
    w .*= (1:5)'
    @test parent(w) == x .* [0 2 3 4 5]
    @test sum(w) == sum(parent(w)) && w[2, 2] == 2x[2, 2]
    @test_throws MethodError plan_fft(complex(x), 1:2)
end
