# The library's pipelines: array programs that it plans as a few passes. Its axes are row-major, so every list of
# lengths or strides is reversed on the way, and Julia's dimension d is its axis -d.

const MAX_AXES = 64

struct ArrayDescription
    dtype::Cint
    rank::Cint
    shape::NTuple{MAX_AXES,Int64}
end

struct Transform
    kind::Cint
    direction::Cint
    norm::Cint
    rank::Cint
    axes::Ptr{Cint}
    lengths::Ptr{Int64}
    r2r_kinds::Ptr{Cint}
    orthogonalize::Cint
end

struct PipelineExecution
    inputs::Ptr{Address}
    outputs::Ptr{Address}
    scalars::Ptr{ComplexF64}
    stream::Address
    workspace::Address
    workspace_bytes::Csize_t
    threads::Cint
end

"By their values of whitecap_dtype, from 0. Julia has no bf16."
const DTYPES = (Float32, Float64, Float16, Nothing, ComplexF32, ComplexF64, ComplexF16, Nothing, Bool, UInt8, Int8, Int16,
                Int32, Int64)

Base.@assume_effects :foldable function dtype(T::Type)::Cint
    T in DTYPES && T !== Nothing || throw(ArgumentError("a fused function has no arrays of $T"))
    return findfirst(==(T), DTYPES) - 1
end

"A pipeline, and the arrays and numbers that its inputs and scalars stand for."
struct Pipeline
    handle::Handle
    inputs::Vector{AbstractArray}
    captured::Vector{AbstractArray} # Those of which an input is a copy.
    scalars::Vector{ComplexF64}
    generators::Base.IdSet{Random.AbstractRNG} # Those whose values it draws itself.
end

Base.unsafe_convert(::Type{Address}, pipeline::Pipeline)::Address = pipeline.handle.pointer

"The pipeline that `call` leaves in its argument."
function pipeline_of(call::Function, inputs::Vector{AbstractArray}, scalars::Vector{ComplexF64})::Pipeline
    handle = Handle(made -> @ccall(libwhitecap.whitecap_pipeline_destroy(made::Address)::Cint), result_of(call))
    return Pipeline(handle, inputs, AbstractArray[], scalars, Base.IdSet{Random.AbstractRNG}())
end

function Pipeline()
    cpu() # Says so if the library is missing.
    return pipeline_of(AbstractArray[], ComplexF64[]) do result
        @ccall libwhitecap.whitecap_pipeline_create(result::Ref{Address})::Cint
    end
end

"`@add pipeline name(argument::Type, ...)` calls `whitecap_pipeline_name`, and gives the value that it adds."
macro add(pipeline, call)
    name = Symbol(:whitecap_pipeline_, call.args[1])
    return esc(:(result_of(Int32) do result
        @ccall libwhitecap.$name($pipeline::Address, $(call.args[2:end]...), result::Ref{Int32})::Cint
    end))
end

row_major(dims::Dims)::Vector{Int64} = Int64[reverse(dims)...]

description(pipeline::Pipeline, value::Int32)::ArrayDescription = result_of(ArrayDescription) do result
    @ccall libwhitecap.whitecap_pipeline_array(pipeline::Address, value::Int32, result::Ref{ArrayDescription})::Cint
end

"A value's element type and size."
function layout_of(pipeline::Pipeline, value::Int32)::Tuple{Type,Dims}
    array = description(pipeline, value)
    return DTYPES[array.dtype+1], ntuple(dim -> array.shape[array.rank+1-dim], array.rank)
end

"The real type that numbers, ranges and truth values take."
precision_of(pipeline::Pipeline)::Type = any(x -> real(eltype(x)) === Float64, pipeline.inputs) ? Float64 : Float32

function add_input!(pipeline::Pipeline, T::Type, dims::Dims)::Int32
    return @add pipeline input(dtype(T)::Cint, length(dims)::Cint, row_major(dims)::Ptr{Int64})
end

"Adds an array that will not change before the pipeline runs."
function add_input!(pipeline::Pipeline, x::AbstractArray)::Int32
    added = add_input!(pipeline, eltype(x), size(x))
    push!(pipeline.inputs, strided(eltype(x), x))
    return added
end

"A number takes the precision of the arrays that it meets, so only its kind matters."
kind_of(x::Number)::Cint = dtype(x isa Bool ? Bool : x isa Integer ? Int64 : x isa Real ? Float64 : ComplexF64)

function add_scalar!(pipeline::Pipeline, x::Number)::Int32
    push!(pipeline.scalars, x)
    return @add pipeline scalar(kind_of(x)::Cint)
end

add_output!(pipeline::Pipeline, value::Int32)::Nothing =
    check(@ccall libwhitecap.whitecap_pipeline_output(pipeline::Address, value::Int32)::Cint)

"Whether any output depends on a value."
uses(pipeline::Pipeline, value::Int32)::Bool = result_of(Cint) do used
    @ccall libwhitecap.whitecap_pipeline_uses(pipeline::Address, value::Int32, used::Ref{Cint})::Cint
end

"The reverse derivative for the inputs that are `wanted`. It takes the inputs, and then a gradient for each output."
function reverse_derivative(pipeline::Pipeline, wanted::Vector{Bool}, gradients::Vector{AbstractArray})::Pipeline
    mask = UInt8[get(wanted, i, false) for i in 1:max(length(wanted), length(pipeline.inputs))]
    return pipeline_of(AbstractArray[pipeline.inputs; gradients], pipeline.scalars) do result
        @ccall libwhitecap.whitecap_pipeline_vjp(pipeline::Address, mask::Ptr{UInt8}, C_NULL::Ptr{UInt8},
                                                 result::Ref{Address})::Cint
    end
end

"Calls `call` with the library's form of the strides of each input, and then of each output."
function with_strides(call::Function, strides::Vector{Dims})
    lists = map(row_major, strides)
    return GC.@preserve lists call(Ptr{Int64}[pointer(list) for list in lists])
end

function create(pipeline::Pipeline, context::Context, strides::Vector{Dims})::Prepared
    pointer = with_strides(strides) do lists
        result_of(result -> @ccall libwhitecap.whitecap_pipeline_plan_create(
            context::Address, pipeline::Address, lists::Ptr{Ptr{Int64}}, result::Ref{Address})::Cint)
    end
    handle = Handle(plan -> @ccall(libwhitecap.whitecap_pipeline_plan_destroy(plan::Address)::Cint), pointer)
    return Prepared(handle, result_of(Csize_t) do bytes
        @ccall libwhitecap.whitecap_pipeline_plan_workspace(handle::Address, bytes::Ref{Csize_t})::Cint
    end)
end

passes_of(plan::Prepared)::String = text_of() do text
    @ccall libwhitecap.whitecap_pipeline_plan_describe(plan.handle::Address, text::Ref{Ptr{UInt8}})::Cint
end

"Queues a pipeline's plan. `arrays` are so many strided inputs, and then the outputs."
function run!(plan::Prepared, stream::Address, arrays::Vector{AbstractArray}, inputs::Int,
              scalars::Vector{ComplexF64})::Nothing
    addresses = Address[address(x) for x in arrays]
    GC.@preserve arrays addresses scalars submit(plan, last(arrays)) do workspace, bytes
        execution = PipelineExecution(pointer(addresses), pointer(addresses, inputs + 1), pointer(scalars), stream,
                                      workspace, bytes, 0)
        @ccall libwhitecap.whitecap_pipeline_execute(plan.handle::Address, execution::Ref{PipelineExecution})::Cint
    end
end
