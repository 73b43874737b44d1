# What Whitecap needs to know of an array. A new kind of dense array defines `isdense`, `address` and `queue`.

"Where work on an array runs."
struct Queue
    context::Context
    stream::Address
end

"The array beneath any views and wrappers."
owner(x::AbstractArray)::AbstractArray = parent(x) === x ? x : owner(parent(x))

"Whether an array owns column-major memory that `address` can find."
isdense(::AbstractArray)::Bool = false
isdense(::Array)::Bool = true

queue(x::AbstractArray)::Queue = parent(x) === x ? Queue(cpu(), C_NULL) : queue(parent(x))

"Runs `work` with the array's device as the task's, for packages that keep one."
on_device(work::F, ::AbstractArray) where {F} = work()

"Whether the array's package has a stream-ordered pool. Such a package also defines `release!`."
haspool(::AbstractArray)::Bool = false

"Returns an array's memory to its pool now, for use after the work that is queued."
function release! end

"Asks the package that owns an array to give its idle memory back to the device."
reclaim(::AbstractArray)::Nothing = nothing

"""
    device(x)

The device on which Whitecap works for an array: `"cpu"`, `"cuda:N"` or `"hip:N"`.
"""
device(x::AbstractArray)::String = device(queue(x).context)

const Contiguous = Union{Base.ReshapedArray,Base.ReinterpretArray}
const Permuted = Union{PermutedDimsArray,Transpose{<:Number},Adjoint{<:Real}}

isstrided(x::AbstractArray)::Bool = isdense(x)
isstrided(x::Permuted)::Bool = isstrided(parent(x))
isstrided(x::Contiguous)::Bool = iscontiguous(parent(x))
isstrided(x::SubArray)::Bool =
    isstrided(parent(x)) && all(index -> index isa Union{Integer,AbstractRange{<:Integer}}, parentindices(x))

iscontiguous(x::AbstractArray)::Bool = isstrided(x) && strides_of(x) == dense_strides(size(x))

dense_strides(dims::Dims)::Dims = Base.front(cumprod((1, dims...)))

"A strided array's strides, in elements."
strides_of(x::AbstractArray)::Dims = dense_strides(size(x))
strides_of(x::Union{Transpose,Adjoint})::Dims = reverse((strides_of(parent(x))..., 1)[1:2])
function strides_of(x::PermutedDimsArray{T,N,permutation})::Dims where {T,N,permutation}
    return map(dim -> strides_of(parent(x))[dim], permutation)
end
function strides_of(x::SubArray)::Dims
    kept = map(parentindices(x), strides_of(parent(x))) do index, stride
        index isa Integer ? () : (step(index) * stride,)
    end
    return reduce((a, b) -> (a..., b...), kept; init = ())
end

"A strided array's first element. The array must be preserved for as long as this is used."
address(x::Array)::Address = pointer(x)
address(x::Union{Contiguous,Permuted})::Address = address(parent(x))
function address(x::SubArray)::Address
    offsets = map((index, stride) -> (first(index) - 1) * stride, parentindices(x), strides_of(parent(x)))
    return address(parent(x)) + sizeof(eltype(x)) * sum(offsets; init = 0)
end

"A new dense array beside `x`, and of its kind."
function allocate(x::AbstractArray, ::Type{T}, dims::Dims)::AbstractArray{T} where {T}
    return isdense(owner(x)) ? on_device(() -> similar(owner(x), T, dims), owner(x)) : Array{T}(undef, dims)
end

"`x` itself if it is strided and has elements of type `T`, else such a copy."
function strided(::Type{T}, x::AbstractArray)::AbstractArray{T} where {T}
    Base.require_one_based_indexing(x)
    eltype(x) === T && isstrided(x) && return x
    return convert!(allocate(x, T, size(x)), x)
end

convert!(y::AbstractArray, x::AbstractArray)::AbstractArray = on_device(() -> y .= x, owner(y))

"Has `write!` fill `y`, through a dense array if `y` is not one that it `takes`."
function writing(write!::F, y::AbstractArray, takes::G = isstrided)::AbstractArray where {F,G}
    if takes(y)
        write!(y)
    else
        dense = allocate(y, eltype(y), size(y))
        write!(dense)
        on_device(() -> copyto!(y, dense), owner(y))
    end
    return y
end

"The queue that two arrays share."
function common_queue(x::AbstractArray, y::AbstractArray)::Queue
    shared = queue(x)
    shared == queue(y) || refuse_pair(x, y)
    return shared
end

@noinline function refuse_pair(x::AbstractArray, y::AbstractArray)::Nothing
    throw(ArgumentError("a $(nameof(typeof(owner(x)))) on $(device(x)) and a $(nameof(typeof(owner(y)))) on " *
                        "$(device(y)) are not on one device and stream"))
end

"Runs `work`, and again after freeing memory if the device is full. The collector cannot see that it is."
function retrying(work::F, free!::G) where {F,G}
    try
        return work()
    catch error
        error isa WhitecapError && error.status == :out_of_memory || rethrow()
    end
    GC.gc()
    free!()
    return work()
end
