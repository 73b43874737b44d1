// Reads suites, and draws random ones.
#include "clients/bench/suite.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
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

/// A length of n's sort, from about n / 2^octaves to n * 2^octaves as `fraction` goes from 0 to 1.
std::int64_t neighbour(std::int64_t n, double octaves, double fraction) {
  const double exponent = std::max(3.0, std::log2(static_cast<double>(n)) + octaves * (2 * fraction - 1));
  const Sort sort = sort_of(n);
  if (sort == Sort::power_of_two) return std::int64_t{1} << std::lround(exponent);
  std::int64_t length = std::llround(std::exp2(exponent));
  while (sort_of(length) != sort) ++length;
  return length;
}

Transform without_batch(Transform transform) {
  transform.batch = 1;
  return transform;
}

Case read_case(const std::string& line) {
  static const std::regex form(R"((\S+)\s+(c2c|r2c|c2r)\s+(f32|f64)\s+(\S+)\s+([1-9]\d{0,12}))"
                               R"((?:\s+(\d+\.\d+)\s+\d+\.\d+\s+(\d+\.\d+))?\s*)");
  std::smatch field;
  if (line.size() > longest_line || !std::regex_match(line, field, form)) {
    throw std::invalid_argument("'" + line.substr(0, longest_line) +
                                "' is not a case: give GROUP c2c|r2c|c2r f32|f64 SHAPE BATCH");
  }
  Transform transform{.precision = clients::precision_names.at(field[3]),
                      .shape = clients::parse_shape(field.str(4)),
                      .batch = std::stoll(field[5])};
  transform.set_kind(field[2]);
  return {field[1], transform, field[6].matched ? std::stod(field[7]) / std::stod(field[6]) : 0};
}

}  // namespace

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

  // The standard's distributions differ between libraries; its engines do not.
  std::mt19937_64 engine(seed);
  const auto uniform = [&] { return std::ldexp(static_cast<double>(engine() >> 11), -53); };

  std::vector<Case> cases;
  for (int attempt = 0; std::ssize(cases) < count; ++attempt) {
    // One model from each slice of the suite keeps the groups' shares. Powers of two run out, so each failed attempt
    // looks farther, and in the end at any model.
    const double position = attempt < 100 ? (static_cast<double>(cases.size()) + uniform()) / count : uniform();
    const Case& model = models[static_cast<std::size_t>(position * static_cast<double>(models.size()))];
    const double octaves = 1 + 0.02 * (attempt % 100);

    Transform transform = without_batch(model.transform);
    for (std::int64_t& length : transform.shape) length = neighbour(length, octaves, uniform());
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
