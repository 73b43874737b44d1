# The conformance suite of AbstractFFTs.jl.

@testset verbose = true "AbstractFFTs $(pkgversion(AbstractFFTs))" begin
    @testset "complex, on WhitecapArray" AbstractFFTs.TestUtils.test_complex_ffts(WhitecapArray)

    # The real suite plans for plain Arrays whatever type it is given, so this process claims them as FFTW.jl would.
    for name in (:plan_fft, :plan_fft!, :plan_bfft, :plan_bfft!)
        @eval AbstractFFTs.$name(x::Array{ComplexF64}, region) = W.$name(x, region)
    end
    @eval AbstractFFTs.plan_rfft(x::Array{Float64}, region) = W.plan_rfft(x, region)
    @eval AbstractFFTs.plan_brfft(x::Array{ComplexF64}, d::Integer, region) = W.plan_brfft(x, d, region)

    @testset "real, on WhitecapArray" invokelatest(AbstractFFTs.TestUtils.test_real_ffts, WhitecapArray)
    @testset "complex, on Array" invokelatest(AbstractFFTs.TestUtils.test_complex_ffts, Array)
    @testset "real, on Array" invokelatest(AbstractFFTs.TestUtils.test_real_ffts, Array)
end
