# The library's plans: how they are kept, and where their workspace comes from.

"A plan of the library's, and the bytes of workspace to take from a GPU package's pool."
struct Prepared
    handle::Handle
    workspace::Int
end

const MAX_PREPARED = 16

"Plans by a key that begins with their context. A serialised context is null, so stale handles are never found."
mutable struct Cache{K}
    const plans::Dict{K,Prepared}
    const limit::Int
    const lock::ReentrantLock
    @atomic latest::Union{Nothing,Base.RefValue{Pair{K,Prepared}}} # Found without the lock.

    Cache{K}(limit::Int = MAX_PREPARED) where {K} = new{K}(Dict(), limit, ReentrantLock(), nothing)
end

@inline function cached(make::F, cache::Cache, key::Tuple)::Prepared where {F}
    latest = @atomic :acquire cache.latest
    return latest !== nothing && latest[].first == key ? latest[].second : look_up(make, cache, key)
end

@noinline function look_up(make::F, cache::Cache{K}, key::Tuple)::Prepared where {F,K}
    plan = @lock cache.lock get!(cache.plans, key) do
        length(cache.plans) < cache.limit || pop!(cache.plans)
        make()
    end
    @atomic :release cache.latest = Ref(Pair{K,Prepared}(key, plan))
    return plan
end

function Base.empty!(cache::Cache)::Cache
    @lock cache.lock empty!(cache.plans)
    @atomic cache.latest = nothing
    return cache
end

"""
Queues work on the device of `x`: `call(workspace, bytes)` returns the library's status. The workspace comes from the
pool of the package that owns `x`, so that it follows that package's streams and limits. Null borrows the library's.
"""
@inline function submit(call::F, plan::Prepared, x::AbstractArray)::Nothing where {F}
    pooled = plan.workspace > 0 && haspool(owner(x))
    # A first try without `retrying`, whose exception handler is a good part of a short transform's time.
    if !pooled
        status = call(C_NULL, 0)
        status == OUT_OF_MEMORY || return check(status)
    end
    retrying(() -> reclaim(owner(x))) do
        pooled || return check(call(C_NULL, 0))
        workspace = allocate(owner(x), UInt8, (plan.workspace,))
        try
            GC.@preserve workspace check(call(address(workspace), plan.workspace))
        finally
            release!(workspace)
        end
    end
end
