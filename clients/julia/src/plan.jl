# The one type of plan behind every transform, and how it meets arrays of any strides.

@enum Kind::Cint C2C R2C C2R R2R

"""
The cosine and sine transforms `DCT1` to `DCT4` and `DST1` to `DST4`: FFTW's `REDFT00`, `REDFT10`, `REDFT01` and
`REDFT11`, and its `RODFT` kinds in the same order.
"""
@enum Symmetry::Cint DCT1 DCT2 DCT3 DCT4 DST1 DST2 DST3 DST4

"By context, strides and placement. A complex transform shares them with its inverse."
const Layouts{N} = Cache{Tuple{Context,Dims{N},Dims{N},Bool}}

"A plan that takes a scale into its last pass. `plain` gives the `Plan` that it is made from."
abstract type AbstractPlan{T} <: AbstractFFTs.Plan{T} end

const Adjoined = AdjointPlan{<:Any,<:AbstractPlan}
const AnyPlan = Union{AbstractPlan,Adjoined}
const Scaled = ScaledPlan{<:Any,<:AnyPlan}

"""
An unscaled transform from elements of type `T` to elements of type `S`. It applies to any array of its size, whatever
the strides and the device, and tasks may share it.
"""
mutable struct Plan{T,S,N,R} <: AbstractPlan{T}
    const kind::Kind
    const shape::Dims{N} # For a real transform, the real array's.
    const region::R
    const symmetries::Vector{Symmetry}
    const backward::Bool
    const inplace::Bool
    const layouts::Layouts{N}
    pinv::ScaledPlan

    function Plan{T,S}(kind::Kind, shape::Dims{N}, region::R; symmetries::Vector{Symmetry} = Symmetry[],
                       backward::Bool = false, inplace::Bool = false,
                       layouts::Layouts{N} = Layouts{N}()) where {T,S,N,R}
        return new{T,S,N,R}(kind, shape, region, symmetries, backward, inplace, layouts)
    end
end

"A copy of a region, which must name dimensions of an array with `N` of them once each."
function checked_region(region::R, N::Int)::R where {R}
    all(dim -> dim isa Integer && 1 <= dim <= N, region) && allunique(region) && return deepcopy(region)
    throw(ArgumentError("the region $region does not name distinct dimensions of an array that has $N"))
end

halved(p::Plan)::Dims = Base.setindex(p.shape, p.shape[first(p.region)] ÷ 2 + 1, first(p.region))
Base.size(p::Plan)::Dims = p.kind == C2R ? halved(p) : p.shape
plain(p::Plan)::Plan = p
plain(p::Adjoined)::Plan = plain(p.p)

"The element type and the size of what a plan takes, and of what it gives."
source(p::AbstractPlan{T}) where {T} = (T, size(p))
source(p::Adjoined) = outcome(p.p)
outcome(p::Plan{T,S}) where {T,S} = (S, p.kind == R2C ? halved(p) : p.shape)
outcome(p::AbstractPlan) = outcome(plain(p))
outcome(p::Adjoined) = source(p.p)

function Base.show(io::IO, p::Plan)::Nothing
    name = p.kind == R2R ? join(p.symmetries, "×") : ("fft", "rfft", "brfft")[Int(p.kind)+1]
    print(io, "Whitecap plan for ", p.kind == C2C && p.backward ? "bfft" : name, p.inplace ? " in place" : "", " of ",
          Base.dims2string(size(p)), " ", eltype(p), " along ", p.region)
end

function create(p::Plan{T}, context::Context, input::Dims, output::Dims, inplace::Bool)::Prepared where {T}
    # The parts of complex numbers are a batch of two for a cosine transform.
    parts = p.kind == R2R && T <: Complex ? 2 : 1
    axis(dim::Integer)::Axis = Axis(p.shape[dim], parts * input[dim], parts * output[dim])
    batch = Axis[Axis(parts, 1, 1); [axis(dim) for dim in eachindex(p.shape) if dim ∉ p.region]]
    # The library halves its last axis, and AbstractFFTs its first.
    axes = isempty(p.region) ? [Axis(1, 0, 0)] : reverse!(Axis[axis(dim) for dim in Tuple(p.region)])
    symmetries = reverse(Cint.(p.symmetries))
    pointer = GC.@preserve axes batch symmetries result_of() do result
        problem = Problem(Cint(p.kind), type_code(T), length(axes), Base.pointer(axes), length(batch),
                          Base.pointer(batch), Base.pointer(symmetries), 0)
        @ccall libwhitecap.whitecap_plan_create(context::Address, problem::Ref{Problem}, result::Ref{Address})::Cint
    end
    handle = Handle(plan -> @ccall(libwhitecap.whitecap_plan_destroy(plan::Address)::Cint), pointer)
    context == cpu() && return Prepared(handle, 0) # No pool is asked for it, and asking would plan a second time.
    return Prepared(handle, result_of(Csize_t) do bytes
        @ccall libwhitecap.whitecap_plan_workspace(handle::Address, inplace::Cint, bytes::Ref{Csize_t})::Cint
    end)
end

prepared(p::Plan, layout...)::Prepared = cached(() -> create(p, layout...), p.layouts, layout)

"The strides with which `p * x` reads and writes."
function layout(p::AnyPlan, x::AbstractArray)::Tuple{Dims,Dims}
    input = eltype(x) === source(p)[1] && isstrided(x) ? strides_of(x) : dense_strides(size(x))
    return input, plain(p).inplace ? input : dense_strides(outcome(p)[2])
end

handle_for(p::Plan, x::AbstractArray)::Handle = prepared(p, queue(x).context, layout(p, x)..., p.inplace).handle

"Compiles `p * x` now, so that its first use does not."
function prepare(p::Plan, x::AbstractArray)::Nothing
    x isa Traced || retrying(() -> reclaim(owner(x))) do
        check(@ccall libwhitecap.whitecap_plan_prepare(handle_for(p, x)::Address, p.inplace::Cint)::Cint)
    end
    return nothing
end

"""
    describe(p, x)

The passes of `p * x` and their workspace, as text.
"""
function describe(p::Plan, x::AbstractArray)::String
    require_size("input", x, size(p))
    return text_of(text -> @ccall libwhitecap.whitecap_plan_describe(
        handle_for(p, x)::Address, p.inplace::Cint, text::Ref{Ptr{UInt8}})::Cint)
end
describe(p::ScaledPlan, x::AbstractArray)::String = describe(p.p, x)

require_size(name::String, x::AbstractArray, dims::Dims)::Nothing = size(x) == dims ? nothing : refuse_size(name, x, dims)

@noinline function refuse_size(name::String, x::AbstractArray, dims::Dims)::Nothing
    throw(DimensionMismatch("the $name has size $(size(x)), but the plan's has $dims"))
end

"Queues `y = scale * (p * x)`."
function execute!(y::AbstractArray, p::AnyPlan, x::AbstractArray, scale::Number)::AbstractArray
    # A complex transform's adjoint is its other direction, which shares its kernels.
    p isa Adjoined && p.p isa Plan{<:Complex,<:Complex} && p.p.kind == C2C && return execute!(y, inv(p.p).p, x, scale)
    (T, input_size), (S, output_size) = source(p), outcome(p)
    require_size("input", x, input_size)
    require_size("output", y, output_size)
    eltype(y) === S || throw(ArgumentError("the output has elements of type $(eltype(y)), but the plan's are $S"))
    shared = common_queue(x, y)
    input = strided(T, x)
    # A plain plan's scale is real, finite and not zero, also once it is rounded.
    direct = p isa Plan && scale isa Real && floatmin(Float32) <= abs(scale) <= floatmax(Float32)
    return writing(output -> (direct ? execute_plain! : execute_pipeline!)(output, p, input, scale, shared), y)
end

function execute_plain!(y::AbstractArray, p::Plan, x::AbstractArray, scale::Real, (; context, stream)::Queue)::Nothing
    GC.@preserve x y begin
        input, output = address(x), address(y)
        plan = prepared(p, context, strides_of(x), strides_of(y), input == output)
        submit(plan, x) do workspace, workspace_bytes
            execution = Execution(; input, output, direction = p.backward, scale, stream, workspace, workspace_bytes)
            @ccall libwhitecap.whitecap_execute_with(plan.handle::Address, execution::Ref{Execution})::Cint
        end
    end
end

"`scale * (p * x)`"
function apply(p::AnyPlan, x::AbstractArray, scale::Number)::AbstractArray
    return execute!(plain(p).inplace ? x : allocate(x, outcome(p)...), p, x, scale)
end

Base.:*(p::AbstractPlan, x::AbstractArray)::AbstractArray = apply(p, x, 1)
Base.:*(p::Scaled, x::AbstractArray)::AbstractArray = apply(p.p, x, p.scale)
LinearAlgebra.mul!(y::AbstractArray, p::AbstractPlan, x::AbstractArray)::AbstractArray = execute!(y, p, x, 1)
LinearAlgebra.mul!(y::AbstractArray, p::ScaledPlan{<:Any,<:AbstractPlan}, x::AbstractArray)::AbstractArray =
    execute!(y, p.p, x, p.scale)

struct PipelineAdjoint <: AbstractFFTs.AdjointStyle end

AbstractFFTs.AdjointStyle(::AbstractPlan) = PipelineAdjoint()
AbstractFFTs.adjoint_mul(p::AbstractPlan, x::AbstractArray, ::PipelineAdjoint)::AbstractArray = apply(p', x, 1)

# AbstractFFTs 1.5 asks for this. Later versions take the size from the inverse.
if isdefined(AbstractFFTs, :output_size)
    AbstractFFTs.output_size(p::AbstractPlan, ::PipelineAdjoint)::Dims = outcome(p)[2]
end

inverse(symmetry::Symmetry)::Symmetry = (DCT1, DCT3, DCT2, DCT4, DST1, DST3, DST2, DST4)[Int(symmetry)+1]

"The plan that undoes `p` but for the factor `period(p)`."
function unscaled_inverse(p::Plan{T,S,N})::Plan{S,T,N} where {T,S,N}
    kind = p.kind == R2C ? C2R : p.kind == C2R ? R2C : p.kind
    return Plan{S,T}(kind, p.shape, p.region; symmetries = inverse.(p.symmetries), backward = !p.backward, p.inplace,
                     layouts = kind == C2C ? p.layouts : Layouts{N}())
end

"The number of points in one period of the signal, with any mirror images."
function period(p::Plan)::Float64
    lengths = Float64[p.shape[dim] for dim in Tuple(p.region)]
    p.kind == R2R || return prod(lengths)
    return prod(2 .* (lengths .- (p.symmetries .== DCT1) .+ (p.symmetries .== DST1)))
end

# The scale is a Float64 for every plan, since 1 / n is lost in Float16.
normalized(p::Plan)::ScaledPlan = ScaledPlan(p, 1 / period(p))

AbstractFFTs.plan_inv(p::Plan)::ScaledPlan = normalized(unscaled_inverse(p))
