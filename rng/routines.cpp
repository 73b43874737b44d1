#include "rng/routines.hpp"

#include <algorithm>

#include "kernels/backends/prelude.hpp"
#include "kernels/ir/routines.hpp"
#include "rng/cpu/fill.hpp"
#include "rng/cpu/words.hpp"
#include "rng/sources.hpp"

namespace whitecap::rng {
namespace {

template <whitecap_distribution_kind Kind, typename Real>
void native(double* elements, const std::int64_t* index, std::int64_t count, const void* /*data*/,
            const void* /*constants*/) {
  static const Sampler sampler(
      {.kind = Kind, .type = sizeof(Real) == 8 ? WHITECAP_TYPE_F64 : WHITECAP_TYPE_F32, .b = 1});
  static_assert(kernels::most_native_elements <= cpu_run);
  const Site site = site_at<Philox>(index[0], index[1], 4 * index[2] + index[3]);
  WordReader reader(WHITECAP_PHILOX, {site.seed, site.stream, site.offset, {}, RoundKeys::of(site.seed)});
  std::array<Real, kernels::most_native_elements> values;
  convert_words(sampler, reader.read(0, count * sampler.words), site, count, values.data());
  for (std::int64_t i = 0; i < count; ++i) elements[2 * i] = values[i];
}

struct Definition {
  kernels::Routine routine;
  const char* distribution;
  kernels::NativeRoutine native;
};

constexpr std::array<Definition, 4> definitions{
    {{kernels::uniform_f32, "Uniform<float>", native<WHITECAP_UNIFORM, float>},
     {kernels::uniform_f64, "Uniform<double>", native<WHITECAP_UNIFORM, double>},
     {kernels::normal_f32, "Normal<float>", native<WHITECAP_NORMAL, float>},
     {kernels::normal_f64, "Normal<double>", native<WHITECAP_NORMAL, double>}}};

}  // namespace

std::string routine_source(const kernels::Program& program) {
  std::string text;
  for (const Definition& each : definitions) {
    if (!calls(program, each.routine)) continue;
    text += kernels::routine_head(each.routine) +
            " {\n  re = whitecap::rng::draw_at<whitecap::rng::" + each.distribution +
            ">(index[0], index[1], index[2], index[3]);\n}\n";
  }
  return text.empty() ? text : std::string(draw_header_text()) + text;
}

kernels::HookArguments with_native_routines(kernels::HookArguments hooks) {
  for (const Definition& each : definitions) hooks.native[each.routine] = each.native;
  return hooks;
}

}  // namespace whitecap::rng
