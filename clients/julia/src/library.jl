# The C library: finding it, its structures, its failures and its contexts.

libwhitecap::String = "libwhitecap"

function __init__()::Nothing
    global libwhitecap = get(ENV, "WHITECAP_LIBRARY", "libwhitecap")
    return nothing
end

const Address = Ptr{Cvoid}

Base.@kwdef struct Execution
    input::Address
    output::Address
    input_imaginary::Address = C_NULL
    output_imaginary::Address = C_NULL
    direction::Cint = 0
    scale::Cdouble
    stream::Address
    workspace::Address = C_NULL
    workspace_bytes::Csize_t = 0
    filter::Address = C_NULL
    load_data::Address = C_NULL
    store_data::Address = C_NULL
    seed::UInt64 = 0
    threads::Cint = 0
end

struct ParameterArray
    used::Cint
    type::Cint
    data::Address
    strides::Ptr{Int64}
end

const NO_ARRAY = ParameterArray(0, 0, C_NULL, C_NULL)

Base.@kwdef struct Distribution
    kind::Cint
    type::Cint
    a::Cdouble = 0
    b::Cdouble = 0
    low::Int64 = 0
    high::Int64 = 0
    interval::Cint = 0
    c::Cdouble = 0
    arrays::NTuple{3,ParameterArray} = (NO_ARRAY, NO_ARRAY, NO_ARRAY)
end

struct GeneratorState
    engine::Cint
    ordering::Cint
    seed::UInt64
    stream::UInt64
    offset::UInt64
end

struct Block
    rank::Cint
    shape::Ptr{Int64}
    strides::Ptr{Int64}
    global_shape::Ptr{Int64}
    start::Ptr{Int64}
end

struct Facts
    passes::Cint
    workspace_bytes::Csize_t
    scale::Cdouble
end

const Float = Union{Float16,Float32,Float64}
const Integers = Union{UInt8,UInt16,UInt32,UInt64,Int8,Int16,Int32,Int64}
const FloatOrComplex = Union{Float,ComplexF16,ComplexF32,ComplexF64}

# The values of whitecap_type, and for floats of whitecap_precision.
for (T, code) in zip((Float32, Float64, Float16, UInt8, UInt16, UInt32, UInt64, Int8, Int16, Int32, Int64), [0:2; 4:11])
    @eval type_code(::Type{$T})::Cint = $code
end
type_code(::Type{Bool})::Cint = type_code(UInt8)
function type_code(::Type{Complex{T}})::Cint where {T}
    return type_code(T)
end

const STATUSES =
    (:invalid_argument, :limit_exceeded, :out_of_memory, :unavailable, :compile_error, :device_error, :internal_error)
const OUT_OF_MEMORY = findfirst(==(:out_of_memory), STATUSES)

"""
A failure inside the library. `status` is a symbol such as `:invalid_argument` or `:out_of_memory`, and `message` is the
library's sentence on the cause.
"""
struct WhitecapError <: Exception
    status::Symbol
    message::String
end

Base.showerror(io::IO, error::WhitecapError)::Nothing = print(io, "WhitecapError: ", error.message)

# The message belongs to the thread, so nothing that could move the task may come between a call and its check.
function check(status::Cint)::Nothing
    status == 0 && return nothing
    throw(WhitecapError(STATUSES[status], unsafe_string(@ccall libwhitecap.whitecap_last_error()::Cstring)))
end

"The value that `call` leaves in its argument."
function result_of(call::F, ::Type{T} = Address)::T where {F,T}
    result = Ref{T}()
    check(call(result))
    return result[]
end

"The text that `call` leaves in its argument."
function text_of(call::Function)::String
    pointer = result_of(call, Ptr{UInt8})
    text = unsafe_string(pointer)
    @ccall libwhitecap.whitecap_text_free(pointer::Ptr{UInt8})::Cvoid
    return text
end

"Owns something of the library's. Its finalizer is one C call, which takes no Julia lock and never yields."
mutable struct Handle
    const pointer::Address

    Handle(destroy::Function, pointer::Address) = finalizer(handle -> destroy(handle.pointer), new(pointer))
end

Base.unsafe_convert(::Type{Address}, handle::Handle)::Address = handle.pointer

# A copy would have no finalizer of its own, and would outlive the original's.
Base.deepcopy_internal(handle::Handle, ::IdDict)::Handle = handle

"An open device. It lasts as long as the process, so that finalizers may run in any order."
struct Context
    pointer::Address
end

Base.unsafe_convert(::Type{Address}, context::Context)::Address = context.pointer

const CONTEXTS = Dict{String,Context}()
const CONTEXTS_LOCK = ReentrantLock()

function require_library()::Nothing
    Libdl.dlopen(libwhitecap; throw_error = false) === nothing || return nothing
    advice = "set WHITECAP_LIBRARY to the path of libwhitecap.so before loading Whitecap"
    throw(WhitecapError(:unavailable, "cannot load $libwhitecap: $advice"))
end

"The one context of a device, by any of its names. The empty name is the default device."
function context(name::String)::Context
    return @lock CONTEXTS_LOCK get!(CONTEXTS, name) do
        require_library()
        opened = Context(result_of(result -> @ccall libwhitecap.whitecap_context_create(
            name::Cstring, result::Ref{Address})::Cint))
        kept = get!(CONTEXTS, device(opened), opened)
        kept == opened || @ccall libwhitecap.whitecap_context_destroy(opened::Address)::Cint
        kept
    end
end

const CPU = Ref(Context(C_NULL))

"`context(\"cpu\")` without the look-up, which would take as long as a short transform."
cpu()::Context = CPU[].pointer == C_NULL ? (CPU[] = context("cpu")) : CPU[]

device(context::Context)::String = unsafe_string(@ccall libwhitecap.whitecap_context_device(context::Address)::Cstring)

"Devices, compilers and the kernel cache as text, with the reason for each unavailable back end."
function info()::String
    require_library()
    return text_of(text -> @ccall libwhitecap.whitecap_info(text::Ref{Ptr{UInt8}})::Cint)
end

"Gives idle workspace back to every open device, and the tables and kernels that no plan uses."
function trim()::Nothing
    empty!(RECENT)
    GC.gc(false)
    for context in @lock CONTEXTS_LOCK unique(values(CONTEXTS))
        check(@ccall libwhitecap.whitecap_context_trim(context::Address)::Cint)
    end
end
