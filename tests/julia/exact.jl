# Transforms by their definitions, as matrices of BigFloats, and the promised distance from them.

function matrix(kind, n)
    j, k = big.(0:n-1)', big.(0:n-1)
    kind isa Int && return cispi.(2kind .* k .* j ./ n)
    first, last, h = j .== 0, j .== n - 1, big(0.5)
    kind == W.DCT1 && return (2 .- first .- last) .* cospi.(k .* j ./ (n - 1))
    kind == W.DCT2 && return 2 .* cospi.(k .* (j .+ h) ./ n)
    kind == W.DCT3 && return (2 .- first) .* cospi.((k .+ h) .* j ./ n)
    kind == W.DCT4 && return 2 .* cospi.((k .+ h) .* (j .+ h) ./ n)
    kind == W.DST1 && return 2 .* sinpi.((k .+ 1) .* (j .+ 1) ./ (n + 1))
    kind == W.DST2 && return 2 .* sinpi.((k .+ 1) .* (j .+ h) ./ n)
    kind == W.DST3 && return (2 .- last) .* sinpi.((k .+ h) .* (j .+ 1) ./ n)
    kind == W.DST4 && return 2 .* sinpi.((k .+ h) .* (j .+ h) ./ n)
    return sqrt.((2 .- (k .== 0)) ./ n) .* cospi.(k .* (j .+ h) ./ n) # The orthonormal DCT-II.
end

"A kind is the sign of a Fourier transform's exponent, a Symmetry or :dct."
function exact(@nospecialize(x), @nospecialize(region), kinds...)
    y = Complex{BigFloat}[value for value in vec(collect(x))]
    for (dim, kind) in zip(region, Iterators.cycle(kinds))
        m = Matrix{Complex{BigFloat}}(matrix(kind, size(x, dim)))
        lines = reshape(y, prod(size(x)[1:dim-1]), size(x, dim), :)
        for a in axes(lines, 1), b in axes(lines, 3)
            line = lines[a, :, b]
            lines[a, :, b] = [sum(m[k, :] .* line) for k in axes(m, 1)]
        end
    end
    return reshape(y, size(x))
end

half(y, dim) = collect(selectdim(y, dim, 1:size(y, dim)÷2+1))

"Whether the relative error is within the bound for any length, with a scale, once for each transform on the way."
function within_bound(@nospecialize(actual), @nospecialize(expected); transforms = 1)
    size(actual) == size(expected) || return false
    T = real(eltype(actual))
    bound = T == Float16 ? eps(T) : eps(T) * (3 * sqrt(max(1, log2(length(actual)))) + 1)
    a, b = (Vector{Complex{BigFloat}}(vec(collect(x))) for x in (actual, expected))
    return norm(a - b) <= transforms * bound * norm(b)
end
