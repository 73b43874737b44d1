// Reads suites, and draws random ones.
#include "clients/bench/suite.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <optional>
#include <random>
#include <regex>
#include <set>
#include <sstream>
#include <stdexcept>

namespace whitecap::bench {
namespace {

using clients::Transform;

constexpr std::size_t batch_bytes = std::size_t{512} << 20;
constexpr std::size_t longest_line = 400;

enum class Sort { power_of_two, even_smooth, odd_smooth, prime, even_rough, odd_rough };

Sort sort_of(std::int64_t n) {
  if (std::has_single_bit(static_cast<std::uint64_t>(n))) return Sort::power_of_two;
  std::int64_t rest = n;
  for (std::int64_t factor = 2; factor * factor <= rest; ++factor) {
    while (rest % factor == 0 && rest > factor) rest /= factor;
  }
  const std::int64_t largest_factor = rest;
  if (largest_factor <= 7) return n % 2 == 0 ? Sort::even_smooth : Sort::odd_smooth;
  if (largest_factor == n) return Sort::prime;
  return n % 2 == 0 ? Sort::even_rough : Sort::odd_rough;
}

/// The first length of a sort from about 2^exponent on.
std::int64_t nearest(Sort sort, double exponent) {
  if (sort == Sort::power_of_two) return std::int64_t{1} << std::lround(exponent);
  std::int64_t length = std::llround(std::exp2(exponent));
  while (sort_of(length) != sort) ++length;
  return length;
}

/// A length of n's sort, from about n / 2^octaves to n * 2^octaves as `fraction` goes from 0 to 1.
std::int64_t neighbour(std::int64_t n, double octaves, double fraction) {
  return nearest(sort_of(n), std::max(3.0, std::log2(static_cast<double>(n)) + octaves * (2 * fraction - 1)));
}

Transform without_batch(Transform transform) {
  transform.batch = 1;
  return transform;
}

constexpr std::array<std::string_view, 3> layout_names{"", "in-place", "interleaved"};

Case read_case(const std::string& line) {
  static const std::regex form(R"((\S+)\s+(c2c|r2c|c2r|d[cs]t[1-4])\s+(f32|f64|b?f16)\s+(\S+)\s+([1-9]\d{0,12}))"
                               R"((?:\s+(\d+\.\d+)\s+\d+\.\d+\s+(\d+\.\d+)|\s+(in-place|interleaved))?\s*)");
  std::smatch field;
  if (line.size() > longest_line || !std::regex_match(line, field, form)) {
    throw std::invalid_argument("'" + line.substr(0, longest_line) +
                                "' is not a case: give GROUP KIND PRECISION SHAPE BATCH [in-place|interleaved]");
  }
  Transform transform{.precision = clients::precision_names.at(field[3]),
                      .shape = clients::parse_shape(field.str(4)),
                      .batch = std::stoll(field[5])};
  transform.set_kind(field[2]);
  return {field[1], transform, field[6].matched ? std::stod(field[7]) / std::stod(field[6]) : 0,
          Layout(std::ranges::find(layout_names, field.str(8)) - layout_names.begin())};
}

/// The standard's distributions differ between libraries; its engines do not.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}

  double uniform() { return std::ldexp(static_cast<double>(engine_() >> 11), -53); }
  double between(double low, double high) { return low + (high - low) * uniform(); }
  template <class Value>
  Value one_of(std::initializer_list<Value> values) {
    return values.begin()[engine_() % values.size()];
  }

 private:
  std::mt19937_64 engine_;
};

struct Regime {
  const char* group;
  std::vector<const char*> kinds;
  std::array<double, 2> mebibytes;  ///< The least and the most input.
  std::optional<whitecap_precision> precision;
  Layout layout = Layout::dense;
  bool any_length = false;  ///< As cameras, scanners and recordings give them.
};

Case draw_case(const Regime& regime, std::size_t number, Dice& dice) {
  Transform transform{.precision = regime.precision.value_or(dice.uniform() < 0.2 ? WHITECAP_F64 : WHITECAP_F32)};
  transform.set_kind(regime.kinds[number % regime.kinds.size()]);
  const double bytes = std::exp2(20 + dice.between(std::log2(regime.mebibytes[0]), std::log2(regime.mebibytes[1])));
  const bool half = clients::real_bytes(transform.precision) == 2;
  const double most_bits =
      std::min(std::log2(bytes / 16) - (regime.layout == Layout::interleaved ? 6 : 0), half ? 22.0 : 25.0);
  const int rank = dice.one_of({1, 1, 2, 2, 3});
  const double bits = dice.between(std::min(most_bits, regime.any_length ? 8.0 + 4 * rank : 3.0 + 4 * rank), most_bits);
  // cuFFT has 16-bit transforms only of powers of two.
  const Sort sort = half || dice.uniform() < 0.5 ? Sort::power_of_two : Sort::even_smooth;
  for (int axis = 0; axis < rank; ++axis) {
    const double exponent = bits / rank + (rank > 1 ? dice.between(-0.5, 0.5) : 0);
    transform.shape.push_back(regime.any_length ? std::llround(std::exp2(exponent)) : nearest(sort, exponent));
  }
  transform.batch = std::max<std::int64_t>(1, std::llround(bytes / static_cast<double>(transform.input_bytes())));
  return {.group = regime.group, .transform = transform, .layout = regime.layout};
}

}  // namespace

Problem Case::problem() const {
  Problem problem = clients::dense_problem(transform, placement());
  if (layout != Layout::interleaved || problem.batch_axes.empty()) return problem;
  for (whitecap_axis& axis : problem.axes) {
    axis.input_stride *= transform.batch;
    axis.output_stride *= transform.batch;
  }
  problem.batch_axes[0] = {transform.batch, 1, 1};
  return problem;
}

std::string Case::line() const {
  std::string fields = name() + " " + std::to_string(transform.batch);
  if (layout != Layout::dense) fields.append(" ").append(layout_names.at(static_cast<std::size_t>(layout)));
  std::ranges::replace(fields, ' ', '\t');
  return fields;
}

std::vector<Case> read_suite(std::istream& lines) {
  std::vector<Case> cases;
  for (std::string line; std::getline(lines >> std::ws, line);) {
    static const std::regex titles(R"(\S*group\s+kind\s+precision\s+shape\s+batch[\w\t ]*\r?)", std::regex::icase);
    const bool header = line.size() <= longest_line && std::regex_match(line, titles);
    if (!header && !line.starts_with('#')) cases.push_back(read_case(line));
  }
  return cases;
}

std::vector<Case> standard_suite() {
  std::istringstream lines(
#include "suite.inc"
  );
  return read_suite(lines);
}

std::vector<Case> random_suite(int count, std::uint64_t seed) {
  const std::vector<Case> models = standard_suite();
  std::set<Transform> taken;
  for (const Case& model : models) taken.insert(without_batch(model.transform));

  Dice dice(seed);
  std::vector<Case> cases;
  for (int attempt = 0; std::ssize(cases) < count; ++attempt) {
    // One model from each slice of the suite keeps the groups' shares. Powers of two run out, so each failed attempt
    // looks farther, and in the end at any model.
    const double position =
        attempt < 100 ? (static_cast<double>(cases.size()) + dice.uniform()) / count : dice.uniform();
    const Case& model = models[static_cast<std::size_t>(position * static_cast<double>(models.size()))];
    const double octaves = 1 + 0.02 * (attempt % 100);

    Transform transform = without_batch(model.transform);
    for (std::int64_t& length : transform.shape) length = neighbour(length, octaves, dice.uniform());
    const bool single = model.group == "single";
    const std::size_t bytes = transform.input_bytes();
    if (bytes > (single ? batch_bytes / 32 : 2 * batch_bytes) || !taken.insert(transform).second) continue;

    if (!single) transform.batch = static_cast<std::int64_t>((batch_bytes + bytes / 2) / bytes);
    cases.push_back({model.group, transform});
    attempt = -1;
  }
  std::ranges::stable_sort(cases, {},
                           [&](const Case& each) { return std::ranges::find(models, each.group, &Case::group); });
  return cases;
}

std::vector<Case> regime_suite(int count, std::uint64_t seed) {
  const std::vector usual{"c2c", "r2c"};
  const std::array large{128.0, 512.0};
  const std::vector<Regime> regimes{{"small", usual, {1.0 / 32, 0.7}},
                                    {"mid", usual, {4, 16}},
                                    {"huge", usual, {1024, 4096}},
                                    {"in-place", usual, large, {}, Layout::in_place},
                                    {"interleaved", usual, large, {}, Layout::interleaved},
                                    {"f16", usual, large, WHITECAP_F16},
                                    {"bf16", usual, large, WHITECAP_BF16},
                                    {"awkward", usual, {32, 512}, {}, Layout::dense, true},
                                    {"cosine", {"dct2", "dct3", "dct2", "dst1", "dct4"}, large},
                                    {"c2r", {"c2r"}, large}};
  Dice dice(seed);
  std::vector<Case> cases;
  for (const Regime& regime : regimes) {
    for (int number = 0; number < count; ++number) cases.push_back(draw_case(regime, number, dice));
  }
  return cases;
}

std::vector<Case> shrunk(std::vector<Case> cases, std::size_t bytes) {
  for (Case& each : cases) {
    const auto fits = static_cast<std::int64_t>(bytes / without_batch(each.transform).input_bytes());
    if (fits < each.transform.batch) each.vkfft_copies = 0;
    each.transform.batch = std::min(each.transform.batch, fits);
  }
  std::erase_if(cases, [](const Case& each) { return each.transform.batch == 0; });
  return cases;
}

}  // namespace whitecap::bench
