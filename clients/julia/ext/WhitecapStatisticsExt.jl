"Means and variances inside a fused function."
module WhitecapStatisticsExt

using Statistics: Statistics
using Whitecap: AnyTraced, Traced, except_at_zero

terms(x::Traced, dims)::Int = dims isa Colon ? length(x) : prod(dim -> size(x, dim), unique(dims); init = 1)

Statistics.mean(f, x::Traced; dims = :)::AnyTraced = sum(f, x; dims) ./ terms(x, dims)
Statistics.mean(x::Traced; dims = :)::AnyTraced = Statistics.mean(identity, x; dims)

function Statistics.var(x::Traced; dims = :, corrected::Bool = true, mean = Statistics.mean(x; dims))::AnyTraced
    return sum(abs2, x .- mean; dims) ./ (terms(x, dims) - corrected)
end

Statistics.std(x::Traced; options...)::AnyTraced = except_at_zero.(sqrt, Statistics.var(x; options...), 0)

end
