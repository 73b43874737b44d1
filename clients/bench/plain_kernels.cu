// The benchmark's own kernels, compiled at run time by NVRTC or hiprtc.
typedef unsigned long long Count;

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

// SplitMix64's finaliser of the index.
extern "C" __global__ void noise(void* destination, Count count, int is_f64) {
  for (Count i = thread_index(); i < count; i += thread_count()) {
    Count bits = (i + 1) * 0x9e3779b97f4a7c15ull;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9ull;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebull;
    const double value = static_cast<long long>(bits ^ (bits >> 31)) / 9223372036854775808.0;
    if (is_f64) {
      static_cast<double*>(destination)[i] = value;
    } else {
      static_cast<float*>(destination)[i] = static_cast<float>(value);
    }
  }
}

__device__ double element(const void* array, Count i, int is_f64) {
  return is_f64 ? static_cast<const double*>(array)[i] : static_cast<const float*>(array)[i];
}

// Adds the squared differences to sums[0] and the reference's squares to sums[1].
extern "C" __global__ void compare(const void* values, const void* reference, Count count, int is_f64, double* sums) {
  double error = 0;
  double norm = 0;
  for (Count i = thread_index(); i < count; i += thread_count()) {
    const double expected = element(reference, i, is_f64);
    const double deviation = element(values, i, is_f64) - expected;
    error += deviation * deviation;
    norm += expected * expected;
  }
  atomicAdd(sums, error);
  atomicAdd(sums + 1, norm);
}
