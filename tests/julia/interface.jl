# The package as a whole. This comes last, once every extension is loaded.

@testset "the structures have C's sizes" begin
    structures = [W.Facts, W.ArrayProblem, W.Execution, W.Distribution, W.GeneratorState, W.Block,
                  W.SobolSequence, W.SobolBlock, W.Population, W.ParameterRows, W.MultivariateNormal, W.ArrayDescription,
                  W.Transform, W.PipelineExecution]
    @test readchomp(`$(ENV["WHITECAP_SIZES"])`) == join(sizeof.(structures), " ")
end

@testset "methods are unambiguous and documented" begin
    names = (:AMDGPU, :CUDA, :CUDACore, :ChainRulesCore, :GPUArraysCore, :Statistics)
    extensions = filter(!isnothing, [Base.get_extension(W, Symbol(:Whitecap, name, :Ext)) for name in names])
    @test detect_ambiguities(W, extensions...) == []
    @test detect_unbound_args(W, extensions...) == []
    @test Docs.undocumented_names(W) == [] skip = VERSION < v"1.11"
end
