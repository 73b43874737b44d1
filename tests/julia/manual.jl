# Runs each block of Julia in the manual, and the example, in a module of its own.

W.CONTEXTS["cuda:0"] = W.context("hip:0") # Where the mock of CUDA.jl keeps its arrays.

const PAGE = read(joinpath(ROOT, "docs", "julia.md"), String)
const BLOCKS = [match[1] for match in eachmatch(r"```julia\n(.*?)```"s, PAGE)]
@test length(BLOCKS) >= 5

@testset "block $number" for (number, block) in enumerate(BLOCKS)
    @test_nowarn include_string(Module(), block, "docs/julia.md")
end

@testset "the options' prices are within four standard errors of their formulas" begin
    example = Module()
    Base.include(example, joinpath(ROOT, "clients", "julia", "examples", "option_pricing.jl"))
    philox, sobol = Core.eval(example, :(philox(Market(); paths = 2^15), sobol(Market(); paths = 2^15)))
    for (european, geometric, arithmetic) in (philox, sobol)
        @test european.price ≈ 10.450584 atol = 4 * european.error # Black and Scholes.
        @test geometric.price ≈ 5.620434 atol = 4 * geometric.error # Kemna and Vorst, for 64 dates.
        @test european.error < 0.12 && geometric.error < 0.06
        @test geometric.price < arithmetic.price < european.price
    end
    @test all(a.error < b.error for (a, b) in zip(sobol, philox))
end
