# A position in a random stream, which fills arrays on any device.

const ENGINES = (:philox, :xorwow, :mrg32k3a)

"""
    RNG([seed]; engine = :philox, stream = 0, offset = 0)

A generator with the values of the C library's: they depend on `engine` (`:philox`, `:xorwow` or `:mrg32k3a`), `seed`,
`stream` and `offset` alone, and fill an array in column-major order. All four are fields that can be read. `offset`
counts the 32-bit words drawn so far. Without a seed it takes one from the system. Tasks may share a generator.
"""
mutable struct RNG <: Random.AbstractRNG
    engine::Symbol
    seed::UInt64
    stream::UInt64
    offset::UInt64
    const lock::ReentrantLock
end

function word(name::String, value::Integer)::UInt64
    0 <= value <= typemax(UInt64) || throw(ArgumentError("the $name is $value, but must be from 0 to 2^64 - 1"))
    return value
end

system_seed()::UInt64 = rand(Random.RandomDevice(), UInt64)

function RNG(seed::Integer = system_seed(); engine::Symbol = :philox, stream::Integer = 0, offset::Integer = 0)
    engine in ENGINES || throw(ArgumentError("the engine is :$engine, but must be one of $ENGINES"))
    return RNG(engine, word("seed", seed), word("stream", stream), word("offset", offset), ReentrantLock())
end

"""
    seed!(rng::RNG, [seed, [offset]])

Starts the generator's stream again from a seed.
"""
function Random.seed!(rng::RNG, seed::Integer, offset::Integer = 0)::RNG
    position = (word("seed", seed), word("offset", offset))
    @lock rng.lock rng.seed, rng.offset = position
    return rng
end
Random.seed!(rng::RNG, ::Nothing = nothing)::RNG = Random.seed!(rng, system_seed())

state(rng::RNG)::GeneratorState =
    @lock rng.lock GeneratorState(findfirst(==(rng.engine), ENGINES) - 1, 0, rng.seed, rng.stream, rng.offset)

Base.copy(rng::RNG)::RNG = @lock rng.lock RNG(rng.seed; rng.engine, rng.stream, rng.offset)
Base.:(==)(a::RNG, b::RNG)::Bool = state(a) == state(b)
Base.hash(rng::RNG, h::UInt)::UInt = hash(state(rng), h)
Base.show(io::IO, rng::RNG)::Nothing =
    print(io, "Whitecap.RNG($(rng.seed); engine = :$(rng.engine), stream = $(rng.stream), offset = $(rng.offset))")

# The state stays in Julia, where it can be copied and serialised, and a generator of the library's lasts for one fill.
function fill_block!(rng::RNG, distribution::Distribution, (; context, stream)::Queue, output::Address,
                     block::Block)::Nothing
    @lock rng.lock begin
        start = state(rng)
        generator = result_of(result -> @ccall libwhitecap.whitecap_generator_create(
            context::Address, start::Ref{GeneratorState}, 0::Cuint, result::Ref{Address})::Cint)
        try
            check(@ccall libwhitecap.whitecap_random_fill_block(
                generator::Address, distribution::Ref{Distribution}, output::Address, block::Ref{Block},
                stream::Address)::Cint)
            rng.offset = result_of(GeneratorState) do result
                @ccall libwhitecap.whitecap_generator_get_state(
                    generator::Address, result::Ref{GeneratorState}, stream::Address)::Cint
            end.offset
        finally
            @ccall libwhitecap.whitecap_generator_destroy(generator::Address)::Cint
        end
    end
    return nothing
end

"Fills an array whose elements are each `parts` values of the distribution."
function draw!(rng::RNG, x::AbstractArray, distribution::Distribution, parts::Int = 1)::AbstractArray
    return writing(x) do output
        # The library's last axis is the fastest.
        shape = Int64[reverse(size(output))..., parts]
        strides = Int64[(parts .* reverse(strides_of(output)))..., 1]
        GC.@preserve output shape strides retrying(() -> reclaim(owner(x))) do
            block = Block(length(shape), pointer(shape), pointer(strides), C_NULL, C_NULL)
            fill_block!(rng, distribution, queue(output), address(output), block)
        end
    end
end
