# Prices a European call and two Asian calls by Monte Carlo, with pseudo-random numbers and then with Sobol's points.
# Both are drawn on the best device present.
#   julia option_pricing.jl
using Printf, Whitecap

Base.@kwdef struct Market
    spot::Float64 = 100
    strike::Float64 = 100
    rate::Float64 = 0.05
    volatility::Float64 = 0.2
    years::Float64 = 1
    dates::Int = 64
end

struct Estimate
    price::Float64
    error::Float64 # The standard error.
end

"Calls on the last price, and on the geometric and the arithmetic mean of the prices at the market's dates."
function mean_payoffs(market::Market, source::Union{Whitecap.RNG,Whitecap.Sobol}, paths::Int)::Vector{Float64}
    (; spot, strike, rate, volatility, years, dates) = market
    step = years / dates
    returns = DeviceArray{Float64}(undef, dates, paths) # A column is a path, and one of Sobol's points.
    Whitecap.rand_logn!(source, returns; mean = (rate - volatility^2 / 2) * step, stddev = volatility * sqrt(step))
    sums = zeros(3)
    for path in eachcol(spot .* cumprod(Array(returns); dims = 1))
        sums .+= max.((path[end], exp(sum(log, path) / dates), sum(path) / dates) .- strike, 0)
    end
    return exp(-rate * years) * sums / paths
end

"Sobol's points are not independent of each other, so the error is that of several runs, each with its own seed."
function prices(market::Market, source_of::Base.Callable; paths::Int, runs::Int = 16)::Vector{Estimate}
    results = [mean_payoffs(market, source_of(seed), paths ÷ runs) for seed in 1:runs]
    mean = sum(results) / runs
    return Estimate.(mean, sqrt.(sum(result -> (result - mean) .^ 2, results) / (runs * (runs - 1))))
end

philox(market::Market; paths::Int)::Vector{Estimate} = prices(market, Whitecap.RNG; paths)
sobol(market::Market; paths::Int)::Vector{Estimate} = prices(market, seed -> Whitecap.Sobol(market.dates; seed); paths)

if abspath(PROGRAM_FILE) == @__FILE__
    @printf("%-17s %17s %17s\n", "2^20 paths", "Philox", "Sobol")
    for (name, a, b) in zip(("European", "Geometric Asian", "Arithmetic Asian"), philox(Market(); paths = 2^20),
                            sobol(Market(); paths = 2^20))
        @printf("%-17s %8.4f ± %.4f %8.4f ± %.4f\n", name, a.price, a.error, b.price, b.error)
    end
end
