/* An ordinary cuRAND and cuFFT program, linked against NVIDIA's libraries. It prints four words, then their DFT.
   An argument gives the generator's type. */
#include <cufft.h>
#include <curand.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char** argv) {
  const curandRngType_t type = argc > 1 ? atoi(argv[1]) : CURAND_RNG_PSEUDO_DEFAULT;
  curandGenerator_t generator;
  unsigned words[4];
  if (curandCreateGeneratorHost(&generator, type) != CURAND_STATUS_SUCCESS) return 1;
  if (curandSetPseudoRandomGeneratorSeed(generator, 1234) != CURAND_STATUS_SUCCESS) return 1;
  if (curandGenerate(generator, words, 4) != CURAND_STATUS_SUCCESS) return 1;
  if (curandDestroyGenerator(generator) != CURAND_STATUS_SUCCESS) return 1;
  printf("%u %u %u %u\n", words[0], words[1], words[2], words[3]);

  /* Host memory, which suits only the CPU device. */
  cufftHandle plan;
  cufftDoubleComplex data[4];
  for (int i = 0; i < 4; ++i) data[i] = make_cuDoubleComplex(words[i], 0);
  if (cufftPlan1d(&plan, 4, CUFFT_Z2Z, 1) != CUFFT_SUCCESS) return 2;
  if (cufftExecZ2Z(plan, data, data, CUFFT_FORWARD) != CUFFT_SUCCESS) return 2;
  for (int i = 0; i < 4; ++i) printf("%.0f%+.0fj ", data[i].x, data[i].y);
  return cufftDestroy(plan);
}
