// The load callback of the program `callback` in programs.cu, which cuFFT links at run time.
#include <cufftXt.h>

__device__ cufftComplex ramp(void* input, unsigned long long offset, void*, void*) {
  const cufftComplex x = static_cast<cufftComplex*>(input)[offset];
  return {x.x * (offset % 7), x.y};
}
