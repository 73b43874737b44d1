// A user's kernel, built by nvcc with its default contraction, must draw what the library's fills write.
#include <cstdio>
#include <cstring>
#include <whitecap/device/random.hpp>
#include <whitecap/whitecap.hpp>

namespace rng = whitecap::rng;

constexpr int threads = 256;
constexpr int each = 1001;
constexpr int skipped = 77;

template <typename Engine, typename Distribution>
__global__ void draw(typename Distribution::Value* values, Distribution distribution) {
  rng::Generator<Engine> generator(/*seed=*/5, /*stream=*/6, /*offset=*/threadIdx.x * each * Distribution::words);
  for (int i = 0; i < each; ++i) values[threadIdx.x * each + i] = generator(distribution);
}

template <typename Engine, typename Distribution>
int mismatches(const whitecap::Context& gpu, const Distribution& ours, const whitecap_distribution& theirs) {
  using Value = typename Distribution::Value;
  const whitecap::Buffer<Value> drawn(gpu, threads * each);
  draw<Engine><<<1, threads>>>(drawn.data(), ours);
  std::vector<Value> filled(drawn.size());
  whitecap::Generator(whitecap::Context("cpu"), 5, static_cast<whitecap_engine>(Engine::id), 6)
      .fill(theirs, filled.data(), threads * each);
  const bool same = std::memcmp(drawn.download().data(), filled.data(), drawn.bytes()) == 0;
  std::printf("engine %u, kind %d, type %d: %s\n", Engine::id, theirs.kind, theirs.type, same ? "same" : "DIFFERENT");
  return same ? 0 : 1;
}

int main() {
  const whitecap::Context gpu;
  if (gpu.device() != "cuda:0") return skipped;
  return mismatches<rng::Philox>(gpu, rng::Normal<float>(1, 3), whitecap_normal(WHITECAP_TYPE_F32, 1, 3)) +
         mismatches<rng::Philox>(gpu, rng::Poisson<int>(33), whitecap_poisson(WHITECAP_TYPE_I32, 33)) +
         mismatches<rng::Philox>(gpu, rng::Exponential<float>(3), whitecap_exponential(WHITECAP_TYPE_F32, 3)) +
         mismatches<rng::Xorwow>(gpu, rng::LogNormal<double>(1, 3), whitecap_log_normal(WHITECAP_TYPE_F64, 1, 3)) +
         mismatches<rng::Xorwow>(gpu, rng::Uniform<rng::Half>(0.1, 7),
                                 whitecap_uniform(WHITECAP_TYPE_F16, 0.1, 7, WHITECAP_CLOSED_OPEN)) +
         mismatches<rng::Mrg32k3a>(gpu, rng::Gamma<double>(0.7, 2), whitecap_gamma(WHITECAP_TYPE_F64, 0.7, 2));
}
