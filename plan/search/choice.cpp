// Reads a pass's choice from the pass, and converts it to and from wisdom's text. docs/tuning.md defines that text.
#include "plan/search/choice.hpp"

#include <algorithm>
#include <array>
#include <charconv>

namespace whitecap::plan {
namespace {

/// Takes a text apart from its start. Whatever is missing reads as absent or as 0.
class Reader {
 public:
  explicit Reader(std::string_view text) : rest_(text) {}

  bool skip(std::string_view word) {
    const bool found = rest_.starts_with(word);
    if (found) rest_.remove_prefix(word.size());
    return found;
  }

  void expect(std::string_view word) { valid_ = skip(word) && valid_; }

  std::int64_t number() {
    std::int64_t value = 0;
    const char* const end = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value).ptr;
    rest_.remove_prefix(end - rest_.data());
    valid_ = valid_ && value > 0;
    return value;
  }

  [[nodiscard]] bool read_all() const { return valid_ && rest_.empty(); }

 private:
  std::string_view rest_;
  bool valid_ = true;
};

/// The marks in which the two versions differ.
struct Marks {
  std::string_view next_step;
  std::string_view next_stage;
  std::string_view next_remote_stage;
  std::string_view inverse;
};
constexpr Marks version_1{" ", " | ", " || ", "'"};
constexpr Marks version_2{"+", "/", "//", "i"};

Choice::Step read_step(Reader& reader, const Marks& marks) {
  for (std::size_t kind = 0; kind < sequence_words.size(); ++kind) {
    if (reader.skip(sequence_words[kind])) return {.sequence = static_cast<kernels::Sequence::Kind>(kind)};
  }
  return {.radix = reader.number(), .real = reader.skip("r"), .inverse = reader.skip(marks.inverse)};
}

std::vector<Choice::Stage> read_stages(Reader& reader, const Marks& marks) {
  std::vector<Choice::Stage> stages(1);
  while (true) {
    if (!reader.skip("copy")) stages.back().steps.push_back(read_step(reader, marks));
    if (reader.skip(marks.next_remote_stage)) {
      stages.push_back({.remote = true});
    } else if (reader.skip(marks.next_stage)) {
      stages.emplace_back();
    } else if (!reader.skip(marks.next_step)) {
      return stages;
    }
  }
}

std::vector<std::int64_t> read_widths(Reader& reader) {
  std::vector<std::int64_t> widths{reader.number()};
  while (reader.skip("x")) widths.push_back(reader.number());
  std::erase(widths, 1);
  return widths;
}

std::string print_step(const Choice::Step& step) {
  if (step.radix == 0) return std::string(sequence_words.at(static_cast<std::size_t>(step.sequence)));
  return std::to_string(step.radix).append(step.real ? "r" : "").append(step.inverse ? version_2.inverse : "");
}

}  // namespace

Choice choice_of(const kernels::Pass& pass) {
  Choice choice{.cluster = pass.cluster, .threads = pass.threads, .resident = pass.resident};
  for (std::size_t s = 0; s < pass.stages.size(); ++s) {
    Choice::Stage& stage = choice.stages.emplace_back();
    stage.remote = s > 0 && pass.stages[s].spread != pass.stages[s - 1].spread;
    for (const kernels::Step& step : pass.stages[s].steps) {
      if (const auto* butterfly = std::get_if<kernels::Butterfly>(&step)) {
        stage.steps.push_back({pass.radix(*butterfly), butterfly->real, butterfly->inverse});
      } else if (const auto* product = std::get_if<kernels::Product>(&step)) {
        stage.steps.push_back({.sequence = product->sequence.kind});
      }
    }
  }
  for (const kernels::Spectator& spectator : pass.spectators) {
    if (spectator.width > 1) choice.widths.push_back(spectator.width);
  }
  return choice;
}

Choices choices_of(const Schedule& schedule) {
  Choices choices;
  for (const ScheduledPass& scheduled : schedule.passes) choices.push_back(choice_of(scheduled.pass));
  return choices;
}

std::string print_choice(const Choice& choice) {
  if (!choice.unknown.empty()) return choice.unknown;
  std::string stages;
  for (const Choice::Stage& stage : choice.stages) {
    std::string steps;
    for (const Choice::Step& step : stage.steps)
      steps.append(steps.empty() ? "" : version_2.next_step) += print_step(step);
    if (!stages.empty()) stages += stage.remote ? version_2.next_remote_stage : version_2.next_stage;
    stages += steps.empty() ? "copy" : steps;
  }
  std::string widths;
  for (const std::int64_t width : choice.widths) widths.append(widths.empty() ? "" : "x") += std::to_string(width);
  return "stages=" + stages + " widths=" + (widths.empty() ? "1" : widths) +
         " cluster=" + std::to_string(choice.cluster) + " threads=" + std::to_string(choice.threads) +
         " resident=" + std::to_string(choice.resident);
}

Choice parse_choice(std::string_view text) {
  Reader reader(text);
  const auto field = [&](std::string_view name) -> Reader& {
    reader.expect(name);
    return reader;
  };
  const Choice choice{.stages = read_stages(field("stages="), version_2),
                      .widths = read_widths(field(" widths=")),
                      .cluster = field(" cluster=").number(),
                      .threads = field(" threads=").number(),
                      .resident = field(" resident=").number()};
  return reader.read_all() ? choice : Choice{.unknown = std::string(text)};
}

Choice parse_version_1_choice(std::string_view text) {
  Reader reader(text);
  Choice choice;
  reader.expect("stages ");
  choice.stages = read_stages(reader, version_1);
  reader.expect(", ");
  choice.widths = read_widths(reader);
  reader.expect(" wide, ");
  if (reader.skip("clusters of ")) {
    choice.cluster = reader.number();
    reader.expect(" x ");
  }
  choice.threads = reader.number();
  reader.expect(choice.threads == 1 ? " thread, " : " threads, ");
  choice.resident = reader.number();
  reader.expect(" resident");
  // Text that stays unknown is written into a file of version 2, so it must mean there what it means now.
  return reader.read_all() ? choice : parse_choice(text);
}

}  // namespace whitecap::plan
