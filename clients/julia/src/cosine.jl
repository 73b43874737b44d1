# Cosine and sine transforms, under the names and with the scales of FFTW.jl.

function symmetric_plan(x::AbstractArray, kinds, region, inplace::Bool)::Plan
    T = eltype(x) <: Complex ? complex_type(x) : precision_of(eltype(x))
    inplace && require_element_type(x, T)
    symmetries = kinds isa Symmetry ? fill(kinds, length(region)) : collect(Symmetry, kinds)
    length(symmetries) == length(region) > 0 ||
        throw(ArgumentError("$(length(symmetries)) kinds of transform do not suit the region $region"))
    return prepare(Plan{T,T}(R2R, size(x), checked_region(region, ndims(x)); symmetries, inplace), x)
end

"The orthonormal DCT-II, or its inverse: a plain one with the square root of DCT-III's weights."
mutable struct CosinePlan{T,P<:Plan{T}} <: AbstractPlan{T}
    const plain::P
    const other::P # The plain inverse.
    pinv::CosinePlan

    CosinePlan(plain::P, other::P = unscaled_inverse(plain)) where {T,P<:Plan{T}} = new{T,P}(plain, other)
end

function execute!(y::AbstractArray, p::CosinePlan, x::AbstractArray, scale::Real)::AbstractArray
    return weigh!(execute_weighed!(y, p.plain, -1 / 2, x, scale / sqrt(period(p.plain))), p.other, 1 / 2)
end

destination(p::CosinePlan, x::AbstractArray)::AbstractArray = destination(p.plain, x)
describe(p::CosinePlan, x::AbstractArray)::String = describe(p.plain, x)

Base.size(p::CosinePlan)::Dims = size(p.plain)
Base.show(io::IO, p::CosinePlan)::Nothing = print(io, p.plain, ", orthonormal")
AbstractFFTs.fftdims(p::CosinePlan) = p.plain.region
AbstractFFTs.plan_inv(p::CosinePlan)::CosinePlan = CosinePlan(p.other, p.plain)
AbstractFFTs.AdjointStyle(::CosinePlan) = AbstractFFTs.UnitaryAdjointStyle()

for (bang, inplace) in (("", false), ("!", true))
    @eval $(Symbol(:plan_r2r, bang))(x::AbstractArray, kinds, region = 1:ndims(x))::Plan =
        symmetric_plan(x, kinds, region, $inplace)
    for (name, symmetry) in ((:plan_dct, DCT2), (:plan_idct, DCT3))
        @eval $(Symbol(name, bang))(x::AbstractArray, region = 1:ndims(x))::CosinePlan =
            CosinePlan(symmetric_plan(x, $symmetry, region, $inplace))
    end
    for (stem, arguments, meaning) in (
        (:r2r, "x, kinds, [region]", "An unnormalised cosine or sine transform, of one `Symmetry` or one a dimension"),
        (:dct, "x, [region]", "The orthonormal DCT-II"),
        (:idct, "x, [region]", "The inverse of `dct`"))
        name, planner = Symbol(stem, bang), Symbol(:plan_, stem, bang)
        @eval begin
            $name(x::AbstractArray, rest...)::AbstractArray = $planner(x, rest...) * x
            @doc $("    $name($arguments)\n\n$meaning$(inplace ? ", in place" : "").") $name
            @doc $("    $planner($arguments)\n\nA plan for `$name`.") $planner
        end
    end
end
