# The Julia package's tests: the files that are named, else all. run.sh sets up their packages and libraries.
using AbstractFFTs, LinearAlgebra, Random, Serialization, Test, Whitecap

const W = Whitecap
const ROOT = dirname(dirname(@__DIR__))
const FILES = ["transforms", "random", "sampling", "device_array", "fuse", "derivatives", "gpu_packages", "manual",
               "interface", "conformance"]

include("exact.jl")

@testset verbose = true "Whitecap" begin
    @testset "$file" for file in (isempty(ARGS) ? FILES : ARGS)
        if file == "conformance" && !isdefined(AbstractFFTs, :TestUtils)
            @test "AbstractFFTs is a stand-in, which has no conformance suite" skip = true
        else
            include("$file.jl")
        end
    end
end
