# Sobol's points, the further distributions and sampling, on WHITECAP_DEVICE.

drawn(fill!, source, T, dims...; options...) = Array(fill!(source, DeviceArray{T}(undef, dims...); options...))

@testset "the laws are the library's" begin
    name(kind) = @ccall W.libwhitecap.whitecap_distribution_name(kind::Cint)::Cstring
    @test [unsafe_string(name(law)) for law in instances(W.Law)] == [lowercase(string(law)) for law in instances(W.Law)]
    @test name(length(instances(W.Law))) == C_NULL
end

@testset "$fill! has the median $median" for (fill!, parameters, median) in Any[
    (W.rand_uniform!, (low = 2, high = 8), 5), (W.rand_chi_squared!, (df = 2,), 2log(2)),
    (W.rand_cauchy!, (location = 3, scale = 2), 3), (W.rand_gumbel!, (location = 3, scale = 2), 3 - 2log(log(2))),
    (W.rand_laplace!, (location = 3,), 3), (W.rand_logistic!, (location = 3,), 3), (W.rand_pareto!, (shape = 2,), √2 - 1),
    (W.rand_power!, (shape = 2,), √0.5), (W.rand_rayleigh!, (scale = 2,), 2sqrt(2log(2))),
    (W.rand_triangular!, (left = 0, mode = 3, right = 4), √6), (W.rand_weibull!, (shape = 2,), sqrt(log(2))),
    (W.rand_beta!, (a = 2, b = 1), √0.5), (W.rand_student_t!, (df = 3,), 0), (W.rand_fisher_f!, (dfnum = 2, dfden = 4), 2(√2 - 1)),
    (W.rand_binomial!, (n = 9, p = 0.5), 4), (W.rand_geometric!, (p = 0.5,), 1), (W.rand_negative_binomial!, (n = 3, p = 0.5), 2),
]
    T = fill! in (W.rand_binomial!, W.rand_geometric!, W.rand_negative_binomial!) ? Int64 : Float64
    @test count(<=(Float64(median)), Vector{Float64}(drawn(fill!, W.RNG(1), T, 40_000; parameters...))) ≈ 20_000 atol = 400
end

@testset "parameters broadcast, with the bits of single numbers" begin
    x = drawn(randn!, W.RNG(1), Float64, 3, 4; mean = DeviceArray([1.0 2 3 4]), stddev = DeviceArray(Float32[5, 6, 7]))
    rng = W.RNG(1)
    @test x == [randn!(rng, zeros(1); mean, stddev)[1] for stddev in 5:7, mean in 1:4]
    @test_throws DimensionMismatch W.rand_gamma!(rng, zeros(3, 4); shape = ones(4))
    @test_throws W.WhitecapError W.rand_beta!(rng, zeros(2); a = [1, -1], b = 1)
    @test rng.offset == 24
end

@testset "Sobol's points" begin
    plain = W.Sobol(3; scramble = false)
    @test drawn(rand!, plain, Float64, 3, 4) == [0 2 3 1; 0 2 1 3; 0 2 1 3] / 4
    @test rand(plain) == [3, 3, 5] / 8 && plain.offset == 5

    points = rand(W.Sobol(5; seed = 1), 256)
    @test all(row -> sort(floor.(256 * row)) == 0:255, eachrow(points)) && points != rand(W.Sobol(5; seed = 2), 256)
    @test rand!(W.Sobol(5; seed = 1, offset = 100), transpose(zeros(9, 5))) == points[:, 101:109]
    @test (drawn(randn!, W.Sobol(5; seed = 1), Float32, 5, 256) .> 0) == (points .>= 0.5)
    @test_throws "21201" W.Sobol(21202)
    @test_throws DimensionMismatch rand!(plain, zeros(4, 3))
    @test_throws W.WhitecapError W.rand_gamma!(plain, zeros(3); shape = 1)
end

@testset "choices and permutations count from 1" begin
    choose(from; options...) = (rng, x) -> W.rand_choice!(rng, x, from; options...)
    @test Set(drawn(choose(3), W.RNG(1), Int64, 100)) == Set(1:3)
    @test count(==(3), drawn(choose([1, 0, 3]), W.RNG(1), Int64, 10_000)) ≈ 7500 atol = 200
    @test sort(drawn(choose(DeviceArray([1.0, 0, 3]); replace = false), W.RNG(1), Int64, 2)) == [1, 3]
    @test_throws W.WhitecapError W.rand_choice!(W.RNG(1), zeros(Int, 2), [1, -1])

    orders = drawn(W.rand_permutation!, W.RNG(1), Int64, 50, 2)
    @test sort(orders; dims = 1) == [1:50 1:50] && orders[:, 1] != orders[:, 2]
    @test W.rand_permutation!(W.RNG(1), view(zeros(Int, 100), 1:2:100)) == orders[:, 1]
    items = rand(Xoshiro(1), Float32, 3, 50)
    @test Array(W.shuffle!(W.RNG(1), DeviceArray(items))) == items[:, orders[:, 1]]
end

@testset "random vectors are columns" begin
    n = 20_000
    @test sum(drawn(W.rand_dirichlet!, W.RNG(1), Float64, 3, n; alpha = [1, 2, 5]); dims = 2) / n ≈ [1, 2, 5] / 8 rtol = 0.01
    @test drawn(W.rand_multinomial!, W.RNG(1), Int64, 2, 2; n = 7, p = [1.0 0; 0 1]) == [7 0; 0 7]
    x = drawn(W.rand_multivariate_normal!, W.RNG(1), Float64, 2, n; mean = [1, -1], covariance = [2 1; 1 3]) .- [1, -1]
    @test x * x' / n ≈ [2 1; 1 3] rtol = 0.05
    @test_throws "semidefinite" W.rand_multivariate_normal!(W.RNG(1), zeros(2); covariance = [1 2; 2 1])
    @test_throws DimensionMismatch W.rand_dirichlet!(W.RNG(1), zeros(3, 2); alpha = [1, 2])
end
