/* Takes the place of cuFFT on a machine with no GPU, and prints the calls that reach it. */
#include <cufftXt.h>
#include <stdio.h>

#define HEARD(...) (printf(__VA_ARGS__), puts(""), fflush(stdout), CUFFT_SUCCESS)

cufftResult cufftCreate(cufftHandle* handle) {
  *handle = 700;
  return CUFFT_SUCCESS;
}

cufftResult cufftDestroy(cufftHandle plan) { return plan == 700 ? CUFFT_SUCCESS : CUFFT_INVALID_PLAN; }

cufftResult cufftMakePlan1d(cufftHandle plan, int nx, cufftType type, int batch, size_t* workSize) {
  *workSize = 4096;
  return nx < 0 ? CUFFT_NOT_IMPLEMENTED : HEARD("MakePlan1d %d %d %#x %d", plan, nx, type, batch);
}

/* It calls its own exported functions, as hipFFT does. The loader sends those calls to the preloaded library. */
cufftResult cufftPlan1d(cufftHandle* plan, int nx, cufftType type, int batch) {
  size_t size = 0;
  cufftCreate(plan);
  return cufftMakePlan1d(*plan, nx, type, batch, &size);
}

cufftResult cufftXtMakePlanMany(cufftHandle plan, int rank, long long* n, long long* inembed, long long istride,
                                long long idist, cudaDataType inputtype, long long* onembed, long long ostride,
                                long long odist, cudaDataType outputtype, long long batch, size_t* workSize,
                                cudaDataType executiontype) {
  *workSize = 4096;
  printf("XtMakePlanMany %d n", plan);
  for (int axis = 0; axis < rank; ++axis) printf(" %lld", n[axis]);
  if (inembed)
    printf(" in %lld %lld %lld out %lld %lld %lld", inembed[rank - 1], istride, idist, onembed[rank - 1], ostride,
           odist);
  return HEARD(" types %d %d %d batch %lld", inputtype, outputtype, executiontype, batch);
}

cufftResult cufftSetAutoAllocation(cufftHandle plan, int autoAllocate) {
  return HEARD("SetAutoAllocation %d %d", plan, autoAllocate);
}

cufftResult cufftSetWorkArea(cufftHandle plan, void* workArea) { return HEARD("SetWorkArea %d %p", plan, workArea); }

cufftResult cufftSetStream(cufftHandle plan, cudaStream_t stream) {
  return HEARD("SetStream %d %p", plan, (void*)stream);
}

cufftResult cufftXtSetCallback(cufftHandle plan, void** callback_routine, cufftXtCallbackType cbType,
                               void** caller_info) {
  return HEARD("XtSetCallback %d %p %d %p", plan, (void*)callback_routine, cbType, (void*)caller_info);
}

cufftResult cufftXtSetGPUs(cufftHandle handle, int nGPUs, int* whichGPUs) {
  return nGPUs > 2 ? CUFFT_INVALID_DEVICE : HEARD("XtSetGPUs %d %d", handle, whichGPUs[1]);
}

cufftResult cufftExecR2C(cufftHandle plan, cufftReal* idata, cufftComplex* odata) {
  return HEARD("ExecR2C %d %td", plan, (char*)idata - (char*)odata);
}

/* A user of cuFFT that is linked into the same file, as with libcufft_static.a. */
int plan_with_a_callback(void) {
  cufftHandle plan;
  const int planned = cufftPlan1d(&plan, 8, CUFFT_C2C, 1);
  const int set = cufftXtSetCallback(plan, NULL, CUFFT_CB_ST_REAL, NULL);
  return planned + set + cufftDestroy(plan);
}
