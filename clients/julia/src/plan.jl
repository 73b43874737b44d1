# The one type of plan behind every transform, and how it meets arrays of any strides.

@enum Kind::Cint C2C R2C C2R R2R

"""
The cosine and sine transforms `DCT1` to `DCT4` and `DST1` to `DST4`: FFTW's `REDFT00`, `REDFT10`, `REDFT01` and
`REDFT11`, and its `RODFT` kinds in the same order.
"""
@enum Symmetry::Cint DCT1 DCT2 DCT3 DCT4 DST1 DST2 DST3 DST4

@enum Norm::Cint BACKWARD ORTHO FORWARD

struct ArrayProblem
    transform::Transform
    precision::Cint
    dtype::Cint
    rank::Cint
    shape::Ptr{Int64}
    input_strides::Ptr{Int64}
    output_strides::Ptr{Int64}
    flags::Cuint
end

"By context, the input's type, strides, placement, and whether they are for the adjoint."
const Layouts{N} = Cache{Tuple{Context,Cint,Dims{N},Dims{N},Bool,Bool}}

"""
An unscaled or orthonormal transform from elements of type `T` to elements of type `S`. It applies to any array of its
size, whatever the strides and the device, and tasks may share it.
"""
mutable struct Plan{T,S,N,R} <: AbstractFFTs.Plan{T}
    const kind::Kind
    const shape::Dims{N} # For a real transform, the real array's.
    const region::R
    const symmetries::Vector{Symmetry}
    const backward::Bool
    const orthonormal::Bool
    const inplace::Bool
    const layouts::Layouts{N}
    pinv::ScaledPlan

    function Plan{T,S}(kind::Kind, shape::Dims{N}, region::R; symmetries::Vector{Symmetry} = Symmetry[],
                       backward::Bool = false, orthonormal::Bool = false, inplace::Bool = false) where {T,S,N,R}
        return new{T,S,N,R}(kind, shape, region, symmetries, backward, orthonormal, inplace, Layouts{N}())
    end
end

const Adjoined = AdjointPlan{<:Any,<:Plan}
const AnyPlan = Union{Plan,Adjoined}
const Scaled = ScaledPlan{<:Any,<:AnyPlan}

# AbstractFFTs leaves a complex scale unconjugated.
Base.adjoint(p::Scaled)::ScaledPlan = ScaledPlan(adjoint(p.p), conj(p.scale))

"A copy of a region, which must name dimensions of an array with `N` of them once each."
function checked_region(region::R, N::Int)::R where {R}
    all(dim -> dim isa Integer && 1 <= dim <= N, region) && allunique(region) && return deepcopy(region)
    throw(ArgumentError("the region $region does not name distinct dimensions of an array that has $N"))
end

halved(p::Plan)::Dims = Base.setindex(p.shape, p.shape[first(p.region)] ÷ 2 + 1, first(p.region))
Base.size(p::Plan)::Dims = p.kind == C2R ? halved(p) : p.shape
plain(p::Plan)::Plan = p
plain(p::Adjoined)::Plan = p.p

"The element type and the size of what a plan takes, and of what it gives."
source(p::Plan{T}) where {T} = (T, size(p))
source(p::Adjoined) = outcome(p.p)
outcome(p::Plan{T,S}) where {T,S} = (S, p.kind == R2C ? halved(p) : p.shape)
outcome(p::Adjoined) = source(p.p)

function Base.show(io::IO, p::Plan)::Nothing
    name = p.kind == R2R ? join(p.symmetries, "×") : ("fft", "rfft", "brfft")[Int(p.kind)+1]
    print(io, "Whitecap plan for ", p.kind == C2C && p.backward ? "bfft" : name, p.inplace ? " in place" : "", " of ",
          Base.dims2string(size(p)), " ", eltype(p), " along ", p.region, p.orthonormal ? ", orthonormal" : "")
end

"Calls `call` with the library's form of a plan's transform."
function with_transform(call::F, p::Plan) where {F}
    # The library halves its last axis, and AbstractFFTs its first.
    region = reverse!(Int[p.region...])
    axes, lengths, symmetries = Cint.(-region), Int64[p.shape[dim] for dim in region], reverse!(Cint.(p.symmetries))
    inverse = p.backward && p.kind != R2R
    norm = p.orthonormal ? ORTHO : inverse ? FORWARD : BACKWARD # The other two leave this direction unscaled.
    return GC.@preserve axes lengths symmetries call(Transform(
        Cint(p.kind), inverse, Cint(norm), length(axes), pointer(axes), pointer(lengths), pointer(symmetries),
        p.orthonormal))
end

plan_handle(call::Function)::Handle =
    Handle(plan -> @ccall(libwhitecap.whitecap_plan_destroy(plan::Address)::Cint), result_of(call))

function create(p::Plan{T}, context::Context, type::Cint, input::Dims, output::Dims)::Handle where {T}
    lists = map(row_major, (size(p), input, output))
    return GC.@preserve lists with_transform(p) do transform
        problem = ArrayProblem(transform, type_code(T), type, length(input), map(pointer, lists)..., 0)
        plan_handle(result -> @ccall libwhitecap.whitecap_plan_transform(
            context::Address, problem::Ref{ArrayProblem}, C_NULL::Address, result::Ref{Address})::Cint)
    end
end

function create(p::Adjoined, context::Context, ::Cint, input::Dims, output::Dims)::Handle
    forward = create(p.p, context, dtype(eltype(p.p)), output, input)
    return plan_handle(result -> @ccall libwhitecap.whitecap_plan_adjoint(forward::Address, result::Ref{Address})::Cint)
end

function create(p::AnyPlan, context::Context, type::Cint, input::Dims, output::Dims, inplace::Bool)::Prepared
    handle = create(p, context, type, input, output)
    context == cpu() && return Prepared(handle, 0) # No pool is asked for it, and asking would plan a second time.
    return Prepared(handle, result_of(Facts) do facts
        @ccall libwhitecap.whitecap_plan_facts(handle::Address, inplace::Cint, facts::Ref{Facts})::Cint
    end.workspace_bytes)
end

"The library remembers only its plain transforms. This spares one-off calls of the others, such as `dct(x)`, the planning."
const RECENT = Cache{Tuple}()

function prepared(p::AnyPlan, context::Context, type::Cint, rest...)::Prepared
    (; kind, shape, region, symmetries, backward, orthonormal, layouts) = plain(p)
    layout = (context, type, rest...)
    return cached(layouts, (layout..., p isa Adjoined)) do
        p isa Adjoined || orthonormal || type != dtype(eltype(p)) || return create(p, layout...)
        key = (layout..., typeof(p), kind, shape, Tuple(region), Tuple(symmetries), backward, orthonormal)
        return cached(() -> create(p, layout...), RECENT, key)
    end
end

"Whether the library reads `x` as it is. A complex Fourier transform takes real numbers of its precision too."
function reads(p::AnyPlan, x::AbstractArray)::Bool
    T = source(p)[1]
    return isstrided(x) && (eltype(x) === T || eltype(x) === real(T) && p isa Plan && p.kind == C2C && !p.inplace)
end

"The type that `p * x` reads, and the strides with which it reads and writes."
function layout(p::AnyPlan, x::AbstractArray)::Tuple{Cint,Dims,Dims}
    T, input = reads(p, x) ? (eltype(x), strides_of(x)) : (source(p)[1], dense_strides(size(x)))
    return dtype(T), input, plain(p).inplace ? input : dense_strides(outcome(p)[2])
end

handle_for(p::AnyPlan, x::AbstractArray)::Handle = prepared(p, queue(x).context, layout(p, x)..., plain(p).inplace).handle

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
function describe(p::AnyPlan, x::AbstractArray)::String
    require_size("input", x, source(p)[2])
    return text_of(text -> @ccall libwhitecap.whitecap_plan_describe(
        handle_for(p, x)::Address, plain(p).inplace::Cint, text::Ref{Ptr{UInt8}})::Cint)
end
describe(p::ScaledPlan, x::AbstractArray)::String = describe(p.p, x)

require_size(name::String, x::AbstractArray, dims::Dims)::Nothing = size(x) == dims ? nothing : refuse_size(name, x, dims)

@noinline function refuse_size(name::String, x::AbstractArray, dims::Dims)::Nothing
    throw(DimensionMismatch("the $name has size $(size(x)), but the plan's has $dims"))
end

"Queues `y = scale * (p * x)`."
function execute!(y::AbstractArray, p::AnyPlan, x::AbstractArray, scale::Number)::AbstractArray
    (T, input_size), (S, output_size) = source(p), outcome(p)
    require_size("input", x, input_size)
    require_size("output", y, output_size)
    eltype(y) === S || throw(ArgumentError("the output has elements of type $(eltype(y)), but the plan's are $S"))
    shared = common_queue(x, y)
    input = eltype(x) !== T && reads(p, x) && !Base.mightalias(owner(x), owner(y)) ? x : strided(T, x)
    scale isa Real || S <: Complex || throw(ArgumentError("a real output cannot have the scale $scale"))
    # The library's scale is real, finite and not zero, also once it is rounded. What is left takes another pass.
    factor = copysign(clamp(Float64(abs(scale)), floatmin(Float32), floatmax(Float32)), real(scale))
    return writing(y) do output
        launch!(output, p, input, factor, shared)
        factor == scale || scaled!(output, scale / factor)
    end
end

const scaled! = fuse((y, scale) -> y .*= scale)

function launch!(y::AbstractArray, p::AnyPlan, x::AbstractArray, scale::Real, (; context, stream)::Queue)::Nothing
    GC.@preserve x y begin
        input, output = address(x), address(y)
        plan = prepared(p, context, dtype(eltype(x)), strides_of(x), strides_of(y), input == output)
        submit(plan, x) do workspace, workspace_bytes
            execution = Execution(; input, output, scale, stream, workspace, workspace_bytes)
            @ccall libwhitecap.whitecap_execute_with(plan.handle::Address, execution::Ref{Execution})::Cint
        end
    end
end

"`scale * (p * x)`"
function apply(p::AnyPlan, x::AbstractArray, scale::Number)::AbstractArray
    return execute!(plain(p).inplace ? x : allocate(x, outcome(p)...), p, x, scale)
end

Base.:*(p::Plan, x::AbstractArray)::AbstractArray = apply(p, x, 1)
Base.:*(p::Scaled, x::AbstractArray)::AbstractArray = apply(p.p, x, p.scale)
LinearAlgebra.mul!(y::AbstractArray, p::Plan, x::AbstractArray)::AbstractArray = execute!(y, p, x, 1)
LinearAlgebra.mul!(y::AbstractArray, p::ScaledPlan{<:Any,<:Plan}, x::AbstractArray)::AbstractArray =
    execute!(y, p.p, x, p.scale)

struct LibraryAdjoint <: AbstractFFTs.AdjointStyle end

AbstractFFTs.AdjointStyle(::Plan) = LibraryAdjoint()
AbstractFFTs.adjoint_mul(p::Plan, x::AbstractArray, ::LibraryAdjoint)::AbstractArray = apply(p', x, 1)

# AbstractFFTs 1.5 asks for this. Later versions take the size from the inverse.
if isdefined(AbstractFFTs, :output_size)
    AbstractFFTs.output_size(p::Plan, ::LibraryAdjoint)::Dims = outcome(p)[2]
end

inverse(symmetry::Symmetry)::Symmetry = (DCT1, DCT3, DCT2, DCT4, DST1, DST3, DST2, DST4)[Int(symmetry)+1]

"The plan that undoes `p` but for the factor `period(p)`."
function unscaled_inverse(p::Plan{T,S,N})::Plan{S,T,N} where {T,S,N}
    kind = p.kind == R2C ? C2R : p.kind == C2R ? R2C : p.kind
    return Plan{S,T}(kind, p.shape, p.region; symmetries = inverse.(p.symmetries), backward = !p.backward, p.orthonormal,
                     p.inplace)
end

"The number of points in one period of the signal, with any mirror images."
function period(p::Plan)::Float64
    p.orthonormal && return 1
    lengths = Float64[p.shape[dim] for dim in Tuple(p.region)]
    p.kind == R2R || return prod(lengths)
    return prod(2 .* (lengths .- (p.symmetries .== DCT1) .+ (p.symmetries .== DST1)))
end

# The scale is a Float64 for every plan, since 1 / n is lost in Float16.
normalized(p::Plan)::ScaledPlan = ScaledPlan(p, 1 / period(p))

AbstractFFTs.plan_inv(p::Plan)::ScaledPlan = normalized(unscaled_inverse(p))
