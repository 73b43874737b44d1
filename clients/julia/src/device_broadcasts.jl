# Broadcasts over DeviceArrays, which have no kernels of their own: each runs as a fused function.

const DeviceStyle = Broadcast.ArrayStyle{DeviceArray}
const MAX_BROADCASTS = 64

const fused_broadcast = Fused((f, xs...) -> f.(xs...), FusedPlans(MAX_BROADCASTS))
const fused_broadcast! = Fused((f, y, xs...) -> y .= f.(y, xs...), FusedPlans(MAX_BROADCASTS))

Broadcast.BroadcastStyle(::Type{<:Union{DeviceArray,DeviceView}}) = DeviceStyle()

function Base.copy(x::Broadcasted{DeviceStyle})
    flat = Broadcast.flatten(x)
    return fused_broadcast(flat.f, flat.args...)
end

function Broadcast.materialize!(::DeviceStyle, y::AbstractArray, x::Broadcasted)::AbstractArray
    flat = Broadcast.flatten(x)
    # So that `y .= y .+ 1` has one argument that it both reads and writes.
    others = filter(argument -> argument !== y, flat.args)
    function element(own, rest...)
        queue = Any[rest...]
        return flat.f(map(argument -> argument === y ? own : popfirst!(queue), flat.args)...)
    end
    return fused_broadcast!(element, y, others...)
end

Base.fill!(x::Union{DeviceArray{T},DeviceView{T}}, number) where {T<:FloatOrComplex} = x .= T(number)
