# Functions of arrays that run as one pipeline.

"What `fuse` returns. Its plans are kept by context, by the pipeline's text and by the arrays' strides."
struct Fused{F} <: Function
    f::F
    plans::Cache{Tuple{Context,String,Vector{Dims}}}
end

"""
    fuse(f)

A function that gives what `f` gives, in as few passes over memory as the library can plan. `f` takes arrays and numbers,
and returns an array or a tuple of them. It may use broadcasts, transforms, slices, `sum`, `circshift`, `reshape`,
`permutedims` and `cat`.

Each call runs `f` on arrays that have no elements yet, so whatever it captures is read anew. A program is planned and
compiled only once. Floating-point arguments may change freely; any other number is part of the program.
"""
fuse(f)::Fused = Fused(f, fieldtype(Fused, :plans)())

Base.show(io::IO, fused::Fused)::Nothing = print(io, "Whitecap.fuse(", fused.f, ")")
Base.show(io::IO, ::MIME"text/plain", fused::Fused)::Nothing = show(io, fused)

"Something in a fused function that cannot become part of a pipeline. `place` is the file and line that asked for it."
struct TraceError <: Exception
    message::String
    place::String
end

Base.showerror(io::IO, error::TraceError)::Nothing = print(io, "TraceError: ", error.message, ", at ", error.place)

"What `f` is given for an argument."
traced(pipeline::Pipeline, x::AbstractArray)::Traced = Traced(pipeline, value_in(pipeline, x))
traced(::Pipeline, x::Formula)::Formula = x
traced(pipeline::Pipeline, x::Union{AbstractFloat,Complex}) = TracedNumber(pipeline, add_scalar!(pipeline, x))
traced(pipeline::Pipeline, x::Union{Tuple,NamedTuple}) = map(part -> traced(pipeline, part), x)
traced(::Pipeline, x::Any) = x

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

"The pipeline of `f(arguments...)`, and what that returns, with a `Traced` for each output."
function trace(f, arguments::Tuple)::Tuple{Pipeline,Any}
    pipeline = Pipeline()
    parameters = traced(pipeline, arguments)
    isempty(pipeline.inputs) && throw(ArgumentError("a fused function needs an array among its arguments"))
    result = try
        f(parameters...)
    catch error
        blame(error, stacktrace(catch_backtrace()))
    end
    return pipeline, map_arrays(result) do y
        y isa Union{AbstractArray,TracedNumber} ||
            throw(ArgumentError("a fused function must return arrays, not a $(typeof(y))"))
        output = Traced(pipeline, value_in(pipeline, y))
        add_output!(pipeline, output.value)
        output
    end
end

"Queues a pipeline, and returns new arrays in place of the `Traced` or other arrays in `result`."
function evaluate(fused::Fused, pipeline::Pipeline, result::Any)
    like = first(pipeline.inputs)
    foreach(x -> common_queue(like, x), pipeline.inputs)
    (; context, stream) = queue(like)
    arrays = copy(pipeline.inputs)
    outputs = map_arrays(y -> last(push!(arrays, allocate(like, eltype(y), size(y)))), result)
    text = text_of(text -> @ccall libwhitecap.whitecap_pipeline_save(pipeline::Address, text::Ref{Ptr{UInt8}})::Cint)
    strides = Dims[strides_of(x) for x in arrays]
    plan = cached(() -> create(pipeline, context, strides), fused.plans, (context, text, strides))
    run!(plan, stream, arrays, length(pipeline.inputs), pipeline.scalars)
    return outputs
end

is_traced(x::Any)::Bool = x isa AnyTraced || x isa Union{Tuple,NamedTuple} && any(is_traced, x)

function (fused::Fused)(arguments...)
    is_traced(arguments) && return fused.f(arguments...) # Inside another, it joins that one's pipeline.
    pipeline, result = trace(fused.f, arguments)
    outputs = evaluate(fused, pipeline, result)
    finalize(pipeline.handle) # The collector cannot see how much memory it holds.
    return outputs
end

"""
    describe(fused, arguments...; target)

The passes of a fused function's call, as text. `target` is an architecture such as `"sm_90"`, which needs no card.
"""
function describe(fused::Fused, arguments...; target::Union{AbstractString,Nothing} = nothing)::String
    pipeline, result = trace(fused.f, arguments)
    strides = Dims[strides_of(x) for x in pipeline.inputs]
    map_arrays(y -> push!(strides, dense_strides(size(y))), result)
    target === nothing && return passes_of(create(pipeline, queue(first(pipeline.inputs)).context, strides))
    return with_strides(strides) do lists
        text_of(text -> @ccall libwhitecap.whitecap_pipeline_explain(
            pipeline::Address, lists::Ptr{Ptr{Int64}}, target::Cstring, 0::Cuint, text::Ref{Ptr{UInt8}})::Cint)
    end
end

"A dense copy with elements of type `T`, made on the array's device with no kernel of its package's."
const converted = fuse((T, x) -> T.(x))
