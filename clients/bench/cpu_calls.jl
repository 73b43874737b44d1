# Times the smallest calls from Julia on the CPU, and counts their allocations.
using LinearAlgebra, Printf, Random, Whitecap

const CALLS = 4096 # Enough for the generator to refill its buffer.

function draws(rng::AbstractRNG)::Float64
    total = 0.0
    for _ in 1:CALLS
        total += rand(rng)
    end
    return total
end

function transforms(y::Vector, plan::Any, x::Vector)::Nothing
    for _ in 1:CALLS
        mul!(y, plan, x)
    end
    return nothing
end

"Prints the nanoseconds of one call in the best of many runs, and the bytes that it allocates."
function report(name::String, run::F, arguments::Vararg{Any,N})::Nothing where {F,N}
    seconds = minimum(_ -> @elapsed(run(arguments...)), 1:300)
    @printf("%-32s %8.1f ns %6.1f bytes\n", name, 1e9 * seconds / CALLS, @allocated(run(arguments...)) / CALLS)
    return nothing
end

report("rand(Xoshiro)", draws, Xoshiro(1))
report("rand(Whitecap.RNG)", draws, Whitecap.RNG(1))
for T in (ComplexF32, ComplexF64)
    x = rand(T, 64)
    report("mul! of 64 $T", transforms, similar(x), Whitecap.plan_fft(x), x)
end
