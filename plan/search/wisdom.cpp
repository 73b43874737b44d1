// Wisdom: what tuning found, and its text. docs/tuning.md defines the format.
#include "plan/search/wisdom.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <set>
#include <stdexcept>
#include <utility>

namespace whitecap::plan {
namespace {

constexpr std::string_view signature = "whitecap wisdom ";
constexpr std::string_view version = "2";
constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
constexpr std::string_view no_break_space = "\xc2\xa0";

constexpr std::array<std::pair<std::string_view, std::string Wisdom::Key::*>, 4> key_fields{
    {{"device", &Wisdom::Key::device},
     {"target", &Wisdom::Key::target},
     {"problem", &Wisdom::Key::problem},
     {"request", &Wisdom::Key::request}}};

/// The words, with one space between each two.
std::string tidy(std::string_view text) {
  std::string words;
  for (bool parted = false; !text.empty();) {
    const std::size_t blank = text.starts_with(no_break_space) ? 2 : static_cast<unsigned char>(text[0]) <= ' ';
    if (blank == 0) words.append(parted && !words.empty() ? " " : "") += text[0];
    parted = blank > 0;
    text.remove_prefix(std::max<std::size_t>(blank, 1));
  }
  return words;
}

/// Removes the first line from a text and returns it. It may end in LF, CRLF or CR.
std::string_view take_line(std::string_view& text) {
  const std::string_view line(text.begin(), std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; }));
  text.remove_prefix(line.size());
  text.remove_prefix(text.starts_with("\r\n") ? 2 : text.empty() ? 0 : 1);
  return line;
}

/// Appends the lines of `more` that `comments` lacks.
void add_comments(std::string& comments, std::string_view more) {
  std::set<std::string, std::less<>> known;
  for (std::string_view rest = comments; !rest.empty();) known.emplace(take_line(rest));
  while (!more.empty()) {
    if (const std::string_view line = take_line(more); !known.contains(line)) comments.append(line) += '\n';
  }
}

class Parser {
 public:
  Wisdom parse(std::string_view text) {
    while (!text.empty()) {
      ++line_number_;
      read(take_line(text));
    }
    if (key_ != Wisdom::Key{} || !entry_.passes.empty() || !entry_.measured.empty() || !packing_.empty())
      fail("the text stops before its last entry's \"end\"");
    if (!signed_ && !entry_.comments.empty()) fail_as_foreign();
    wisdom_.heading += entry_.comments;
    return std::move(wisdom_);
  }

 private:
  [[noreturn]] void fail(const std::string& cause) const {
    throw std::invalid_argument("line " + std::to_string(line_number_) + ": " + cause);
  }

  [[noreturn]] static void fail_as_foreign() {
    throw std::invalid_argument("it does not begin with \"" + std::string(signature) + "\" and a version");
  }

  // Files joined with cat have a mark and a signature in the middle.
  void read(std::string_view raw) {
    if (raw.starts_with(byte_order_mark)) raw.remove_prefix(byte_order_mark.size());
    const std::string line = tidy(raw);
    if (line.starts_with(signature)) return read_version(line.substr(signature.size()));
    if (!signed_ && !line.empty() && line[0] != '#') fail_as_foreign();
    if (raw.find('\0') != std::string_view::npos) fail("it holds zero bytes");
    if (line.empty()) return;
    if (line[0] == '#') {
      entry_.comments.append(raw) += '\n';
    } else if (line == "end") {
      finish_entry();
    } else {
      const std::size_t space = std::min(line.find(' '), line.size());
      read_field(line.substr(0, space), tidy(line.substr(space)));
    }
  }

  void read_version(const std::string& number) {
    if (number != version && number != "1")
      fail("it is of version " + number.substr(0, 20) + ", and this release reads versions 1 and 2");
    parse_pass_ = number == version ? parse_choice : parse_version_1_choice;
    signed_ = true;
    wisdom_.heading += std::exchange(entry_.comments, {});
  }

  void read_field(const std::string& name, std::string value) {
    std::string pass;
    std::string* field = name == "pass" ? &pass : name == "measured" ? &entry_.measured : nullptr;
    if (name == "packing") field = &packing_;
    for (const auto& [word, member] : key_fields) {
      if (name == word) field = &(key_.*member);
    }
    if (field == nullptr) fail("there is no field \"" + name.substr(0, 20) + "\"");
    if (value.empty()) fail("\"" + name + "\" has no value");
    if (!field->empty()) fail("a second \"" + name + "\" comes before \"end\"");
    *field = std::move(value);
    if (field == &pass) entry_.passes.push_back(parse_pass_(pass));
    if (field == &packing_) read_packing();
  }

  void read_packing() {
    std::size_t number = 0;
    const char* const end = packing_.data() + packing_.size();
    if (std::from_chars(packing_.data(), end, number).ptr != end || number == 0)
      fail("the packing \"" + packing_.substr(0, 20) + "\" is not a positive number");
    entry_.packing = number - 1;
  }

  void finish_entry() {
    for (const auto& [word, member] : key_fields) {
      if ((key_.*member).empty()) fail("the entry has no \"" + std::string(word) + "\"");
    }
    Wisdom::Entry& kept = wisdom_.entries[std::exchange(key_, {})];
    kept.comments += entry_.comments;
    kept = {std::move(entry_.passes), std::move(entry_.measured), std::move(kept.comments), entry_.packing};
    packing_.clear();
    entry_ = {};
  }

  Wisdom wisdom_;
  Wisdom::Key key_;
  Wisdom::Entry entry_;
  std::string packing_;
  Choice (*parse_pass_)(std::string_view) = parse_choice;
  bool signed_ = false;
  std::size_t line_number_ = 0;
};

/// What a key tells of a problem.
Problem keyed_part(const Problem& problem) {
  const auto plain = [](std::vector<Axis> axes) {
    for (Axis& axis : axes) axis = {axis.length, axis.input_stride, axis.output_stride, axis.symmetry};
    return axes;
  };
  return {problem.kind,         problem.precision,     plain(problem.axes),    plain(problem.batch),
          problem.planar_input, problem.planar_output, problem.overwrite_input};
}

std::string axes_text(const std::vector<Axis>& axes, bool with_symmetries) {
  std::string text;
  for (const Axis& axis : axes) {
    text += " " + std::to_string(axis.length) + ":" + std::to_string(axis.input_stride) + ":" +
            std::to_string(axis.output_stride);
    if (with_symmetries) text.append(":").append(name_of(axis.symmetry));
  }
  return text;
}

std::string problem_text(const Problem& problem) {
  return name_of(problem.kind, problem.precision) + axes_text(problem.axes, problem.kind == Kind::r2r) +
         (problem.batch.empty() ? "" : " batch") + axes_text(problem.batch, false) +
         (problem.planar_input ? ", planar input" : "") + (problem.planar_output ? ", planar output" : "") +
         (problem.overwrite_input ? ", overwrite input" : "");
}

std::string request_text(const Request& request) {
  const std::string placement = request.in_place ? "in place" : "out of place";
  if (request.workspace_limit == Request{}.workspace_limit) return placement;
  return placement + ", workspace limit " + std::to_string(request.workspace_limit);
}

}  // namespace

void Wisdom::merge(const Wisdom& newer) {
  add_comments(heading, newer.heading);
  for (const auto& [key, entry] : newer.entries) {
    Entry& kept = entries[key];
    kept.passes = entry.passes;
    kept.packing = entry.packing;
    kept.measured = entry.measured;
    add_comments(kept.comments, entry.comments);
  }
}

bool is_tunable(const Problem& problem) { return !is_empty(problem) && keyed_part(problem) == problem; }

std::string wisdom_name(const Problem& problem) { return problem_text(normalised(problem)); }

Wisdom::Key wisdom_key(std::string_view device, std::string_view target, std::string problem, const Request& request) {
  const std::string name = tidy(device);
  return {name.empty() ? "unnamed" : name, tidy(target), std::move(problem), request_text(request)};
}

Wisdom parse_wisdom(std::string_view text) {
  if (text.size() > max_wisdom_bytes)
    throw std::length_error("it is past the limit of " + std::to_string(max_wisdom_bytes >> 20) + " MiB");
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff") || text.substr(0, 2).find('\0') != text.npos)
    throw std::invalid_argument("it is binary, UTF-16 or UTF-32, and wisdom is UTF-8 text");
  return Parser().parse(text);
}

std::string print_wisdom(const Wisdom& wisdom) {
  std::string text = wisdom.heading;
  const auto line = [&](std::string_view name, std::string_view value) {
    text.append(name).append(9 - name.size(), ' ').append(value) += '\n';
  };
  text.append(signature).append(version) += '\n';
  for (const auto& [key, entry] : wisdom.entries) {
    text.append("\n").append(entry.comments);
    for (const auto& [word, member] : key_fields) line(word, key.*member);
    if (entry.packing > 0) line("packing", std::to_string(entry.packing + 1));
    for (const Choice& pass : entry.passes) line("pass", print_choice(pass));
    if (!entry.measured.empty()) line("measured", entry.measured);
    text += "end\n";
  }
  return text;
}

}  // namespace whitecap::plan
