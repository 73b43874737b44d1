# Choices, permutations and random vectors, drawn on the array's device. A vector is a column.

struct Population
    size::Int64
    weights::Address
    weight_type::Cint
end

struct ParameterRows
    data::Address
    type::Cint
    stride::Int64
end

struct MultivariateNormal
    length::Int64
    mean::Address
    mean_type::Cint
    covariance::Address
    covariance_type::Cint
    tolerance::Cdouble
end

"As `drawing`, for a call that writes a dense array. `kept` are the arrays whose addresses it was given."
function sampling(call::Function, rng::RNG, x::AbstractArray, kept...)::AbstractArray
    return GC.@preserve kept writing(output -> drawing(call, rng, output), x, iscontiguous)
end

"Parameters as a dense array on the device of `x`. Those on the host are copied there."
function dense_beside(x::AbstractArray, values::AbstractArray{<:Real})::AbstractArray
    T = eltype(values) <: Union{Float,Integers} ? eltype(values) : Float64
    queue(values) == queue(x) || return copyto!(allocate(x, T, size(values)), Array{T}(Array(values)))
    return eltype(values) === T && iscontiguous(values) ? values : convert!(allocate(x, T, size(values)), values)
end

columns(x::AbstractArray)::Int = prod(size(x)[2:end]; init = 1)

"The same `rows` parameters for every column of `x`, or each column's own."
function parameter_rows(name::String, x::AbstractArray, values::AbstractArray, rows::Int)::ParameterRows
    size(values, 1) == rows && (columns(values) == 1 || size(values)[2:end] == size(x)[2:end]) ||
        throw(DimensionMismatch("$name has size $(size(values)), and the array $(size(x))"))
    return ParameterRows(address(values), type_code(eltype(values)), columns(values) == 1 ? 0 : rows)
end

"The library counts from 0."
function from_one!(x::AbstractArray)::AbstractArray
    owner(x) isa DeviceArray && return copyto!(x, Array(x) .+ 1)
    return on_device(() -> x .+= 1, owner(x))
end

indices!(draw!::Function, x::AbstractArray)::AbstractArray =
    writing(dense -> from_one!(draw!(dense)), x, y -> isdense(unwrap(y)))

"""
    rand_choice!(rng, x, n; replace = true)
    rand_choice!(rng, x, weights; replace = true)

Fills an array of `Int64` with indices from 1 to `n`, or with indices of `weights` in proportion to them.
"""
function rand_choice!(rng::RNG, x::AbstractArray{Int64}, from::Union{Integer,AbstractVector{<:Real}};
                      replace::Bool = true)::AbstractArray
    weights = from isa Integer ? nothing : dense_beside(x, from)
    population = from isa Integer ? Population(from, C_NULL, 0) :
                 Population(length(weights), address(weights), type_code(eltype(weights)))
    return indices!(x) do dense
        sampling(rng, dense, weights) do generator, output, stream
            @ccall libwhitecap.whitecap_random_choice(generator::Address, population::Ref{Population}, (!replace)::Cuint,
                                                      output::Address, length(x)::Int64, stream::Address)::Cint
        end
    end
end

"""
    rand_permutation!(rng, x)

Makes each column of an array of `Int64` a permutation of the numbers from 1 to `size(x, 1)`.
"""
function rand_permutation!(rng::RNG, x::AbstractArray{Int64})::AbstractArray
    return indices!(x) do dense
        sampling(rng, dense) do generator, output, stream
            @ccall libwhitecap.whitecap_random_permutations(generator::Address, size(x, 1)::Int64, output::Address,
                                                            columns(x)::Int64, stream::Address)::Cint
        end
    end
end

"""
    shuffle!(rng, x)

Reorders a contiguous array along its last dimension, on its device: a vector's elements, or a matrix's columns.
"""
function shuffle!(rng::RNG, x::AbstractArray{T})::AbstractArray{T} where {T}
    isbitstype(T) && iscontiguous(x) || throw(ArgumentError("a $(typeof(x)) is not a contiguous array of plain data"))
    count = ndims(x) == 0 ? 1 : last(size(x))
    bytes = sizeof(T) * prod(size(x)[1:end-1]; init = 1)
    return drawing(rng, x) do generator, items, stream
        @ccall libwhitecap.whitecap_random_shuffle(generator::Address, items::Address, count::Int64, bytes::Csize_t,
                                                   stream::Address)::Cint
    end
end

# Random's own methods would index these arrays.
Random.shuffle!(rng::RNG, x::DeviceArray{<:Union{FloatOrComplex,Integers}})::DeviceArray = (shuffle!(rng, vec(x)); x)
Random.randperm!(rng::RNG, x::DeviceArray{Int64})::DeviceArray = (rand_permutation!(rng, vec(x)); x)

"""
    rand_dirichlet!(rng, x; alpha)

Makes each column a Dirichlet vector. `alpha` is one vector, or an array like `x`.
"""
function rand_dirichlet!(rng::RNG, x::AbstractArray{<:Float}; alpha::AbstractArray{<:Real})::AbstractArray
    values = dense_beside(x, alpha)
    rows = parameter_rows("alpha", x, values, size(x, 1))
    return sampling(rng, x, values) do generator, output, stream
        @ccall libwhitecap.whitecap_random_dirichlet(generator::Address, size(x, 1)::Int64, rows::Ref{ParameterRows},
                                                     type_code(eltype(x))::Cint, output::Address, columns(x)::Int64,
                                                     stream::Address)::Cint
    end
end

"""
    rand_multinomial!(rng, x; n, p)

Makes each column the counts of `n` trials' outcomes, whose probabilities are `p`: one vector, or an array like `x`.
"""
function rand_multinomial!(rng::RNG, x::AbstractArray{Int64}; n::Integer, p::AbstractArray{<:Real})::AbstractArray
    count, values = dense_beside(x, Int64[n]), dense_beside(x, p)
    trials, rows = parameter_rows("n", x, count, 1), parameter_rows("p", x, values, size(x, 1))
    return sampling(rng, x, count, values) do generator, output, stream
        @ccall libwhitecap.whitecap_random_multinomial(generator::Address, size(x, 1)::Int64, trials::Ref{ParameterRows},
                                                       rows::Ref{ParameterRows}, output::Address, columns(x)::Int64,
                                                       stream::Address)::Cint
    end
end

"""
    rand_multivariate_normal!(rng, x; mean, covariance)

Makes each column a normal vector. The covariance must be symmetric and positive semidefinite.
"""
function rand_multivariate_normal!(rng::RNG, x::AbstractArray{<:Float}; covariance::AbstractMatrix{<:Real},
                                   mean::AbstractVector{<:Real} = zeros(size(x, 1)))::AbstractArray
    n = size(x, 1)
    size(mean) == (n,) && size(covariance) == (n, n) || throw(DimensionMismatch(
        "the mean has size $(size(mean)) and the covariance $(size(covariance)), but a column has $n elements"))
    centre, spread = dense_beside(x, mean), dense_beside(x, covariance)
    law = MultivariateNormal(n, address(centre), type_code(eltype(centre)), address(spread), type_code(eltype(spread)),
                             eltype(covariance) === Float32 ? 1e-5 : 1e-8)
    return sampling(rng, x, centre, spread) do generator, output, stream
        @ccall libwhitecap.whitecap_random_multivariate_normal(
            generator::Address, law::Ref{MultivariateNormal}, type_code(eltype(x))::Cint, output::Address,
            columns(x)::Int64, stream::Address)::Cint
    end
end
