# Cosine and sine transforms, under the names and with the scales of FFTW.jl.

function symmetric_plan(x::AbstractArray, kinds, region, inplace::Bool, orthonormal::Bool = false)::Plan
    T = eltype(x) <: Complex ? complex_type(x) : precision_of(eltype(x))
    inplace && require_element_type(x, T)
    symmetries = kinds isa Symmetry ? fill(kinds, length(region)) : collect(Symmetry, kinds)
    length(symmetries) == length(region) > 0 ||
        throw(ArgumentError("$(length(symmetries)) kinds of transform do not suit the region $region"))
    return Plan{T,T}(R2R, size(x), checked_region(region, ndims(x)); symmetries, orthonormal, inplace)
end

for (bang, inplace) in (("", false), ("!", true))
    @eval $(Symbol(:plan_r2r, bang))(x::AbstractArray, kinds, region = 1:ndims(x); options...)::Plan =
        planned(symmetric_plan(x, kinds, region, $inplace), x; options...)
    for (name, symmetry) in ((:plan_dct, DCT2), (:plan_idct, DCT3))
        @eval $(Symbol(name, bang))(x::AbstractArray, region = 1:ndims(x); options...)::Plan =
            planned(symmetric_plan(x, $symmetry, region, $inplace, true), x; options...)
    end
    for (stem, arguments, meaning) in (
        (:r2r, "x, kinds, [region]", "An unnormalised cosine or sine transform, of one `Symmetry` or one a dimension"),
        (:dct, "x, [region]", "The orthonormal DCT-II"),
        (:idct, "x, [region]", "The inverse of `dct`"))
        name, planner = Symbol(stem, bang), Symbol(:plan_, stem, bang)
        @eval begin
            $name(x::AbstractArray, rest...)::AbstractArray = $planner(x, rest...; compile = false) * x
            @doc $("    $name($arguments)\n\n$meaning$(inplace ? ", in place" : "").") $name
            @doc $("    $planner($arguments)\n\nA plan for `$name`.") $planner
        end
    end
end
