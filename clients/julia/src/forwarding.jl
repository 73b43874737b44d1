# Whole-array operations on a WhitecapArray go to its parent, whose elements a GPU package will not give one by one.

"Arrays that may meet a WhitecapArray. `AbstractArray` would be ambiguous with other packages' methods."
const Bare{T,N} = Union{DenseArray{T,N},SubArray{T,N,<:DenseArray},DeviceArray{T,N}}
const Operand = Union{WhitecapArray,Bare,CartesianIndices,AbstractRange}
const Transposed{A} = Union{Transpose{<:Any,<:A},Adjoint{<:Any,<:A}}

forward(f::F, arguments...; options...) where {F} = wrap(f(map(unwrap, arguments)...; options...))

"For a function that changes argument number `changed`, and returns it."
function forward!(f!::F, changed::Int, arguments...; options...) where {F}
    f!(map(unwrap, arguments)...; options...)
    return arguments[changed]
end

let W = :WhitecapArray
    # Each way for so many arrays to include a WhitecapArray.
    mixtures(count) = filter(types -> W in types, vec(collect(Iterators.product(fill((W, :Bare), count)...))))

    # A row has a function and its parameters, where `[]` stands for an array, and which of them it changes, if any.
    table = [
        (:(Base.copy), :([],), 0), (:(Base.reverse), :([],), 0), (:(Base.reverse!), :([],), 1),
        (:(Base.sort), :([],), 0), (:(Base.sort!), :([],), 1), (:(Base.sortperm), :([],), 0),
        (:(Base.cumsum), :([],), 0), (:(Base.cumprod), :([],), 0), (:(Base.accumulate), :(Any, []), 0),
        (:(Base.cumsum!), :([], []), 1), (:(Base.cumprod!), :([], []), 1), (:(Base.accumulate!), :(Any, [], []), 2),
        (:(Base.circshift), :([], Real), 0), (:(Base.circshift), :([], Base.DimsInteger), 0),
        (:(Base.circshift!), :([], [], Tuple{Integer,Vararg{Integer}}), 1),
        (:(Base.permutedims), :([], Any), 0), (:(Base.permutedims!), :([], [], Any), 1),
        (:(Base.repeat), :([],), 0), (:(Base.fill!), :([], Any), 1),
        (:(Base.copyto!), :([], []), 1), (:(Base.copyto!), :([], Integer, [], Integer, Integer), 1),
        (:(Base.copyto!), :([], CartesianIndices, [], CartesianIndices), 1),
        (:(Base.map), :(Any, []), 0), (:(Base.clamp!), :([], Any, Any), 1), (:(Base.map!), :(Any, Array, []), 2),
        (:(Base.mapreduce), :(Any, Any, []), 0), (:(Base.mapreducedim!), :(Any, Any, Array, []), 3),
        (:(Base.any), :([],), 0), (:(Base.any), :(Function, []), 0),
        (:(Base.all), :([],), 0), (:(Base.all), :(Function, []), 0),
        (:(Base.count), :([],), 0), (:(Base.count), :(Any, []), 0),
        (:(Base.findmax), :([],), 0), (:(Base.findmin), :([],), 0),
        (:(Base.findall), :([],), 0), (:(Base.findfirst), :(Function, []), 0), (:(Base.findlast), :(Function, []), 0),
        (:(Base.:(==)), :([], []), 0), (:(Base.isequal), :([], []), 0), (:(Base.conj!), :([],), 1),
        (:(LinearAlgebra.dot), :([], []), 0),
        (:(LinearAlgebra.norm), :([],), 0), (:(LinearAlgebra.norm), :([], Real), 0),
        (:(LinearAlgebra.rmul!), :([], Number), 1), (:(LinearAlgebra.lmul!), :(Number, []), 2),
        (:(LinearAlgebra.axpy!), :(Number, [], []), 3), (:(LinearAlgebra.axpby!), :(Number, [], Number, []), 4),
        (:(LinearAlgebra.mul!), :([], [], [], Number, Number), 1),
        (:(LinearAlgebra.normalize), :([],), 0), (:(LinearAlgebra.normalize), :([], Real), 0),
    ]
    for (f, parameters, changed) in table
        types = Any[parameters.args...]
        arrays = findall(==(:([])), types)
        names = [Symbol(:x, i) for i in eachindex(types)]
        call = changed == 0 ? :(forward($f, $(names...); options...)) : :(forward!($f, $changed, $(names...); options...))
        for mixture in mixtures(length(arrays))
            types[arrays] .= mixture
            @eval $f($((:($name::$type) for (name, type) in zip(names, types))...); options...) = $call
        end
    end
end

Base.map(f, x::WhitecapArray, y::Operand, rest::Operand...) = forward(map, f, x, y, rest...)
Base.mapreduce(f, op, x::WhitecapArray, y::Operand, rest::Operand...; options...) =
    forward(mapreduce, f, op, x, y, rest...; options...)
Base.map!(f, y::WhitecapArray, x::Operand, rest::Operand...) = forward!(map!, 2, f, y, x, rest...)
Base.mapreducedim!(f, op, y::WhitecapArray, x::Operand) = forward!(Base.mapreducedim!, 3, f, op, y, x)
Base.reinterpret(::Type{T}, x::WhitecapArray) where {T} = forward(reinterpret, T, x)
Base.:*(x::WhitecapArray{<:Any,2}, y::Transposed{DenseMatrix}) = forward(*, x, y)
Base.transpose(x::WhitecapArray{<:Any,2})::WhitecapArray = forward(transpose, x)
Base.adjoint(x::WhitecapArray{<:Any,2})::WhitecapArray = forward(adjoint, x)
Base.hash(x::WhitecapArray, h::UInt)::UInt = hash(parent(x), h)
Base.vcat(x::WhitecapArray{<:Number}, rest::WhitecapArray{<:Number}...)::WhitecapArray = forward(vcat, x, rest...)
Base.hcat(x::WhitecapArray{<:Number}, rest::WhitecapArray{<:Number}...)::WhitecapArray = forward(hcat, x, rest...)
Base.cat(x::WhitecapArray, rest...; dims)::WhitecapArray = forward(cat, x, rest...; dims)

struct WrapperStyle <: BroadcastStyle end

"A vector's transpose stays outside the wrapper, where LinearAlgebra knows it for a row."
const Row = Transposed{WhitecapArray}
const Reordered{order} = PermutedDimsArray{<:Any,<:Any,order,<:Any,<:WhitecapArray}

unwrap(x::Row)::AbstractArray = (x isa Adjoint ? adjoint : transpose)(unwrap(parent(x)))
unwrap(x::Reordered{order}) where {order} = PermutedDimsArray(unwrap(parent(x)), order)
unwrap(x::Broadcasted) = Broadcast.broadcasted(x.f, map(unwrap, x.args)...)

Broadcast.BroadcastStyle(::Type{<:Union{WhitecapArray,Row,Reordered}}) = WrapperStyle()
Broadcast.BroadcastStyle(style::WrapperStyle, ::Broadcast.AbstractArrayStyle) = style
Broadcast.BroadcastStyle(style::WrapperStyle, ::Broadcast.Style{Tuple}) = style
Base.copy(x::Broadcasted{WrapperStyle}) = forward(Broadcast.materialize, x)
Broadcast.materialize!(::WrapperStyle, y, x::Broadcasted) = forward!(Broadcast.materialize!, 1, y, x)
Base.copyto!(y::AbstractArray, x::Broadcasted{WrapperStyle})::AbstractArray = forward!(Broadcast.materialize!, 1, y, x)
