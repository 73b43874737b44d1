# The distributions that Random has no functions for. CUDA.jl and AMDGPU.jl have the first two, under the same names.

const Counts = Union{Int32,Int64,UInt32,UInt64}

# A row has a name, the law, its elements, its keywords in the library's order, and what it gives.
for (name, law, T, keywords, meaning) in [
    (:logn, LOG_NORMAL, Float, (:mean => 0, :stddev => 1), "The exponentials of such normal values"),
    (:poisson, POISSON, Integers, (:lambda => 1,), "Exact Poisson counts, as integers of 32 or 64 bits"),
    (:bernoulli, BERNOULLI, Union{Float,Integers,Bool}, (:p => 0.5,), "1 with probability `p`, else 0"),
    (:uniform, UNIFORM, Float, (:low => 0, :high => 1), "Uniform values from `low` to below `high`"),
    (:gamma, GAMMA, Float, (:shape, :scale => 1), "Gamma-distributed values"),
    (:chi_squared, CHI_SQUARED, Float, (:df,), "Chi-squared values with `df` degrees of freedom"),
    (:cauchy, CAUCHY, Float, (:location => 0, :scale => 1), "Cauchy values"),
    (:gumbel, GUMBEL, Float, (:location => 0, :scale => 1), "Values of Gumbel's distribution of maxima"),
    (:laplace, LAPLACE, Float, (:location => 0, :scale => 1), "Exponential values on either side of `location`"),
    (:logistic, LOGISTIC, Float, (:location => 0, :scale => 1), "Logistic values"),
    (:pareto, PARETO, Float, (:shape,), "Pareto values less 1, as NumPy's are"),
    (:power, POWER, Float, (:shape,), "Values from 0 to 1 whose distribution function is `x^shape`"),
    (:rayleigh, RAYLEIGH, Float, (:scale => 1,), "Rayleigh values"),
    (:triangular, TRIANGULAR, Float, (:left, :mode, :right), "Values with a triangular density"),
    (:weibull, WEIBULL, Float, (:shape,), "Weibull values of scale 1"),
    (:beta, BETA, Float, (:a, :b), "Beta-distributed values"),
    (:student_t, STUDENT_T, Float, (:df,), "Student's t with `df` degrees of freedom"),
    (:fisher_f, FISHER_F, Float, (:dfnum, :dfden), "Values of the F distribution"),
    (:binomial, BINOMIAL, Counts, (:n, :p), "The successes in `n` trials"),
    (:geometric, GEOMETRIC, Counts, (:p,), "The trials up to and including the first success"),
    (:negative_binomial, NEGATIVE_BINOMIAL, Counts, (:n, :p), "The failures before success number `n`"),
]
    f, allocating = Symbol(:rand_, name, :!), Symbol(:rand_, name)
    usual = law == BERNOULLI ? Bool : Float64 <: T ? Float64 : Int64
    names = [keyword isa Pair ? first(keyword) : keyword for keyword in keywords]
    declared = [keyword isa Pair ? Expr(:kw, :($(keyword[1])::Parameter), keyword[2]) : :($keyword::Parameter)
                for keyword in keywords]
    shown = join((keyword isa Pair ? join(keyword, " = ") : keyword for keyword in keywords), ", ")
    @eval begin
        $f(source::Source, x::AbstractArray{<:$T}; $(declared...))::AbstractArray = draw!(source, x, $law, $(names...))
        $f(x::AbstractArray; options...)::AbstractArray = $f(default_rng(), x; options...)
        $allocating(rng::RNG, ::Type{S}, dims::Integer...; options...) where {S} =
            (x = $f(rng, Array{S}(undef, dims); options...); isempty(dims) ? x[] : x)
        $allocating(rng::RNG, dims::Integer...; options...) = $allocating(rng, $usual, dims...; options...)
        $allocating(rest::Union{Type,Integer}...; options...) = $allocating(default_rng(), rest...; options...)
        @doc $("    $f([rng], x; $shown)\n\n$meaning. Each parameter may be an array that broadcasts to `x`.") $f
        @doc $("    $allocating([rng], [T = $usual], [dims...]; $shown)\n\nAs `$f`, for one value or a new array.") $allocating
    end
end
