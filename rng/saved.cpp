// Writes and reads the saved-state format, which docs/random_format.md defines.
#include "rng/saved.hpp"

#include <algorithm>
#include <charconv>
#include <stdexcept>

#include "rng/engines.hpp"

namespace whitecap::rng {
namespace {

constexpr u64 format_version = 1;

/// Takes words from the text. Any white space separates them.
class Reader {
 public:
  explicit Reader(std::string_view text) : rest_(text) {
    if (rest_.starts_with("\xef\xbb\xbf")) rest_.remove_prefix(3);
  }

  void expect(std::string_view wanted) {
    if (next() != wanted) fail(wanted.empty() ? "nothing more" : "\"" + std::string(wanted) + "\"");
  }

  u64 number(const std::string& what, u64 least = 0, u64 most = ~u64{0}) {
    next();
    u64 value = 0;
    const auto [end, error] = std::from_chars(word_.data(), word_.data() + word_.size(), value);
    if (error != std::errc() || end != word_.data() + word_.size() || value < least || value > most) {
      fail(what + " from " + std::to_string(least) + " to " + std::to_string(most));
    }
    return value;
  }

  u64 field(const std::string& name, u64 least = 0, u64 most = ~u64{0}) {
    expect(name);
    return number("a value for " + name, least, most);
  }

  int choice(const std::string& name, const char* (*name_of)(int)) {
    expect(name);
    next();
    for (int i = 0; name_of(i) != nullptr; ++i) {
      if (word_ == name_of(i)) return i;
    }
    fail("the name of an " + name);
  }

 private:
  std::string_view next() {
    constexpr std::string_view space = " \t\r\n";
    rest_.remove_prefix(std::min(rest_.find_first_not_of(space), rest_.size()));
    word_ = rest_.substr(0, rest_.find_first_of(space));
    rest_.remove_prefix(word_.size());
    return word_;
  }

  [[noreturn]] void fail(const std::string& wanted) const {
    std::string shown(word_.substr(0, 40));
    std::ranges::replace_if(
        shown, [](char c) { return c < ' ' || c > '~'; }, '?');
    throw std::invalid_argument("the saved state " + (shown.empty() ? "is cut short" : "has \"" + shown + "\"") +
                                " where " + wanted + " should be");
  }

  std::string_view rest_;
  std::string_view word_;
};

Lanes read_lanes(Reader& reader, const whitecap_generator_state& state) {
  const u32 count = lane_count(state);
  const bool splits_units = state.engine == WHITECAP_PHILOX && state.ordering != WHITECAP_ORDERING_ROCRAND;
  Lanes lanes;
  lanes.next = reader.field("lane", 0, state.engine == WHITECAP_PHILOX && !splits_units ? 0 : count - 1);
  lanes.skipped = reader.field("skipped", 0, splits_units ? 3 : 0);
  lanes.runs.resize(reader.field("runs", 1, count));
  u64 least = 0;
  for (LaneRun& run : lanes.runs) {
    run.begin = reader.number("a run's first lane", least, least == 0 ? 0 : count - 1);
    run.position = reader.number("a run's position");
    least = run.begin + 1;
  }
  return lanes;
}

}  // namespace

std::string save(const Position& position) {
  const auto& [state, lanes] = position;
  const auto field = [](const std::string& name, u64 value) { return " " + name + " " + std::to_string(value); };
  std::string text = "whitecap-random" + field("version", format_version) + " engine " + engine_name(state.engine) +
                     " ordering " + ordering_name(state.ordering) + field("seed", state.seed) +
                     field("stream", state.stream) + field("offset", state.offset);
  if (state.ordering != WHITECAP_ORDERING_NATIVE) {
    text += field("lane", lanes.next) + field("skipped", lanes.skipped) + field("runs", lanes.runs.size());
    for (const LaneRun& run : lanes.runs) text += field(std::to_string(run.begin), run.position);
  }
  return text + " end";
}

Position restore(std::string_view text) {
  Reader reader(text);
  reader.expect("whitecap-random");
  if (const u64 version = reader.field("version"); version != format_version) {
    throw std::invalid_argument("the saved state has version " + std::to_string(version) +
                                ", and this library reads version " + std::to_string(format_version));
  }
  Position position = starting_position({static_cast<whitecap_engine>(reader.choice("engine", engine_name)),
                                         static_cast<whitecap_ordering>(reader.choice("ordering", ordering_name)),
                                         reader.field("seed"), reader.field("stream"), reader.field("offset")});
  if (position.state.ordering != WHITECAP_ORDERING_NATIVE) position.lanes = read_lanes(reader, position.state);
  reader.expect("end");
  reader.expect("");
  return position;
}

}  // namespace whitecap::rng
