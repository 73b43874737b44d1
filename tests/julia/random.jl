# The generator, against the bytes that C gets and against itself.

const DRAWS = Dict(
    "bits-u32" => rng -> rand(rng, UInt32, 5),
    "uniform-f32" => rng -> rand(rng, Float32, 5),
    "uniform-f64" => rng -> rand(rng, 5),
    "normal-f32" => rng -> randn(rng, Float32, 5),
    "normal-f64" => rng -> randn(rng, 5),
    "complex-normal-f32" => rng -> randn(rng, ComplexF32, 5),
    "exponential-f64" => rng -> randexp(rng, 5),
    "log-normal-1-2-f64" => rng -> W.rand_logn!(rng, zeros(5); mean = 1, stddev = 2),
    "poisson-30-i64" => rng -> W.rand_poisson!(rng, zeros(Int64, 5); lambda = 30),
)

@testset "one seed gives the bits that C gets" begin
    generators = Dict(engine => W.RNG(2024; engine, stream = 7) for engine in (:philox, :xorwow, :mrg32k3a))
    lines = readlines(joinpath(ROOT, "tests", "clients", "draws.txt"))[2:end]
    @test length(lines) == length(generators) * length(DRAWS)
    for (engine, name, bytes) in split.(lines)
        @test bytes2hex(reinterpret(UInt8, DRAWS[name](generators[Symbol(engine)]))) == bytes
    end
    @test vec(randn(W.RNG(1), 3, 5, 7)) == randn(W.RNG(1), 105)
end

@testset "parameters give their mean and variance" begin
    rng, n = W.RNG(1), 100_000
    for (x, mean, variance) in Any[
        (rand(rng, -5:14, n), 4.5, 33.25),
        (rand(rng, Float16, n), 1 / 2, 1 / 12),
        (randn!(rng, zeros(n); mean = 1, stddev = 2), 1, 4),
        (randn!(rng, zeros(ComplexF32, n); stddev = 2), 0, 4),
        (randexp!(rng, zeros(n); scale = 3), 3, 9),
        (W.rand_gamma!(rng, zeros(n); shape = 2.5, scale = 2), 5, 10),
        (W.rand_bernoulli!(rng, zeros(Bool, n); p = 0.25), 0.25, 0.1875),
    ]
        values = Vector{ComplexF64}(x)
        @test sum(values) / n ≈ mean atol = 4 * sqrt(variance / n)
        @test sum(abs2, values .- mean) / n ≈ variance rtol = 0.04
    end
end

@testset "single values are an array's" begin
    for (draw, what) in [(rand, Float64), (rand, ComplexF32), (rand, UInt16), (rand, Bool), (rand, 1:6),
                         (randn, Float32), (randn, ComplexF64), (randexp, Float64)]
        rng = W.RNG(1)
        @test [draw(rng, what) for _ in 1:55] == draw(W.RNG(1), what, 55)
    end
    @test (randn(W.RNG(1)), randexp(W.RNG(1))) == (randn(W.RNG(1), 1)[1], randexp(W.RNG(1), 1)[1])
    @test extrema(rand(W.RNG(1), typemax(UInt64)-1:typemax(UInt64), 50)) == (typemax(UInt64) - 1, typemax(UInt64))
end

@testset "single values of mixed kinds keep to the stream of $engine" for engine in (:philox, :xorwow)
    singles, arrays = W.RNG(2; engine), W.RNG(2; engine)
    choices = Xoshiro(1)
    kinds = [(rand, Float64), (rand, Float32), (randn, Float64), (randn, ComplexF64), (rand, 1:6), (rand, 1:1000)]
    @test all(1:60) do step
        draw, what = rand(choices, kinds)
        count = rand(choices, (1, 3, 5000))
        step % 10 == 0 && foreach(rng -> Random.seed!(rng, step, 7), (singles, arrays))
        step % 7 == 0 && (singles.stream = arrays.stream = step)
        [draw(singles, what) for _ in 1:count] == draw(arrays, what, count) && singles.offset == arrays.offset
    end

    last = W.RNG(2; offset = typemax(UInt64) - 14)
    @test [rand(last) for _ in 1:7] == rand(W.RNG(2; offset = typemax(UInt64) - 14), 7)
    @test_throws W.WhitecapError rand(last)
end

@testset "single values allocate nothing" begin
    total(rng) = sum(_ -> rand(rng), 1:10_000)
    rng = W.RNG(1)
    total(rng)
    @test @allocated(total(rng)) < 2000 # An unoptimised refill keeps a few references on the heap.
end

"An array whose package fills it from any generator, as StaticArrays.jl does."
struct Foreign{T} <: AbstractVector{T}
    values::Vector{T}
end
Base.size(x::Foreign) = size(x.values)
Base.getindex(x::Foreign, i::Int) = x.values[i]
Base.setindex!(x::Foreign, value, i::Int) = x.values[i] = value
for (fill!, draw) in ((:rand!, rand), (:randn!, randn), (:randexp!, randexp))
    @eval Random.$fill!(rng::AbstractRNG, x::Foreign{T}) where {T} = map!(_ -> $draw(rng, T), x, x)
end

@testset "other packages' arrays get the same values" begin
    for fill! in (rand!, randn!, randexp!, (rng, x) -> randn!(rng, x; stddev = 2), (rng, x) -> rand!(rng, x, Float32))
        @test fill!(W.RNG(1), Foreign(zeros(Float32, 5))) == fill!(W.RNG(1), zeros(Float32, 5))
    end
    @test rand!(W.RNG(1), Foreign(zeros(Int8, 9)), -128:127) == rand(W.RNG(1), typemin(Int8):typemax(Int8), 9)
end

@testset "Random builds the rest on it" begin
    rng = W.RNG(1)
    @test sort(shuffle(rng, 1:50)) == 1:50
    @test Set(rand(rng, [:a, :b], 50)) == Set([:a, :b])
    @test 400 < count(bitrand(rng, 1000)) < 600
    @test rand(rng, UInt128) > typemax(UInt64)
end

@testset "views get an array's values, and their gaps nothing" begin
    for cut in (a -> view(a, 7:-2:1, 2:4), a -> view(a, [2, 1, 5, 4], 1:3), a -> transpose(view(a, 1:3, 1:4)))
        whole = zeros(ComplexF32, 8, 5)
        @test rand!(W.RNG(1), cut(whole)) == rand(W.RNG(1), ComplexF32, 4, 3)
        @test count(!iszero, whole) == 12
    end
    @test isempty(randn(W.RNG(1), 0, 3))
    counts = W.rand_poisson!(W.RNG(1), zeros(Int, 2, 2); lambda = [0 0; 1_000_000 0]')
    @test counts ≈ [0 1e6; 0 0] atol = 5000
end

@testset "the state is four numbers" begin
    rng = W.RNG(5; engine = :xorwow)
    first = rand(rng, 3)
    @test rng.offset == 6
    stored = IOBuffer()
    serialize(stored, rng)
    twins = [copy(rng), deepcopy(rng), deserialize(seekstart(stored)), eval(Meta.parse(repr(rng)))]
    @test all(==(rng), twins)
    next = rand(rng)
    @test all(twin -> rand(twin) == next, twins)
    @test rand(Random.seed!(rng, 5), 3) == first
    @test rand(Random.seed!(rng, 5, 6)) == next
    @test Random.seed!(rng).seed != W.RNG().seed

    shared = W.RNG(9)
    drawn = fetch.([Threads.@spawn rand(shared, UInt64, 100) for _ in 1:20])
    @test sort(reduce(vcat, drawn)) == sort(rand(W.RNG(9), UInt64, 2000))

    shared = W.RNG(9)
    mixed() = [[rand(shared, UInt64) for _ in 1:20_000]; rand(shared, UInt64, 100)]
    drawn = fetch.([Threads.@spawn mixed() for _ in 1:8])
    @test sort(reduce(vcat, drawn)) == sort(rand(W.RNG(9), UInt64, 160_800))

    # A second thread arrives while the first is drawing.
    expected = sort(rand(W.RNG(9), UInt64, 10_000))
    @test all(1:50) do _
        common = W.RNG(9)
        half() = [rand(common, UInt64) for _ in 1:5000]
        other = Threads.@spawn half()
        sort([half(); fetch(other)]) == expected
    end
end

@testset "a law gives a new array or one value, and a generator is copied into another" begin
    rng = W.RNG(7; engine = :xorwow, stream = 3)
    other = copy!(W.RNG(1), rng)
    @test W.rand_gamma(rng, Float32, 2, 3; shape = 2) == W.rand_gamma!(other, zeros(Float32, 2, 3); shape = 2)
    @test W.rand_poisson(rng; lambda = 1000) === only(W.rand_poisson!(other, [0]; lambda = 1000))
    @test W.rand_bernoulli(4; p = 1) == trues(4) && W.rand_uniform!(zeros(2); low = 3, high = 3) == [3, 3]
    sobol = W.Sobol(3; offset = 5)
    twin = copy(sobol)
    @test twin == sobol && rand(twin, 2) == rand(sobol, 2)
end

@testset "a generator that release 0.1 serialised goes on" begin
    rng, same = deserialize(joinpath(ROOT, "tests", "formats", "generator-1.jls"))
    @test rng === same && rng == W.RNG(5; engine = :xorwow, stream = 2, offset = 6)
    @test rand(rng) == rand(W.RNG(5; engine = :xorwow, stream = 2), 4)[4]
end

@testset "bad arguments consume nothing" begin
    rng = W.RNG(1)
    @test_throws "the seed is -1" W.RNG(-1)
    @test_throws ":mersenne" W.RNG(1; engine = :mersenne)
    @test_throws "sigma is -1" randn!(rng, zeros(2); stddev = -1)
    @test_throws W.WhitecapError W.rand_poisson!(rng, zeros(Int, 2); lambda = [1, NaN])
    @test_throws DimensionMismatch W.rand_poisson!(rng, zeros(Int, 2); lambda = [1, 2, 3])
    @test_throws InexactError rand!(rng, zeros(UInt8, 2), 1:300)
    @test_throws "is empty" rand(rng, 2:1)
    @test rng.offset == 0
end
