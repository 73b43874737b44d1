// The benchmark's own kernels, compiled at run time by NVRTC or hiprtc.
using namespace whitecap::bench;

__device__ Count thread_index() { return static_cast<Count>(blockIdx.x) * blockDim.x + threadIdx.x; }
__device__ Count thread_count() { return static_cast<Count>(gridDim.x) * blockDim.x; }

extern "C" __global__ void copy(uint4* __restrict__ destination, const uint4* __restrict__ source, Count count) {
  const Count i = thread_index();
  if (i < count) destination[i] = source[i];
}

// All bits set is a NaN in every precision.
extern "C" __global__ void store(uint4* destination, Count count) {
  const Count i = thread_index();
  if (i < count) destination[i] = make_uint4(~0u, ~0u, ~0u, ~0u);
}

extern "C" __global__ void noise(void* destination, Count count, Format format) {
  for (Count i = thread_index(); i < count; i += thread_count()) put_noise(destination, i, format);
}

// Adds the squared differences to sums[0] and the reference's squares to sums[1].
extern "C" __global__ void compare(const void* values, const void* reference, Count count, Format format,
                                   double* sums) {
  double error = 0;
  double norm = 0;
  for (Count i = thread_index(); i < count; i += thread_count()) {
    const double expected = element(reference, i, format);
    const double deviation = element(values, i, format) - expected;
    error += deviation * deviation;
    norm += expected * expected;
  }
  atomicAdd(sums, error);
  atomicAdd(sums + 1, norm);
}
