# Fused functions on WHITECAP_DEVICE, against the same functions run step by step on the host.
using Statistics

const FIELD = randn(Xoshiro(8), 12, 10)
const WAVE = randn(Xoshiro(9), ComplexF64, 12, 10)

there(x) = x isa Array ? DeviceArray(x) : x
agrees(fused::Tuple, plain::Tuple) = all(map(agrees, fused, plain))
agrees(fused::Number, plain::Number) = typeof(fused) == typeof(plain) && fused ≈ plain
agrees(fused, plain) = size(fused) == size(plain) && eltype(fused) == eltype(plain) && Array(fused) ≈ fill(0) .+ plain

softened(z, floor) = z / (abs(z) + floor)

@testset "$name" for (name, f, arguments) in Any[
    ("a projection", (z, a, floor) -> W.ifft(a .* softened.(W.fft(z), floor)) - z, (WAVE, FIELD, 1e-3)),
    ("a derivative", (x, n) -> W.irfft(W.rfft(x, 1) .* im .* (0:n÷2), n, 1), (FIELD, 12)),
    ("frequencies", (z, t) -> W.bfft(W.fft(z, 2) .* cis.(t .* fftfreq(10, 3)' .^ 2), 2), (WAVE, 0.3)),
    ("two results", x -> (W.dct(x), W.r2r(x, W.DST1, 2) / 2), (Float32.(FIELD),)),
    ("selection", (x, z) -> ifelse.((x .> 0) .& (real(z) .< 1), sqrt.(abs.(x)), -abs2.(z)), (FIELD, WAVE)),
    ("windows", x -> permutedims(fftshift(x))[end:-2:1, 3:9] .+ circshift(x, (1, -3))[2, 1:5], (FIELD,)),
    ("sums", x -> vcat(sum(abs2, x; dims = 1), reshape(x, 12, 10)[1:2, :]) ./ sum(x), (FIELD,)),
    ("numbers", (x, z) -> (norm(z), dot(z, x .* z), mean(x), std(z; dims = 2), var(x), x[2, 3]), (FIELD, WAVE)),
    ("further functions", x -> sinc.(x) .+ asin.(tanh.(x)) .* acos.(cos.(x) ./ 2) .+ exp10.(x) .* isfinite.(x), (FIELD,)),
    ("extremes", x -> (round.(3x) .+ mod.(x, 0.7) .- minimum(x; dims = 1), maximum(abs, x)), (FIELD,)),
    ("differences", x -> diff(x; dims = 2) .+ mapreduce(*, +, x, x; dims = 2), (FIELD,)),
    ("plans", x -> (p = W.plan_rfft(x); p' * (inv(p)' * x) + p \ (2p * x)), (FIELD,)),
]
    @test agrees(W.fuse(f)(map(there, arguments)...), f(arguments...))
end

@testset "$name" for (name, f!) in Any[
    ("a step in place", (z, x) -> (W.fft!(z); z .*= cis.(x); W.ifft!(z))),
    ("a buffer and a plan", (z, x) -> (y = similar(z); mul!(y, W.plan_fft(z, 1), z); y[1, 1] = 0; z .= y .+ x; copy(y))),
    ("an array that is only written", (z, x) -> (x .= abs2.(W.fft(z)); sum(x))),
    ("parts", (z, x) -> (z[2:5, 3] .= 1im; z[:, end] = x[:, 1]; x[7] = 2; @views(x[:, 1] .+= x[:, 2]); z[3:4, :] .+ 1)),
    ("views see later writes", (z, x) -> (v = view(x', 2, :); kept = x[:, 2]; vec(x) .*= 2; v[1] = 5; v .- kept)),
    ("whole arrays", (z, x) -> (y = copy(x); fill!(x, 3); rmul!(copyto!(z, y), 2); reverse(y; dims = ()) .= 0; y)),
]
    fused, plain = (there(WAVE), there(FIELD)), (copy(WAVE), copy(FIELD))
    @test agrees(W.fuse(f!)(fused...), f!(plain...))
    @test agrees(fused, plain)
end

@testset "a written argument is returned itself, and may be any view" begin
    scale! = W.fuse((y, x; by = 2.0) -> y .= by .* x)
    x = there(FIELD)
    y = view(x, :, 2)
    @test scale!(y, view(x, :, 1); by = 0.5) === y
    @test Array(x) == [FIELD[:, 1] FIELD[:, 1] / 2 FIELD[:, 3:end]]
    @test_throws "share memory" scale!(view(x, 1:3), view(x, 2:4))
    host = copy(FIELD)
    @test W.fuse(y -> (y .+= 1; nothing))(view(host, [1, 4], :)) === nothing
    @test host ≈ FIELD .+ in((1, 4)).(1:12)
end

@testset "generic code, views and other fused functions join the pipeline" begin
    smooth = W.fuse(x -> irfft(rfft(x, 1) ./ (1:7), 12, 1))
    twice = W.fuse(x -> real(ifft(fft(smooth(smooth(x))))))
    @test agrees(twice(view(there(FIELD), :, 9:-2:1)), W.irfft(W.rfft(FIELD[:, 9:-2:1], 1) ./ (1:7) .^ 2, 12, 1))
    @test smooth(WhitecapArray(FIELD)) isa WhitecapArray
    @test startswith(last(split(strip(W.describe(smooth, FIELD; target = "sm_90")), '\n')), "1 pass")
    @test W.tune(smooth, FIELD) == (; improved = false, default_seconds = 0.0, seconds = 0.0)
    @test agrees(W.fuse(x -> W.pad(x, 2, 1, 2; with = :reflect))(there(FIELD)), FIELD[:, [2; 1:10; 9; 8]])
end

@testset "random values are the generator's, in $T" for T in (Float32, Float64)
    x, shapes = there(T.(FIELD)), there(collect(1.0:12))
    draws(rng, x) = (randn!(rng, similar(x)), rand!(rng, view(copy(x), 2:4, :)), randn!(rng, similar(x, Float32, 3)),
                     randn!(rng, similar(x)), randn!(rng, similar(x, Complex{T})), W.rand_gamma!(rng, similar(x); shape = shapes))
    fused = W.fuse(draws)
    for options in ((; stream = 3), (; stream = typemax(UInt64)), (; offset = 5), (; engine = :xorwow)), seed in (7, 2^53 + 1)
        inside, outside = W.RNG(seed; options...), W.RNG(seed; options...)
        for _ in 1:2
            @test Array.(fused(inside, x)) == Array.(draws(outside, x))
            @test inside == outside
        end
    end
    @test length(fused.plans.plans) == 5 # Each key as a scalar or an array, and every draw as a fill.
end

@testset "a new generator's values are drawn in the pass that uses them" begin
    noisy = W.fuse((rng, x) -> W.rfft(x .+ randn!(rng, similar(x)), 1))
    @test occursin("1 pass", W.describe(noisy, W.RNG(1), FIELD; target = "sm_90"))
    @test length(W.trace(noisy.f, (W.RNG(1), FIELD), (;)).pipeline.inputs) == 1
    @test agrees(noisy(W.RNG(1), there(FIELD)), noisy.f(W.RNG(1), FIELD))
    x = there(FIELD)
    inside, outside = [(Random.seed!(1); Array(f(x))) for f in (W.fuse(randn!), randn!)]
    @test inside == outside != FIELD
    others(x) = (rand!(W.Sobol(12; seed = 1), similar(x)), W.rand_dirichlet!(W.RNG(1), similar(x); alpha = 1:12))
    @test Array.(W.fuse(others)(x)) == others(FIELD)
end

@testset "what a function captures is read at each call" begin
    weights, gain = there(ones(12)), 1
    f = W.fuse((x, t) -> gain * t .* weights .* x)
    @test agrees(f(there(FIELD), 1.0), FIELD)
    copyto!(weights, fill(2.0, 12))
    @test agrees(f(there(FIELD), 0.5), FIELD)
    @test length(f.plans.plans) == 1
    weights, gain = there(fill(3.0, 12)), 2
    @test agrees(f(there(FIELD), 1.0), 6 * FIELD)
end

const LINE = [-2.5, -1, 0, 0.5, 1, 3]

@testset "Julia's meaning of $name" for (name, f, x) in Any[
    ("a buffer that changes", x -> (w = ones(6); y = x .* w; w .= 2; y .+ w), LINE),
    ("sums of truth values", x -> (x .* ((x .> 0) .+ (x .> -1) .- .-(x .< 1) .+ true), exp.(x .> 0)), LINE),
    ("false as a factor", x -> (x .!= 0) .* inv.(x) .+ false .* inv.(x), LINE),
    ("functions of small integers", x -> sqrt.(x), Int8[2, 127]),
    ("quotients", x -> (rem.(x, 0.7), div.(x, -0.7), cld.(x, 0.7), div.(3, x .+ 4)), LINE),
    ("crossed bounds", x -> clamp.(x, 1, 0), LINE),
    ("half turns", x -> (sinpi.(x .+ 100_000), cispi.(x .+ 100_000), sinc.(inv.(x))), Float32.(LINE)),
    ("a chirp's indices", x -> x .* mod.((0:9999) .^ 2, 7), ones(Float32, 10_000)),
    ("large indices", x -> x .* ((2^25:2^25+5) .== 2^25 + 1), Float32.(LINE)),
    ("a mask of frequencies", x -> x .* (fftfreq(10)' .<= 0.3), Float32.(LINE)),
]
    @test agrees(W.fuse(f)(x), f(x))
end

@testset "the elements of $k are Julia's" for k in Any[0:0.1:1, range(-0.7, 0.7, 15), 0:0.1f0:1, 1//3:1//3:5, LinRange(0, 1, 11)]
    @test Array(W.fuse(x -> x .* k)(there([1.0]))) == Float64.(k)
    @test Array(W.fuse((x, t) -> x .* (k .<= t))(there([1.0f0]), 0.3)) == (k .<= 0.3)
end

by_type(::Real) = 1.0
by_type(::Any) = 2.0

@testset "what would give another value is refused" begin
    rng, total, x = Xoshiro(1), Ref(0), copy(LINE)
    for (sentence, f) in Any[
        ("each element", x -> x .+ randn.()),
        ("each element", x -> map(v -> v * (rand() < 0.5), x)),
        ("each element", x -> map(v -> v + rand(rng), x)),
        ("each element", x -> map(v -> v * (total[] += 1), x)),
        ("tests the type", x -> by_type.(x)),
        ("tests the type", x -> map(v -> v isa Real ? v : 2v, x)),
        ("truth values", x -> x .* ((1:6) .& 2)),
        ("truth values", x -> ifelse.(x, 1, x)),
        ("different sizes", x -> map(+, x, x')),
        ("matrix product", x -> x' * x),
        ("count from 1", x -> sum(x; dims = 0)),
        ("permutation", x -> permutedims(x', (0, 1))),
        ("share memory", y -> (y .*= 2; y .+ x)),
    ]
        @test_throws sentence W.fuse(f)(x)
    end
    @test_throws "tests the type" W.fuse((x, t) -> t isa Real ? x : -x)(x, 1.0)
    @test_throws "tests the type" 1 .+ by_type.(there(x))
end

@testset "what cannot be traced is named, with its line" begin
    function message(f)
        error = try
            W.fuse(f)(FIELD)
        catch caught
            caught
        end
        @test error isa W.TraceError && endswith(error.place, "fuse.jl:$(only(methods(f)).line)")
        return sprint(showerror, error)
    end
    @test occursin("a branch", message(x -> sum(x) > 0 ? x : -x))
    @test occursin("cumsum", message(x -> cumsum(x; dims = 1)))
    @test occursin("cbrt", message(x -> cbrt.(x)))
    @test occursin("broadcast", message(x -> x .+ x[1:5, :]))
    @test occursin("that it captures", message(x -> WAVE .= x))
    @test occursin("consecutive", message(x -> x[1:2:5, :] .= 0))
    @test occursin("one by one", message(x -> for i in eachindex(x) x[i] = 0 end))
    @test occursin("20000", message(x -> foldl(.+, fill(sin.(x), 30_000))))
    @test_throws "mine" W.fuse(x -> error("mine"))(FIELD)
    @test_throws "needs an array" W.fuse(identity)(1.0)
    @test_throws "must return arrays" W.fuse(summary)(FIELD)
end
