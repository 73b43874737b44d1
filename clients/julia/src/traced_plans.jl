# Plans as parts of pipelines. That serves fused functions, and also whatever a plain plan of the library's cannot do:
# adjoints, the orthonormal DCT, and scales that are zero or complex.

@enum Norm::Cint BACKWARD ORTHO FORWARD

function add_transform(p::Plan, x::Traced, orthonormal::Bool)::Traced
    isempty(p.region) && return complex.(x)
    # The library halves its last axis, and AbstractFFTs its first.
    region = reverse(Tuple(p.region))
    axes, lengths = Cint[-dim for dim in region], Int64[p.shape[dim] for dim in region]
    symmetries = reverse(Cint.(p.symmetries))
    inverse = p.backward && p.kind != R2R
    norm = orthonormal ? ORTHO : inverse ? FORWARD : BACKWARD # The other two leave this direction unscaled.
    GC.@preserve axes lengths symmetries begin
        transform = Transform(Cint(p.kind), inverse, Cint(norm), length(axes), pointer(axes), pointer(lengths),
                              pointer(symmetries), orthonormal)
        return @derive x transform(transform::Ref{Transform})
    end
end

transformed(p::Plan, x::Traced)::Traced = add_transform(p, x, false)
transformed(p::CosinePlan, x::Traced)::Traced = add_transform(p.plain, x, true)

"A linear function's reverse derivative is its adjoint, wherever it is taken."
function transformed(p::Adjoined, y::Traced)::Traced
    forward = Pipeline()
    T, dims = source(p.p)
    add_output!(forward, transformed(p.p, Traced(forward, add_input!(forward, T, dims))).value)
    backward = reverse_derivative(forward, [true], AbstractArray[])
    pipeline = y.pipeline
    anywhere = T(TracedNumber(pipeline, value_in(pipeline, 0.0))).value
    point = @add pipeline broadcast(anywhere::Int32, length(dims)::Cint, row_major(dims)::Ptr{Int64})
    operands = Int32[point, strided(source(p)[1], y).value]
    return Traced(pipeline, @add pipeline call(backward::Address, 2::Cint, operands::Ptr{Int32}))
end

function apply(p::AnyPlan, x::Traced, scale::Number)::Traced
    require_size("input", x, source(p)[2])
    plain(p).inplace && refuse_writing()
    return scale === 1 ? transformed(p, x) : scale .* transformed(p, x)
end

"Shared by all plans, so that a one-off call such as `dct(x)` is not planned each time."
const PIPELINES = Cache{Tuple}(64)

"The library's plan for `scale * (p * x)` as a pipeline."
function pipeline_plan(p::AnyPlan, context::Context, input::Dims, output::Dims, scale::Number)::Prepared
    (; kind, shape, region, symmetries, backward) = plain(p)
    key = (context, input, output, typeof(p), kind, shape, Tuple(region), Tuple(symmetries), backward, scale isa Real)
    return cached(PIPELINES, key) do
        pipeline = Pipeline()
        x = Traced(pipeline, add_input!(pipeline, source(p)...))
        factor = TracedNumber(pipeline, add_scalar!(pipeline, scale isa Real ? 1.0 : 1.0im))
        add_output!(pipeline, strided(outcome(p)[1], factor .* transformed(p, x)).value)
        create(pipeline, context, Dims[input, output])
    end
end

# A pipeline cannot work in place, so then it reads a dense copy.
function pipeline_plan(p::AnyPlan, x::AbstractArray)::Prepared
    require_size("input", x, source(p)[2])
    input, output = layout(p, x)
    return pipeline_plan(p, queue(x).context, plain(p).inplace ? dense_strides(size(x)) : input, output, 1)
end

function execute_pipeline!(y::AbstractArray, p::AnyPlan, x::AbstractArray, scale::Number,
                           (; context, stream)::Queue)::Nothing
    scale isa Real || eltype(y) <: Complex || throw(ArgumentError("a real output cannot have the scale $scale"))
    input = address(x) == address(y) ? converted(eltype(x), x) : x
    plan = pipeline_plan(p, context, strides_of(input), strides_of(y), scale)
    run!(plan, stream, AbstractArray[input, y], 1, ComplexF64[scale])
end

function prepare(p::CosinePlan, x::AbstractArray)::Nothing
    x isa Traced || retrying(() -> reclaim(owner(x))) do
        check(@ccall libwhitecap.whitecap_pipeline_plan_prepare(pipeline_plan(p, x).handle::Address)::Cint)
    end
    return nothing
end

describe(p::Union{CosinePlan,Adjoined}, x::AbstractArray)::String = passes_of(pipeline_plan(p, x))
