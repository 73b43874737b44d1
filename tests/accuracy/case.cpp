// Prints, parses and lays out cases.
#include "tests/accuracy/case.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <sstream>
#include <stdexcept>

namespace whitecap::accuracy {
namespace {

using plan::Kind;

constexpr std::array kinds{"c2c", "r2c", "c2r", "r2r"};
constexpr std::array precisions{"f32", "f64", "f16", "bf16"};
constexpr std::array symmetries{"dct1", "dct2", "dct3", "dct4", "dst1", "dst2", "dst3", "dst4"};
constexpr std::array data_names{"noise", "positive", "outlier", "nan", "tones"};

/// Calls `visit(name, field)` for each field that follows the axes on a line.
template <class Visit>
void visit_options(Case& test, Visit visit) {
  visit("inverse", test.inverse);
  visit("in-place", test.in_place);
  visit("planar-input", test.problem.planar_input);
  visit("planar-output", test.problem.planar_output);
  visit("overwrite", test.problem.overwrite_input);
  visit("scale", test.scale);
  visit("input-offset", test.input_offset);
  visit("output-offset", test.output_offset);
  visit("limit", test.workspace_limit);
  visit("data", test.data);
  visit("seed", test.seed);
  visit("target", test.target);
}

template <class Number>
std::string write(Number number) {
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.begin(), text.end(), number).ptr};
}
std::string write(bool flag) { return flag ? "" : "no"; }
std::string write(Data data) { return data_names[static_cast<int>(data)]; }
std::string write(const std::string& text) { return text; }

std::string write(const std::vector<plan::Axis>& axes, bool with_symmetry) {
  std::string text;
  for (const plan::Axis& axis : axes) {
    text += (text.empty() ? "" : ",") + write(axis.length) + ":" + write(axis.input_stride) + ":" +
            write(axis.output_stride);
    if (with_symmetry) text += std::string(":") + symmetries[static_cast<int>(axis.symmetry)];
  }
  return text;
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> words;
  std::istringstream stream{std::string(text)};
  for (std::string word; std::getline(stream, word, separator);) {
    if (!word.empty()) words.push_back(word);
  }
  return words;
}

[[noreturn]] void reject(const std::string& word) {
  throw std::invalid_argument("a case cannot contain '" + word + "'");
}

template <class Enum, std::size_t Count>
Enum named(const std::array<const char*, Count>& names, const std::string& word) {
  const auto found = std::find(names.begin(), names.end(), word);
  if (found == names.end()) reject(word);
  return static_cast<Enum>(found - names.begin());
}

template <class Number>
void read(const std::string& word, Number& number) {
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
  if (error != std::errc{} || end != word.data() + word.size()) reject(word);
}
void read(const std::string& word, bool& flag) { flag = word.empty(); }
void read(const std::string& word, Data& data) { data = named<Data>(data_names, word); }
void read(const std::string& word, std::string& text) { text = word; }

/// Returns whether the axes have strides.
bool read(const std::string& text, std::vector<plan::Axis>& axes) {
  bool strided = false;
  for (const std::string& word : split(text, ',')) {
    std::vector<std::string> fields = split(word, ':');
    if (fields.empty() || fields.size() > 4) reject(word);
    plan::Axis& axis = axes.emplace_back();
    read(fields[0], axis.length);
    if (fields.size() % 2 == 0) axis.symmetry = named<plan::Symmetry>(symmetries, fields.back());
    if (fields.size() < 3) continue;
    read(fields[1], axis.input_stride);
    read(fields[2], axis.output_stride);
    strided = true;
  }
  return strided;
}

}  // namespace

std::string to_string(const Case& test) {
  const plan::Problem& problem = test.problem;
  std::string line = std::string(kinds[static_cast<int>(problem.kind)]) + " " +
                     precisions[static_cast<int>(problem.precision)] +
                     " axes=" + write(problem.axes, problem.kind == Kind::r2r);
  if (!problem.batch.empty()) line += " batch=" + write(problem.batch, false);
  const auto options_of = [](Case source) {
    std::vector<std::string> words;
    visit_options(source, [&](const std::string& name, const auto& field) {
      words.push_back(write(field).empty() ? name : name + "=" + write(field));
    });
    return words;
  };
  const std::vector<std::string> defaults = options_of({});
  for (std::size_t i = 0; const std::string& option : options_of(test)) {
    if (option != defaults[i++]) line += " " + option;
  }
  return line;
}

Case parse_case(std::string_view line) {
  const std::vector<std::string> words = split(line, ' ');
  if (words.size() < 3) throw std::invalid_argument("a case starts like 'c2c f32 axes=64,64'");
  Case test{
      .problem = {.kind = named<Kind>(kinds, words[0]), .precision = named<kernels::Scalar>(precisions, words[1])}};
  bool strided = false;
  for (const std::string& word : std::span(words).subspan(2)) {
    const std::string key = word.substr(0, word.find('='));
    const std::string value = word.substr(std::min(word.size(), key.size() + 1));
    bool known = key == "axes" || key == "batch";
    if (known) strided |= read(value, key == "axes" ? test.problem.axes : test.problem.batch);
    visit_options(test, [&](const char* name, auto& field) {
      if (key == name) read(value, field);
      known |= key == name;
    });
    if (!known) reject(word);
  }
  if (!strided) make_dense(test);
  return test;
}

void make_dense(Case& test) {
  plan::Problem& problem = test.problem;
  std::int64_t input = 1;
  std::int64_t output = 1;
  for (std::vector<plan::Axis>* axes : {&problem.axes, &problem.batch}) {
    for (auto axis = axes->rbegin(); axis != axes->rend(); ++axis) {
      axis->input_stride = input;
      axis->output_stride = output;
      const bool halved = &*axis == &problem.axes.back() && (problem.kind == Kind::r2c || problem.kind == Kind::c2r);
      const std::int64_t bins = halved ? axis->length / 2 + 1 : axis->length;
      const std::int64_t values = halved && test.in_place ? 2 * bins : axis->length;
      input *= problem.kind == Kind::c2r ? bins : values;
      output *= problem.kind == Kind::c2r ? values : bins;
    }
  }
}

Shape shape_of(const plan::Problem& problem) {
  Shape shape(problem.axes.size());
  std::ranges::transform(problem.axes, shape.begin(), &plan::Axis::length);
  return shape;
}

Layout::Layout(const plan::Problem& problem, End end) {
  const bool input = end == End::input;
  const bool halved = problem.kind == (input ? Kind::c2r : Kind::r2c);
  complex = halved || problem.kind == Kind::c2c;
  planar = complex && (input ? problem.planar_input : problem.planar_output);
  for (const std::vector<plan::Axis>* axes : {&problem.batch, &problem.axes}) {
    for (const plan::Axis& axis : *axes) {
      lengths.push_back(axis.length);
      strides.push_back(width() * (input ? axis.input_stride : axis.output_stride));
    }
  }
  if (halved) lengths.back() = lengths.back() / 2 + 1;
}

std::int64_t Layout::lowest() const {
  std::int64_t offset = 0;
  for (std::size_t a = 0; a < lengths.size(); ++a) offset += std::min<std::int64_t>(0, (lengths[a] - 1) * strides[a]);
  return offset;
}

std::int64_t Layout::highest() const {
  std::int64_t offset = width();
  for (std::size_t a = 0; a < lengths.size(); ++a) offset += std::max<std::int64_t>(0, (lengths[a] - 1) * strides[a]);
  return offset;
}

Shape Layout::offsets() const {
  Shape outer{0};
  for (std::size_t a = 0; a < lengths.size(); ++a) {
    Shape inner;
    inner.reserve(outer.size() * lengths[a]);
    for (const std::int64_t offset : outer) {
      for (std::int64_t i = 0; i < lengths[a]; ++i) inner.push_back(offset + i * strides[a]);
    }
    outer = std::move(inner);
  }
  return outer;
}

}  // namespace whitecap::accuracy
