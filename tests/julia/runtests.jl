# The Julia package's tests. run.sh sets up their packages and libraries.
using AbstractFFTs, LinearAlgebra, Random, Serialization, Test, Whitecap
using AMDGPU, CUDA, GPUArraysCore

const W = Whitecap
const ROOT = dirname(dirname(@__DIR__))

# The mock of CUDA.jl keeps its arrays in the stand-in HIP runtime.
for number in 0:1
    W.CONTEXTS["cuda:$number"] = W.context("hip:$number")
end

include("exact.jl")

@testset verbose = true "Whitecap" begin
    @testset "$file" for file in ("transforms.jl", "random.jl", "devices.jl", "manual.jl")
        include(file)
    end

    @testset "the structures have C's sizes" begin
        structures = [W.Axis, W.Problem, W.Execution, W.Distribution, W.GeneratorState, W.Block]
        @test readchomp(`$(ENV["WHITECAP_SIZES"])`) == join(sizeof.(structures), " ")
    end

    @testset "methods are unambiguous and documented" begin
        extensions = [Base.get_extension(W, Symbol(:Whitecap, name, :Ext)) for name in (:AMDGPU, :CUDA, :GPUArraysCore)]
        @test detect_ambiguities(W, extensions...) == []
        @test detect_unbound_args(W, extensions...) == []
        @test Docs.undocumented_names(W) == []
    end

    if isdefined(AbstractFFTs, :TestUtils)
        include("conformance.jl")
    else
        @info "AbstractFFTs is a stand-in, so its conformance suite is left out"
    end
end
