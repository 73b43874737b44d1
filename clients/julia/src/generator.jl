# A position in a random stream, which fills arrays on any device.

const ENGINES = Symbol[]

"The library's engines, in the order of their numbers."
function engines()::Vector{Symbol}
    return @lock CONTEXTS_LOCK begin
        isempty(ENGINES) && require_library()
        while (name = @ccall libwhitecap.whitecap_engine_name(length(ENGINES)::Cint)::Ptr{UInt8}) != C_NULL
            push!(ENGINES, Symbol(unsafe_string(name)))
        end
        ENGINES
    end
end

"Values drawn ahead: those whose words lie from `first` to before `stop`. See single_values.jl."
mutable struct Batch
    const bytes::Vector{UInt8}
    first::UInt64
    stop::UInt64
    bounds::NTuple{2,Int64}

    Batch(bytes::Vector{UInt8}) = new(bytes, 0, 0, (0, 0))
end

const NO_BATCH = Batch(UInt8[])

"""
    RNG([seed]; engine = :philox, stream = 0, offset = 0)

A generator with the values of the C library's: they depend on `engine` (`:philox`, `:xorwow` or `:mrg32k3a`), `seed`,
`stream` and `offset` alone, and fill an array in column-major order. All four are properties that can be read. `offset`
counts the 32-bit words drawn so far. Without a seed it takes one from the system. Tasks may share a generator.
"""
mutable struct RNG <: Random.AbstractRNG
    engine::Symbol
    seed::UInt64
    stream::UInt64
    @atomic position::UInt64 # The offset, except inside `exclusively`.
    const lock::ReentrantLock
    const bias::Bias
    const batches::Vector{Batch}
end

function word(name::String, value::Integer)::UInt64
    0 <= value <= typemax(UInt64) || throw(ArgumentError("the $name is $value, but must be from 0 to 2^64 - 1"))
    return value
end

system_seed()::UInt64 = rand(Random.RandomDevice(), UInt64)

"For a call that names no generator. Its seed comes from Julia's own, so `Random.seed!` repeats it."
default_rng()::RNG = RNG(rand(UInt64))

function RNG(seed::Integer = system_seed(); engine::Symbol = :philox, stream::Integer = 0, offset::Integer = 0)
    engine in engines() || throw(ArgumentError("the engine is :$engine, but must be one of $(Tuple(engines()))"))
    return RNG(engine, word("seed", seed), word("stream", stream), word("offset", offset), ReentrantLock(),
               Bias(), fill(NO_BATCH, BATCHES))
end

"""
Calls `work(offset)` while no other task can draw. It returns a result and the new offset; if it throws, nothing is
consumed. Meanwhile the position is one that no batch holds, which sends single draws to the lock.
"""
function exclusively(work::F, rng::RNG) where {F}
    @lock rng.lock begin
        revoke!(rng.bias)
        offset = @atomicswap rng.position = typemax(UInt64)
        try
            result, offset = work(offset)
            return result
        finally
            @atomic :release rng.position = offset
        end
    end
end

function Base.getproperty(rng::RNG, name::Symbol)
    return name === :offset ? exclusively(offset -> (offset, offset), rng) : getfield(rng, name)
end
Base.propertynames(::RNG)::Tuple = (:engine, :seed, :stream, :offset)

"Calls `change()`, which may alter the stream, and moves to `offset` if there is one."
function restart!(change::Function, rng::RNG, offset::Union{UInt64,Nothing})::RNG
    return exclusively(rng) do current
        change()
        foreach(batch -> isempty(batch.bytes) || (batch.first = batch.stop = 0), rng.batches)
        return rng, something(offset, current)
    end
end

function Base.setproperty!(rng::RNG, name::Symbol, value)::RNG
    name === :offset && return restart!(() -> nothing, rng, word("offset", value))
    return restart!(() -> setfield!(rng, name, convert(fieldtype(RNG, name), value)), rng, nothing)
end

"""
    seed!(rng::RNG, [seed, [offset]])

Starts the generator's stream again from a seed.
"""
function Random.seed!(rng::RNG, seed::Integer, offset::Integer = 0)::RNG
    return restart!(() -> setfield!(rng, :seed, word("seed", seed)), rng, word("offset", offset))
end
Random.seed!(rng::RNG, ::Nothing = nothing)::RNG = Random.seed!(rng, system_seed())

state(rng::RNG, offset::UInt64)::GeneratorState =
    GeneratorState(findfirst(==(rng.engine), engines()) - 1, 0, rng.seed, rng.stream, offset)
state(rng::RNG)::GeneratorState = exclusively(offset -> (state(rng, offset), offset), rng)

Base.copy(rng::RNG)::RNG = exclusively(offset -> (RNG(rng.seed; rng.engine, rng.stream, offset), offset), rng)
function Base.copy!(rng::RNG, from::RNG)::RNG
    (; engine, seed, stream, offset) = copy(from)
    return restart!(() -> foreach(setfield!, (rng, rng, rng), (:engine, :seed, :stream), (engine, seed, stream)), rng, offset)
end
Base.deepcopy_internal(rng::RNG, seen::IdDict)::RNG = get!(() -> copy(rng), seen, rng)
Base.:(==)(a::RNG, b::RNG)::Bool = state(a) == state(b)
Base.hash(rng::RNG, h::UInt)::UInt = hash(state(rng), h)
Base.show(io::IO, rng::RNG)::Nothing =
    print(io, "Whitecap.RNG($(rng.seed); engine = :$(rng.engine), stream = $(rng.stream), offset = $(rng.offset))")

# The stored form is engine, seed, stream, offset and one more value that is not read. It leaves the batches out.
function Serialization.serialize(io::Serialization.AbstractSerializer, rng::RNG)::Nothing
    Serialization.serialize_cycle_header(io, rng) && return nothing
    (; engine, seed, stream, offset) = copy(rng)
    foreach(value -> Serialization.serialize(io, value), (engine, seed, stream, offset, nothing))
end

function Serialization.deserialize(io::Serialization.AbstractSerializer, ::Type{RNG})::RNG
    rng = RNG(0)
    Serialization.deserialize_cycle(io, rng)
    rng.engine, rng.seed, rng.stream, rng.offset, _ = [Serialization.deserialize(io) for _ in 1:5]
    return rng
end

"""
Gives `call` a generator of the library's that stands at `offset`, checks its status, and returns the offset after it.
The state stays in Julia, where it can be copied and serialised, so that generator lasts for one call.
"""
function advance(call::F, rng::RNG, context::Context, offset::UInt64)::UInt64 where {F}
    start = state(rng, offset)
    generator = result_of(result -> @ccall libwhitecap.whitecap_generator_create(
        context::Address, start::Ref{GeneratorState}, 0::Cuint, result::Ref{Address})::Cint)
    try
        check(call(generator))
        return result_of(GeneratorState) do result
            @ccall libwhitecap.whitecap_generator_get_state(
                generator::Address, result::Ref{GeneratorState}, C_NULL::Address)::Cint
        end.offset
    finally
        @ccall libwhitecap.whitecap_generator_destroy(generator::Address)::Cint
    end
end

"Makes one call of the library's that draws into `x`: `call(generator, address, stream)`."
function drawing(call::F, rng::RNG, x::AbstractArray)::AbstractArray where {F}
    (; context, stream) = queue(x)
    GC.@preserve x retrying(() -> reclaim(owner(x))) do
        output = address(x)
        exclusively(offset -> (nothing, advance(generator -> call(generator, output, stream), rng, context, offset)), rng)
    end
    return x
end

"Fills an array whose elements are each `parts` values of the distribution."
function draw!(rng::RNG, x::AbstractArray, distribution::Distribution, parts::Int = 1)::AbstractArray
    return writing(x) do output
        # The library's last axis is the fastest.
        shape = Int64[reverse(size(output))..., parts]
        strides = Int64[(parts .* reverse(strides_of(output)))..., 1]
        GC.@preserve shape strides drawing(rng, output) do generator, address, stream
            block = Block(length(shape), pointer(shape), pointer(strides), C_NULL, C_NULL)
            @ccall libwhitecap.whitecap_random_fill_block(generator::Address, distribution::Ref{Distribution},
                                                          address::Address, block::Ref{Block}, stream::Address)::Cint
        end
    end
end
