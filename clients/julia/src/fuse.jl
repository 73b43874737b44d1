# Functions of arrays that run as one pipeline.

"By context, by the pipeline's text and by the arrays' strides."
const FusedPlans = Cache{Tuple{Context,String,Vector{Dims}}}

"What `fuse` returns."
struct Fused{F} <: Function
    f::F
    plans::FusedPlans
end

"""
    fuse(f)

A function that does what `f` does, in as few passes over memory as the library can plan. `f` takes arrays and numbers,
and returns arrays, numbers, tuples of those, or nothing. It may use broadcasts, transforms, slices, `sum`, `circshift`,
`reshape`, `permutedims`, `cat` and random fills, and may write into its arguments and into arrays of its own.

Each call runs `f` on arrays that have no elements yet, so whatever it captures is read anew. A program is planned and
compiled only once. Floating-point arguments may change freely; any other number is part of the program.
"""
fuse(f)::Fused = Fused(f, FusedPlans())

Base.show(io::IO, fused::Fused)::Nothing = print(io, "Whitecap.fuse(", fused.f, ")")
Base.show(io::IO, ::MIME"text/plain", fused::Fused)::Nothing = show(io, fused)

"Something in a fused function that cannot become part of a pipeline. `place` is the file and line that asked for it."
struct TraceError <: Exception
    message::String
    place::String
end

Base.showerror(io::IO, error::TraceError)::Nothing = print(io, "TraceError: ", error.message, ", at ", error.place)

"An array that a fused function was given, and what stands for it."
struct Argument
    array::AbstractArray
    traced::Traced
    initial::Int32
end

is_written(argument::Argument)::Bool = value(argument.traced) != argument.initial

"What `f` is given for an argument. Arrays join the list."
function traced!(arguments::Vector{Argument}, pipeline::Pipeline, x::Any)
    if x isa Union{AbstractFloat,Complex}
        scalar = add_scalar!(pipeline, x)
        return TracedNumber(pipeline, scalar, scalar)
    end
    x isa AbstractArray && !(x isa ShapedFormula) || return x
    initial = add_input!(pipeline, x)
    return last(push!(arguments, Argument(x, Traced(pipeline, initial), initial))).traced
end

"Applies `f` to an array, or to each in a tuple."
map_arrays(f::Function, x::Any) = f(x)
map_arrays(f::Function, x::Union{Tuple,NamedTuple}) = map(part -> map_arrays(f, part), x)

"Why an error in `operation` means that it cannot be traced; nothing if the error is the function's own."
function cause_of(error::Any, operation::Union{Symbol,Nothing})::Union{String,Nothing}
    name = operation in (:materialize, :materialize!) ? "a broadcast" : operation
    if error isa TypeError && error.got isa AnyTraced
        return "$(something(name, "a branch")) needs a value that is not known yet (ifelse can choose between values)"
    elseif error isa MethodError && any(x -> x isa AnyTraced, error.args)
        return "$(name isa Symbol ? name : error.f) cannot be traced"
    elseif error isa Union{WhitecapError,ArgumentError,DimensionMismatch} && name !== nothing
        return "$name cannot be traced: $(error isa WhitecapError ? error.message : error.msg)"
    end
    return nothing
end

"Throws a TraceError that names the innermost line outside Julia and its packages, and what that line called."
function blame(error::Any, frames::Vector{Base.StackFrame})::Nothing
    folders = (@__DIR__, dirname(pathof(AbstractFFTs)), "./")
    is_users(file::String) = !any(folder -> startswith(file, folder), folders) && !occursin("/stdlib/", file) ||
                             startswith(file, "./REPL") || file == "./none"
    index = findfirst(frame -> is_users(String(frame.file)), frames)
    cause = index === nothing ? nothing : cause_of(error, index > 1 ? frames[index-1].func : nothing)
    cause === nothing && rethrow()
    rethrow(TraceError(cause, "$(frames[index].file):$(frames[index].line)"))
end

"A call as a pipeline. Its outputs are the arguments that were written, and then the other parts of `result`."
struct Trace
    pipeline::Pipeline
    result::Any
    written::Vector{Argument}
    outputs::Vector{Traced}
end

function trace(f, positional::Tuple, options::NamedTuple)::Trace
    pipeline, arguments = Pipeline(), Argument[]
    parameters, keywords = map_arrays(x -> traced!(arguments, pipeline, x), (positional, options))
    isempty(arguments) && throw(ArgumentError("a fused function needs an array among its arguments"))
    require_no_type_test(f, parameters)
    returned = try
        f(parameters...; keywords...)
    catch error
        blame(error, stacktrace(catch_backtrace()))
    end
    written = filter(is_written, arguments)
    outputs = Traced[argument.traced for argument in written]
    result = map_arrays(returned) do y
        y isa Union{AbstractArray,Number,Nothing} ||
            throw(ArgumentError("a fused function must return arrays or numbers, not a $(typeof(y))"))
        y isa Union{AbstractArray,TracedNumber} || return y
        own = findfirst(argument -> argument.traced === y, written)
        own === nothing || return Returned(own, false)
        push!(outputs, Traced(pipeline, value_in(pipeline, y)))
        return Returned(length(outputs), y isa Number)
    end
    foreach(y -> add_output!(pipeline, value(y)), outputs)
    return Trace(pipeline, result, written, outputs)
end

"Where a trace's result has one of its outputs."
struct Returned
    output::Int
    isnumber::Bool
end

"Whether the pipeline can write an argument where it lies. It cannot if it also reads it."
is_direct(argument::Argument, pipeline::Pipeline)::Bool = isstrided(argument.array) && !uses(pipeline, argument.initial)

"Queues a pipeline that writes these strided arrays."
function run!(fused::Fused, pipeline::Pipeline, outputs::Vector{AbstractArray})::Nothing
    like = first(pipeline.inputs)
    foreach(x -> common_queue(like, x), pipeline.inputs)
    (; context, stream) = queue(like)
    arrays = AbstractArray[pipeline.inputs; outputs]
    text = text_of(text -> @ccall libwhitecap.whitecap_pipeline_save(pipeline::Address, text::Ref{Ptr{UInt8}})::Cint)
    strides = Dims[strides_of(x) for x in arrays]
    plan = cached(() -> create(pipeline, context, strides), fused.plans, (context, text, strides))
    isempty(outputs) || run!(plan, stream, arrays, length(pipeline.inputs), pipeline.scalars)
    return nothing
end

"Queues a traced call, and gives its result. A number waits for the device."
function evaluate(fused::Fused, (; pipeline, result, written, outputs)::Trace)
    for (; array) in written
        count(x -> Base.mightalias(unwrap(array), unwrap(x)), [pipeline.inputs; pipeline.captured]) <= isstrided(array) ||
            throw(ArgumentError("a fused function writes into an array that may share memory with another"))
    end
    arrays = AbstractArray[k <= length(written) && is_direct(written[k], pipeline) ? written[k].array :
                           allocate(first(pipeline.inputs), eltype(y), size(y)) for (k, y) in enumerate(outputs)]
    run!(fused, pipeline, arrays)
    for (k, (; array)) in enumerate(written)
        arrays[k] === array || convert!(array, arrays[k])
        arrays[k] = array
    end
    return map_arrays(y -> !(y isa Returned) ? y : y.isnumber ? only(Array(arrays[y.output])) : arrays[y.output], result)
end

is_traced(x::Any)::Bool = x isa AnyTraced || x isa Union{Tuple,NamedTuple} && any(is_traced, x)

function (fused::Fused)(arguments...; options...)
    # Inside another, it joins that one's pipeline.
    is_traced((arguments, values(options))) && return fused.f(arguments...; options...)
    call = trace(fused.f, arguments, values(options))
    result = evaluate(fused, call)
    finalize(call.pipeline.handle) # The collector cannot see how much memory it holds.
    return result
end

"Of each input and then each output, as `evaluate` has them."
function strides_of((; pipeline, written, outputs)::Trace)::Vector{Dims}
    of_outputs = (k <= length(written) && is_direct(written[k], pipeline) ? strides_of(written[k].array) :
                  dense_strides(size(y)) for (k, y) in enumerate(outputs))
    return Dims[map(strides_of, pipeline.inputs)..., of_outputs...]
end

"""
    describe(fused, arguments...; target, options...)

The passes of a fused function's call, as text. `target` is an architecture such as `"sm_90"`, which needs no card.
"""
function describe(fused::Fused, arguments...; target::Union{AbstractString,Nothing} = nothing,
                  options...)::String
    call = trace(fused.f, arguments, values(options))
    pipeline, strides = call.pipeline, strides_of(call)
    target === nothing && return passes_of(create(pipeline, queue(first(pipeline.inputs)).context, strides))
    return with_strides(strides) do lists
        text_of(text -> @ccall libwhitecap.whitecap_pipeline_explain(
            pipeline::Address, lists::Ptr{Ptr{Int64}}, target::Cstring, 0::Cuint, text::Ref{Ptr{UInt8}})::Cint)
    end
end

struct Tuning
    improved::Cint
    default_seconds::Float64
    seconds::Float64
end

"""
    tune(fused, arguments...; options...)

Times candidate plans for calls like this one on its arrays' device, and keeps a clear win as wisdom. It changes no
argument, and gives `(; improved, default_seconds, seconds)`.
"""
function tune(fused::Fused, arguments...; options...)::NamedTuple
    call = trace(fused.f, arguments, values(options))
    (; context) = queue(first(call.pipeline.inputs))
    (; improved, default_seconds, seconds) = with_strides(strides_of(call)) do lists
        result_of(Tuning) do result
            @ccall libwhitecap.whitecap_tune_pipeline(context::Address, call.pipeline::Address, lists::Ptr{Ptr{Int64}},
                                                      C_NULL::Address, C_NULL::Address, result::Ref{Tuning})::Cint
        end
    end
    empty!(fused.plans)
    return (; improved = improved != 0, default_seconds, seconds)
end
