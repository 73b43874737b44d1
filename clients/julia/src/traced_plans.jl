# Plans inside a fused function.

function transformed(p::Plan, x::Traced)::Traced
    isempty(p.region) && return complex.(x)
    return with_transform(transform -> @derive(x, transform(transform::Ref{Transform})), p)
end

"A linear function's reverse derivative is its adjoint, wherever it is taken."
function transformed(p::Adjoined, y::Traced)::Traced
    forward = Pipeline()
    T, dims = source(p.p)
    add_output!(forward, value(transformed(p.p, Traced(forward, add_input!(forward, T, dims)))))
    backward = reverse_derivative(forward, [true], AbstractArray[])
    operands = Int32[value(similar(y, T, dims)), value(strided(source(p)[1], y))]
    return Traced(y.pipeline, @add y.pipeline call(backward::Address, 2::Cint, operands::Ptr{Int32}))
end

function scaled(p::AnyPlan, x::Traced, scale::Number)::Traced
    require_size("input", x, source(p)[2])
    return scale === 1 ? transformed(p, x) : scale .* transformed(p, x)
end

function execute!(y::AbstractArray, p::AnyPlan, x::Traced, scale::Number)::Traced
    require_size("output", y, outcome(p)[2])
    return y .= scaled(p, x, scale)
end

apply(p::AnyPlan, x::Traced, scale::Number)::Traced = plain(p).inplace ? execute!(x, p, x, scale) : scaled(p, x, scale)
