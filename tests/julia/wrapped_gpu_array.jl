# A WhitecapArray around an array that forbids scalar indexing, against the same operation on the host.

const OPERATIONS = [
    (x, y) -> fftshift(x), (x, y) -> ifftshift(x, 2), (x, y) -> permutedims(x, (2, 1)), (x, y) -> permutedims(x),
    (x, y) -> circshift!(y, x, (1, 2)), (x, y) -> reverse(x; dims = 1), (x, y) -> cumsum(x; dims = 2),
    (x, y) -> map(abs2, x), (x, y) -> map(+, x, y), (x, y) -> dot(x, y), (x, y) -> x == y, (x, y) -> x == copy(x),
    (x, y) -> rmul!(x, 3), (x, y) -> x .= 2, (x, y) -> x .= 2 .* y, (x, y) -> copyto!(x, y),
    (x, y) -> sum(x; dims = 1), (x, y) -> any(iszero, x),
]

"The second array is tried with the wrapper and without."
function test_wrapped(GPUArray, operations = OPERATIONS)
    a, b = randn(Xoshiro(4), Float32, 4, 5), randn(Xoshiro(5), Float32, 4, 5)
    @testset "wrapped $GPUArray, operation $number" for (number, operation) in enumerate(operations)
        expected = operation(copy(a), copy(b))
        for second in (WhitecapArray, identity)
            result = operation(WhitecapArray(GPUArray(a)), second(GPUArray(b)))
            @test (result isa AbstractArray ? Array(result) : result) ≈ expected
            result isa AbstractArray && second === WhitecapArray && @test result isa WhitecapArray
        end
    end
end
