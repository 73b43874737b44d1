// Ordinary users of cuFFT, cuFFTW and cuRAND. The argument names one, which prints its statuses and some of its
// results.
#include <cuda.h>
#include <cufftXt.h>
#include <cufftw.h>
#include <curand.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <map>
#include <string>
#include <thread>
#include <vector>

namespace {

constexpr int size = 1 << 20;

void say(int status) { std::printf("%d ", status); }

float* array() {
  std::vector<float> values(size);
  for (int i = 0; i < size; ++i) values[i] = std::sin(0.37 * i * (i % 11));
  float* data = nullptr;
  cudaMalloc(&data, sizeof(float) * size);
  cudaMemcpy(data, values.data(), sizeof(float) * size, cudaMemcpyHostToDevice);
  cudaDeviceSynchronize();
  return data;
}

void show(const float* data, double scale = 1) {
  float values[24];
  say(cudaDeviceSynchronize());
  cudaMemcpy(values, data, sizeof values, cudaMemcpyDefault);
  for (const float value : values) std::printf("%.8g ", value * scale);
}

void run(cufftHandle plan) {
  float* const output = array();
  say(cufftXtExec(plan, array(), output, CUFFT_FORWARD));
  show(output);
  say(cufftDestroy(plan));
}

cufftHandle created() {
  cufftHandle plan = 0;
  say(cufftCreate(&plan));
  return plan;
}

void make_and_run(cufftHandle plan, int length) {
  std::size_t bytes = 0;
  say(cufftMakePlan1d(plan, length, CUFFT_C2C, 2, &bytes));
  run(plan);
}

template <typename Work>
void capture_and_replay(const Work& work, const float* output) {
  cudaStream_t stream = nullptr;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t instance = nullptr;
  cudaStreamCreate(&stream);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  work(stream);
  say(cudaStreamEndCapture(stream, &graph));
  cudaGraphInstantiate(&instance, graph);
  for (int replay = 0; replay < 2; ++replay) {
    say(cudaGraphLaunch(instance, stream));
    show(output);
  }
}

void plain() { make_and_run(created(), 100000); }

// The second reset leaves a plan behind, which is destroyed only after another has been made.
void reset() {
  plain();
  cudaDeviceReset();
  plain();
  cufftHandle survivor = 0;
  cufftPlan1d(&survivor, 100000, CUFFT_C2C, 2);
  cufftXtExec(survivor, array(), array(), CUFFT_FORWARD);
  cudaDeviceReset();
  plain();
  cufftDestroy(survivor);
  plain();
}

void own_contexts() {
  cuInit(0);
  for (int round = 0; round < 3; ++round) {
    CUcontext context = nullptr;
    say(cuCtxCreate_v4(&context, nullptr, 0, 0));
    plain();
    say(cuCtxDestroy(context));
  }
  plain();
}

void guru() {
  std::vector<float> data(2 * 6 * 10 * 3);
  for (std::size_t i = 0; i < data.size(); ++i) data[i] = std::cos(0.1 * i * i);
  const fftwf_iodim axes[] = {{6, 10, 10}, {10, 1, 1}};
  const fftwf_iodim batch{3, 60, 60};
  auto* const values = reinterpret_cast<fftwf_complex*>(data.data());
  const fftwf_plan plan = fftwf_plan_guru_dft(2, axes, 1, &batch, values, values, FFTW_FORWARD, FFTW_ESTIMATE);
  fftwf_execute(plan);
  fftwf_destroy_plan(plan);
  for (const float value : data) std::printf("%.8g ", value);
}

void fftw_basic() {
  std::vector<float> data(30 * 14);
  fftwf_complex spectrum[30 * 8];
  for (std::size_t i = 0; i < data.size(); ++i) data[i] = std::cos(0.1 * i * i);
  const fftwf_plan plan = fftwf_plan_dft_r2c_2d(30, 14, data.data(), spectrum, FFTW_ESTIMATE);
  fftwf_execute(plan);
  fftwf_destroy_plan(plan);
  for (const auto& value : spectrum) std::printf("%.8g %.8g ", value[0], value[1]);
}

// Each thread has its own stream behind the one handle, and each plan needs a work area.
void threads() {
  std::vector<float*> arrays{array(), array(), array(), array()};
  std::vector<std::thread> all;
  for (float* const data : arrays) {
    all.emplace_back([data] {
      cufftHandle plan = 0;
      cudaSetDevice(0);
      cufftPlan1d(&plan, size / 2, CUFFT_C2C, 1);
      cufftSetStream(plan, cudaStreamPerThread);
      for (int step = 0; step < 4; ++step) cufftXtExec(plan, data, data, step % 2 == 0 ? CUFFT_FORWARD : CUFFT_INVERSE);
      cudaStreamSynchronize(cudaStreamPerThread);
      cufftDestroy(plan);
    });
  }
  for (std::thread& thread : all) thread.join();
  for (const float* const data : arrays) show(data, 4.0 / size / size);
}

__global__ void delay() {
  for (const long long start = clock64(); clock64() - start < 1'000'000'000;) {
  }
}

// Only cufftDestroy waits for the result.
void pinned_memory() {
  float* data = nullptr;
  cufftHandle plan = 0;
  cudaMallocHost(&data, sizeof(float) * size);
  float* const input = array();
  say(cufftPlan2d(&plan, 16, 64, CUFFT_R2C));
  say(cufftXtExec(plan, input + 100, data, CUFFT_FORWARD));
  delay<<<1, 1>>>();
  say(cufftXtExec(plan, input, data, CUFFT_FORWARD));
  say(cufftDestroy(plan));
  for (int i = 0; i < 24; ++i) std::printf("%.8g ", data[i]);
}

// The plan outlives its stream, and main.
void late_destruction() {
  static cufftHandle plan = 0;
  std::atexit([] { cufftDestroy(plan); });
  cudaStream_t stream = nullptr;
  float* const data = array();
  cudaStreamCreate(&stream);
  say(cufftPlan1d(&plan, 1024, CUFFT_C2C, 2));
  say(cufftSetStream(plan, stream));
  for (const int direction : {CUFFT_FORWARD, CUFFT_INVERSE}) say(cufftXtExec(plan, data, data, direction));
  cudaStreamDestroy(stream);
  show(data, 1.0 / 1024);
}

void callback() {
  std::ifstream file("callback.fatbin", std::ios::binary);
  const std::string code(std::istreambuf_iterator<char>(file), {});
  const cufftHandle plan = created();
  say(cufftXtSetJITCallback(plan, "ramp", code.data(), code.size(), CUFFT_CB_LD_COMPLEX, nullptr));
  make_and_run(plan, 1024);
}

__device__ cufftComplex doubled(void* input, std::size_t offset, void*, void*) {
  const cufftComplex x = static_cast<cufftComplex*>(input)[offset];
  return {2 * x.x, x.y};
}
__device__ cufftCallbackLoadC doubled_pointer = doubled;

void late_callback() {
  cufftHandle plan = 0;
  void* routine = nullptr;
  say(cufftPlan1d(&plan, 1024, CUFFT_C2C, 2));
  cudaMemcpyFromSymbol(&routine, doubled_pointer, sizeof routine);
  say(cufftXtSetCallback(plan, &routine, CUFFT_CB_LD_COMPLEX, nullptr));
  run(plan);
}

void properties() {
  const cufftHandle plan = created();
  long long value = 0;
  say(cufftSetPlanPropertyInt64(plan, NVFFT_PLAN_PROPERTY_INT64_PATIENT_JIT, 1));
  say(cufftGetPlanPropertyInt64(plan, NVFFT_PLAN_PROPERTY_INT64_PATIENT_JIT, &value));
  say(static_cast<int>(value));
  make_and_run(plan, 4096);
}

void late_property() {
  cufftHandle plan = 0;
  long long value = 0;
  say(cufftPlan1d(&plan, 100000, CUFFT_C2C, 2));
  say(cufftXtExec(plan, array(), array(), CUFFT_FORWARD));
  say(cufftGetPlanPropertyInt64(plan, NVFFT_PLAN_PROPERTY_INT64_PATIENT_JIT, &value));
  run(plan);
}

void long_guru() {
  std::vector<float> data(2 * 100000 * 2);
  for (std::size_t i = 0; i < data.size(); ++i) data[i] = std::cos(0.1 * i * i);
  const fftwf_iodim axis{100000, 1, 1};
  const fftwf_iodim batch{2, 100000, 100000};
  auto* const values = reinterpret_cast<fftwf_complex*>(data.data());
  fftwf_execute(fftwf_plan_guru_dft(1, &axis, 1, &batch, values, values, FFTW_FORWARD, FFTW_ESTIMATE));
  for (int i = 0; i < 24; ++i) std::printf("%.8g ", data[i]);
}

// cuFFT takes one GPU twice.
void several_gpus() {
  const cufftHandle plan = created();
  int gpus[] = {0, 0};
  std::size_t bytes[2];
  cudaLibXtDesc* data = nullptr;
  std::vector<float> values(2 * 64 * 64);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = std::cos(0.1 * i * i);
  say(cufftXtSetGPUs(plan, 2, gpus));
  say(cufftMakePlan2d(plan, 64, 64, CUFFT_C2C, bytes));
  say(cufftXtMalloc(plan, &data, CUFFT_XT_FORMAT_INPLACE));
  say(cufftXtMemcpy(plan, data, values.data(), CUFFT_COPY_HOST_TO_DEVICE));
  say(cufftXtExecDescriptorC2C(plan, data, data, CUFFT_FORWARD));
  say(cufftXtMemcpy(plan, values.data(), data, CUFFT_COPY_DEVICE_TO_HOST));
  say(cufftXtFree(data));
  for (int i = 0; i < 24; ++i) std::printf("%.8g ", values[i]);
}

cufftHandle strided_real_plan() {
  cufftHandle plan = 0;
  int n = 1000;
  say(cufftPlanMany(&plan, 1, &n, &n, 2, 4000, &n, 2, 2000, CUFFT_R2C, 3));
  return plan;
}

void strided_in_place() {
  float* const data = array();
  say(cufftXtExec(strided_real_plan(), data, data, CUFFT_FORWARD));
  show(data);
}

void strided_in_a_graph() {
  const cufftHandle plan = strided_real_plan();
  float* const data = array();
  const auto work = [&](cudaStream_t stream) {
    say(cufftSetStream(plan, stream));
    say(cufftXtExec(plan, data, data, CUFFT_FORWARD));
  };
  capture_and_replay(work, data);
}

void element_aligned() {
  for (int n : {7, 64, 1009}) {
    for (const int stride : {1, 2}) {
      cufftHandle plan = 0;
      float* const output = array();
      say(cufftPlanMany(&plan, 1, &n, &n, stride, 4000, &n, 1, 2000, CUFFT_R2C, 3));
      say(cufftExecR2C(plan, array() + 1, reinterpret_cast<cufftComplex*>(output)));
      show(output);
    }
  }
}

// Nothing announces the capture: the generator has only met the default stream, and was reseeded many times.
void draws_in_a_graph() {
  for (const curandRngType_t type : {CURAND_RNG_PSEUDO_XORWOW, CURAND_RNG_PSEUDO_MRG32K3A,
                                     CURAND_RNG_PSEUDO_PHILOX4_32_10, CURAND_RNG_QUASI_SOBOL32}) {
    curandGenerator_t generator = nullptr;
    float* const data = array();
    say(curandCreateGenerator(&generator, type));
    for (int round = 0; round < 30; ++round) {
      curandSetPseudoRandomGeneratorSeed(generator, round / 2);
      if (round % 3 == 0) say(curandSetGeneratorOffset(generator, round));
      say(curandGenerateNormal(generator, data, 5000, 0, 1));
    }
    say(curandGenerateUniform(generator, data, 333));
    show(data);
    const auto work = [&](cudaStream_t stream) {
      say(curandSetStream(generator, stream));
      say(curandGenerateUniform(generator, data, 1000));
    };
    capture_and_replay(work, data);
    say(curandGenerateUniform(generator, data, 1000));
    show(data);
  }
}

void short_draws() {
  curandGenerator_t generator = nullptr;
  float* const data = array();
  curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT);
  for (int draw = 0; draw < 300; ++draw) say(curandGenerateUniform(generator, data, 1001));
  show(data);
}

void first_draw_in_a_graph() {
  curandGenerator_t generator = nullptr;
  float* const data = array();
  curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT);
  const auto work = [&](cudaStream_t stream) {
    curandSetStream(generator, stream);
    say(curandGenerateUniform(generator, data, 1000));
  };
  capture_and_replay(work, data);
}

void other_generators() {
  for (const curandRngType_t type :
       {CURAND_RNG_PSEUDO_MTGP32, CURAND_RNG_QUASI_SCRAMBLED_SOBOL32, CURAND_RNG_PSEUDO_XORWOW}) {
    curandGenerator_t generator = nullptr;
    float* const data = array();
    say(curandCreateGenerator(&generator, type));
    say(curandSetGeneratorOrdering(generator, CURAND_ORDERING_PSEUDO_DYNAMIC));
    say(curandGenerateNormal(generator, data, 1 << 19, 0, 1));
    show(data + 500000);
    say(curandDestroyGenerator(generator));
  }
}

}  // namespace

#define PROGRAM(name) \
  { #name, name }

int main(int /*argc*/, char** argv) {
  const std::map<std::string, void (*)()> programs{PROGRAM(plain),
                                                   PROGRAM(reset),
                                                   PROGRAM(own_contexts),
                                                   PROGRAM(guru),
                                                   PROGRAM(fftw_basic),
                                                   PROGRAM(threads),
                                                   PROGRAM(pinned_memory),
                                                   PROGRAM(late_destruction),
                                                   PROGRAM(callback),
                                                   PROGRAM(late_callback),
                                                   PROGRAM(properties),
                                                   PROGRAM(late_property),
                                                   PROGRAM(long_guru),
                                                   PROGRAM(short_draws),
                                                   PROGRAM(several_gpus),
                                                   PROGRAM(strided_in_place),
                                                   PROGRAM(strided_in_a_graph),
                                                   PROGRAM(element_aligned),
                                                   PROGRAM(draws_in_a_graph),
                                                   PROGRAM(first_draw_in_a_graph),
                                                   PROGRAM(other_generators)};
  programs.at(argv[1])();
}
