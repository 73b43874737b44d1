# Single random values, from batches that the library fills ahead. A value depends only on its offset, so a batch that
# starts where the generator stands holds the values that fills of one element would give.
#
# Taking a value needs no lock. A reader looks the value up, and keeps it only if it can then move the generator on from
# the offset that it began with. Whoever refills a batch also takes a value, so a reader that overlaps with it fails.

const BATCH_BYTES = 16384

"The 32-bit words that a value takes."
words(::Type{T}) where {T} = UInt64(cld(sizeof(T), 4))
words(::Type{Complex{T}}) where {T} = 2 * words(T)

# Each law and type has a batch for each remainder of the offset, so draws of mixed sizes do not evict each other.
const SINGLES = [[(UNIFORM, T) for T in (Float16, Float32, Float64)]; [(NORMAL, T) for T in (Float16, Float32, Float64)]
                 [(COMPLEX_NORMAL, T) for T in (ComplexF16, ComplexF32, ComplexF64)]
                 [(EXPONENTIAL, T) for T in (Float16, Float32, Float64)]; (BERNOULLI, Bool)
                 [(law, T) for law in (BITS, INTEGERS) for T in Base.uniontypes(Integers)]]
let next = 1
    for (law, T) in SINGLES
        @eval first_batch(::Val{$law}, ::Type{$T})::Int = $next
        next += Int(words(T))
    end
    @eval const BATCHES = $(next - 1)
end

"Whether the generator was still at `offset`, and is now at `next`."
@inline function move_on!(rng::RNG, offset::UInt64, next::UInt64)::Bool
    is_shared(rng.bias) && return (@atomicreplace rng.position offset => next).success
    return as_owner(rng.bias) do
        (@atomic :monotonic rng.position) == offset || return false
        @atomic :monotonic rng.position = next
        return true
    end
end

"The next value of a standard law, or for `INTEGERS` one from `bounds`."
@inline function single(rng::RNG, law::Val, ::Type{T}, bounds::NTuple{2,Int64} = (0, 0))::T where {T}
    offset = @atomic :acquire rng.position
    batch = @inbounds rng.batches[first_batch(law, T)+offset%words(T)]
    if batch.first <= offset < batch.stop && (law !== Val(INTEGERS) || batch.bounds == bounds)
        index = (offset - batch.first) ÷ words(T) % (BATCH_BYTES ÷ sizeof(T)) # In range, even if a refill overlaps.
        value = GC.@preserve batch unsafe_load(Ptr{T}(pointer(batch.bytes)), index + 1)
        move_on!(rng, offset, offset + words(T)) && return value
    end
    return refill!(rng, law, T, bounds)
end

"Batches start short and double while they are used up, so that a few draws, or ranges that change, waste little."
@noinline function refill!(rng::RNG, ::Val{law}, ::Type{T}, bounds::NTuple{2,Int64})::T where {law,T}
    return exclusively(rng) do offset
        claim!(rng.bias)
        slot = first_batch(Val(law), T) + offset % words(T)
        isempty(rng.batches[slot].bytes) && (rng.batches[slot] = Batch(Vector{UInt8}(undef, BATCH_BYTES)))
        batch = rng.batches[slot]
        values = Ptr{T}(pointer(batch.bytes))
        span = batch.bounds == bounds ? batch.stop - batch.first : UInt64(0)
        if !(offset >= batch.first && offset - batch.first < span)
            wanted = offset - batch.stop <= span + 64 ? 2 * span ÷ words(T) : UInt64(0)
            count = Int64(max(1, min(wanted, BATCH_BYTES ÷ sizeof(T), (typemax(UInt64) - offset) ÷ words(T))))
            distribution = standard(law, T, bounds...)
            stop = GC.@preserve batch advance(rng, cpu(), offset) do generator
                @ccall libwhitecap.whitecap_random_fill(generator::Address, distribution::Ref{Distribution},
                                                        values::Address, count::Int64, C_NULL::Address)::Cint
            end
            batch.first, batch.stop, batch.bounds = offset, stop, bounds
        end
        value = GC.@preserve batch unsafe_load(values, (offset - batch.first) ÷ words(T) + 1)
        return value, offset + words(T)
    end
end

# Random builds its other types from these.
Random.rng_native_52(::RNG)::Type = UInt64
Random.rand(rng::RNG, ::Random.SamplerType{Bool})::Bool = single(rng, Val(BERNOULLI), Bool)
Random.rand(rng::RNG, ::Random.SamplerType{T}) where {T<:Integers} = single(rng, Val(BITS), T)
Random.rand(rng::RNG, ::Random.SamplerType{T}) where {T<:Union{Int128,UInt128}} =
    (rand(rng, UInt64) % T) << 64 | rand(rng, UInt64)
Random.rand(rng::RNG, range::UnitRange{T}) where {T<:Integers} = single(rng, Val(INTEGERS), T, bounds_of(T, range))
for T in (Float16, Float32, Float64)
    @eval begin
        Random.rand(rng::RNG, ::Random.SamplerTrivial{Random.CloseOpen01{$T}})::$T = single(rng, Val(UNIFORM), $T)
        Random.randn(rng::RNG, ::Type{$T})::$T = single(rng, Val(NORMAL), $T)
        Random.randn(rng::RNG, ::Type{Complex{$T}})::Complex{$T} = single(rng, Val(COMPLEX_NORMAL), Complex{$T})
        Random.randexp(rng::RNG, ::Type{$T})::$T = single(rng, Val(EXPONENTIAL), $T)
    end
end
Random.randn(rng::RNG)::Float64 = randn(rng, Float64)
Random.randexp(rng::RNG)::Float64 = Random.randexp(rng, Float64)
