# Prices a European call and two Asian calls by Monte Carlo, with the random numbers drawn on the best device present.
#   julia option_pricing.jl
using Printf, Whitecap

Base.@kwdef struct Market
    spot::Float64 = 100
    strike::Float64 = 100
    rate::Float64 = 0.05
    volatility::Float64 = 0.2
    years::Float64 = 1
end

struct Estimate
    price::Float64
    error::Float64 # The standard error.
end

"Calls on the last price, and on the geometric and the arithmetic mean of the prices at so many dates."
function prices(market::Market; paths::Int, dates::Int = 64, seed::Int = 1)::Vector{Estimate}
    (; spot, strike, rate, volatility, years) = market
    step = years / dates
    rng = Whitecap.RNG(seed)
    sums, squares = zeros(3), zeros(3)

    # A column is a path. The values do not depend on how the paths are cut into batches.
    batch = DeviceArray{Float64}(undef, dates, 2^15)
    for count in length.(Iterators.partition(1:paths, size(batch, 2)))
        returns = view(batch, :, 1:count)
        Whitecap.rand_logn!(rng, returns; mean = (rate - volatility^2 / 2) * step, stddev = volatility * sqrt(step))
        for path in eachcol(spot .* cumprod(Array(returns); dims = 1))
            payoffs = max.((path[end], exp(sum(log, path) / dates), sum(path) / dates) .- strike, 0)
            sums .+= payoffs
            squares .+= payoffs .^ 2
        end
    end
    means = sums / paths
    discount = exp(-rate * years)
    return Estimate.(discount * means, discount * sqrt.((squares / paths - means .^ 2) / (paths - 1)))
end

if abspath(PROGRAM_FILE) == @__FILE__
    estimates = prices(Market(); paths = 1_000_000)
    for (name, estimate) in zip(("European", "Geometric Asian", "Arithmetic Asian"), estimates)
        @printf("%-17s %8.4f ± %.4f\n", name, estimate.price, estimate.error)
    end
end
