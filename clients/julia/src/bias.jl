# Lets the one thread that uses an object change it with plain stores, as a biased lock does. An atomic read-modify-write
# takes longer than all the rest of a random draw. The first other thread to arrive pays instead, once: it ends the bias,
# has Linux put a memory barrier on every thread, and waits for the owner to leave.

const UNCLAIMED = 0
const SHARED = -1

mutable struct Bias
    @atomic owner::Int # A thread's number, UNCLAIMED or SHARED.
    @atomic inside::Bool

    Bias() = new(UNCLAIMED, false)
end

"Whether membarrier(2) did a command."
function membarrier(command::Int)::Bool
    Sys.islinux() && Sys.ARCH in (:x86_64, :aarch64) || return false
    return @ccall(syscall((Sys.ARCH == :x86_64 ? 324 : 283)::Clong; command::Clong, 0::Clong, 0::Clong)::Clong) == 0
end

const REGISTER_PRIVATE_EXPEDITED = 16
const PRIVATE_EXPEDITED = 8

"Keeps the compiler, but not the processor, from moving loads and stores across it."
@inline compiler_fence()::Nothing = Base.llvmcall("fence syncscope(\"singlethread\") seq_cst\nret void", Nothing, Tuple{})

"Runs `work`, which must not yield, if this thread is the owner. Otherwise, and if it gives false, the result is false."
@inline function as_owner(work::F, bias::Bias)::Bool where {F}
    me = Threads.threadid()
    (@atomic :monotonic bias.owner) == me || return false
    @atomic :monotonic bias.inside = true
    compiler_fence()
    done = (@atomic :monotonic bias.owner) == me && work()
    @atomic :release bias.inside = false
    return done
end

"Whether every thread must use atomic operations."
is_shared(bias::Bias)::Bool = (@atomic :acquire bias.owner) == SHARED

"Under the object's lock: makes this thread the owner if there is none, and all threads equal if the system cannot."
function claim!(bias::Bias)::Nothing
    (@atomic bias.owner) == UNCLAIMED || return nothing
    @atomic bias.owner = membarrier(REGISTER_PRIVATE_EXPEDITED) ? Threads.threadid() : SHARED
    return nothing
end

"Under the object's lock: ends another thread's bias."
function revoke!(bias::Bias)::Nothing
    (@atomic bias.owner) in (UNCLAIMED, SHARED, Threads.threadid()) && return nothing
    @atomic bias.owner = UNCLAIMED # Until the owner has left, no other thread may start either.
    membarrier(PRIVATE_EXPEDITED) || systemerror("membarrier")
    while @atomic :acquire bias.inside
        GC.safepoint()
    end
    @atomic bias.owner = SHARED
    return nothing
end
