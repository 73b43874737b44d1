# Runs each block of Julia in the manual, and the example, in a module of its own.

const PAGE = read(joinpath(ROOT, "docs", "julia.md"), String)
const BLOCKS = [match[1] for match in eachmatch(r"```julia\n(.*?)```"s, PAGE)]
@test length(BLOCKS) >= 5

@testset "block $number" for (number, block) in enumerate(BLOCKS)
    @test_nowarn include_string(Module(), block, "docs/julia.md")
end

@testset "the options' prices are within four standard errors of their formulas" begin
    example = Module()
    Base.include(example, joinpath(ROOT, "clients", "julia", "examples", "option_pricing.jl"))
    european, geometric, arithmetic = Core.eval(example, :(prices(Market(), paths = 200_000)))
    @test european.price ≈ 10.450584 atol = 4 * european.error # Black and Scholes.
    @test geometric.price ≈ 5.620434 atol = 4 * geometric.error # Kemna and Vorst, for 64 dates.
    @test european.error < 0.04 && geometric.error < 0.02
    @test geometric.price < arithmetic.price < european.price
end
