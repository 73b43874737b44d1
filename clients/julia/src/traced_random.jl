# Random values inside a fused function. They are always those that the generator would give outside one.

"Whether a pipeline can draw these values itself. Its offset is part of its program, so the generator must be new in this call."
function draws_itself(pipeline::Pipeline, rng::RNG, T::Type, distribution::Distribution)::Bool
    return rng.engine === :philox && T in (Float32, Float64) && distribution in (standard(UNIFORM, T), standard(NORMAL, T)) &&
           (rng.offset == 0 || rng in pipeline.generators)
end

"A seed or a stream, which may change between calls. A scalar is exact only up to 2^53."
function add_key!(pipeline::Pipeline, key::UInt64)::Int32
    key <= maxintfloat() && return add_scalar!(pipeline, key)
    return add_input!(pipeline, copyto!(allocate(first(pipeline.inputs), Int64, ()), fill(key % Int64)))
end

function draw!(rng::RNG, x::Traced{T}, distribution::Distribution, parts::Int = 1)::Traced where {T}
    pipeline, dims = x.pipeline, size(x)
    draws_itself(pipeline, rng, T, distribution) || return writing(dense -> draw!(rng, dense, distribution, parts), x)
    push!(pipeline.generators, rng)
    seed, stream = add_key!(pipeline, rng.seed), add_key!(pipeline, rng.stream)
    drawn = exclusively(rng) do offset
        added = @add pipeline random(distribution.kind::Cint, dtype(T)::Cint, length(dims)::Cint, row_major(dims)::Ptr{Int64},
                                     seed::Int32, stream::Int32, offset::Int64)
        return added, offset + words(T) * length(x)
    end
    return assign!(x, Traced(pipeline, drawn))
end
