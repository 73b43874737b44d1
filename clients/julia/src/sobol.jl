# Sobol's quasi-random points.

struct SobolSequence
    bits::Cint
    scrambled::Cint
    seed::UInt64
    ordering::Cint
    table::Address
end

struct SobolBlock
    first_point::UInt64
    points::Int64
    first_dimension::Cint
    dimensions::Cint
    point_stride::Int64
    dimension_stride::Int64
end

"""
    Sobol(dimensions; scramble = true, seed, bits = 32, offset = 0)

Sobol's sequence in up to 21,201 dimensions, Owen-scrambled by `seed`, which by default comes from the system. `rand`,
`randn`, their `!` forms and `rand_logn!` give the next points, one in each column. `offset` counts the points drawn, and
may be set. Unscrambled, the points start at 0 and are SciPy's.
"""
mutable struct Sobol
    const dimensions::Int
    const sequence::SobolSequence
    offset::UInt64
    const lock::ReentrantLock
end

function Sobol(dimensions::Integer; scramble::Bool = true, seed::Integer = system_seed(), bits::Integer = 32,
               offset::Integer = 0)
    sobol = Sobol(dimensions, SobolSequence(bits, scramble, word("seed", seed), 0, C_NULL), word("offset", offset),
                  ReentrantLock())
    dimensions >= 1 || throw(ArgumentError("a Sobol sequence cannot have $dimensions dimensions"))
    rand(sobol, 0) # The library checks the rest.
    return sobol
end

function draw!(sobol::Sobol, x::AbstractArray, law::Law, parameters::Real...)::AbstractArray
    ndims(x) in 1:2 && size(x, 1) == sobol.dimensions ||
        throw(DimensionMismatch("points of $(sobol.dimensions) dimensions do not fill an array of size $(size(x))"))
    law = distribution(law, eltype(x), parameters)
    return writing(x) do output
        (; context, stream) = queue(output)
        strides = (strides_of(output)..., 0)
        @lock sobol.lock GC.@preserve output retrying(() -> reclaim(owner(x))) do
            block = SobolBlock(sobol.offset, size(x, 2), 0, sobol.dimensions, strides[2], strides[1])
            next = Base.checked_add(sobol.offset, UInt64(size(x, 2)))
            check(@ccall libwhitecap.whitecap_sobol_fill(
                context::Address, sobol.sequence::Ref{SobolSequence}, law::Ref{Distribution}, address(output)::Address,
                block::Ref{SobolBlock}, stream::Address)::Cint)
            sobol.offset = next
        end
    end
end

Random.rand!(sobol::Sobol, x::AbstractArray{<:Float})::AbstractArray = draw!(sobol, x, UNIFORM, 0, 1)
Random.rand!(sobol::Sobol, x::AbstractArray{<:Integers})::AbstractArray = draw!(sobol, x, BITS)
Random.randn!(sobol::Sobol, x::AbstractArray{<:Float}; mean::Real = 0, stddev::Real = 1)::AbstractArray =
    draw!(sobol, x, NORMAL, mean, stddev)

for (draw, fill!) in ((:rand, :rand!), (:randn, :randn!))
    @eval begin
        Random.$draw(sobol::Sobol, ::Type{T}, points::Integer) where {T} =
            Random.$fill!(sobol, Matrix{T}(undef, sobol.dimensions, points))
        Random.$draw(sobol::Sobol, points::Integer)::Matrix{Float64} = Random.$draw(sobol, Float64, points)
        Random.$draw(sobol::Sobol)::Vector{Float64} = vec(Random.$draw(sobol, 1))
    end
end

state(sobol::Sobol)::Tuple = @lock sobol.lock (sobol.dimensions, sobol.sequence, sobol.offset)
Base.copy(sobol::Sobol)::Sobol = Sobol(state(sobol)..., ReentrantLock())
Base.:(==)(a::Sobol, b::Sobol)::Bool = state(a) == state(b)
Base.hash(sobol::Sobol, h::UInt)::UInt = hash(state(sobol), h)

function Base.show(io::IO, sobol::Sobol)::Nothing
    (; bits, scrambled, seed) = sobol.sequence
    print(io, "Whitecap.Sobol($(sobol.dimensions); scramble = $(scrambled != 0), seed = $seed, bits = $bits, ",
          "offset = $(sobol.offset))")
end

"What the distributions can be drawn from. A Sobol sequence gives only uniform, normal and log-normal values."
const Source = Union{RNG,Sobol}
