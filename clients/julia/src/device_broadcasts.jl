# Broadcasts over DeviceArrays, which have no kernels of their own: each runs as a fused function.

const DeviceStyle = Broadcast.ArrayStyle{DeviceArray}
const MAX_BROADCASTS = 64

const fused_broadcast = Fused((f, xs...) -> f.(xs...), FusedPlans(MAX_BROADCASTS))
const fused_broadcast! = Fused((f, y, xs...) -> y .= f.(y, xs...), FusedPlans(MAX_BROADCASTS))

Broadcast.BroadcastStyle(::Type{<:Union{DeviceArray,DeviceView}}) = DeviceStyle()

"The same broadcast, whose functions are checked, since flattening hides them."
guarded(x::Any) = x
guarded(x::Broadcasted) = Broadcasted((xs...) -> (require_no_type_test(x.f, xs); x.f(xs...)), map(guarded, x.args))

function Base.copy(x::Broadcasted{DeviceStyle})
    flat = Broadcast.flatten(guarded(x))
    return fused_broadcast(flat.f, flat.args...)
end

function Broadcast.materialize!(::DeviceStyle, y::AbstractArray, x::Broadcasted)::AbstractArray
    flat = Broadcast.flatten(guarded(x))
    # So that `y .= y .+ 1` has one argument that it both reads and writes.
    others = filter(argument -> argument !== y, flat.args)
    function element(own, rest...)
        queue = Any[rest...]
        return flat.f(map(argument -> argument === y ? own : popfirst!(queue), flat.args)...)
    end
    return fused_broadcast!(element, y, others...)
end

Base.fill!(x::Union{DeviceArray{T},DeviceView{T}}, number) where {T<:FloatOrComplex} = x .= T(number)
