// A schedule as text.
#include <array>

#include "plan/search/choice.hpp"

namespace whitecap::plan {
namespace {

using kernels::Pass;

std::string counted(std::int64_t count, const std::string& one, const std::string& several) {
  return std::to_string(count) + " " + (count == 1 ? one : several);
}

/// A word for each step that does arithmetic or permutes; twiddles and plain splits go without saying.
std::string word(const Pass& pass, const kernels::Step& step) {
  if (const auto* butterfly = std::get_if<kernels::Butterfly>(&step)) {
    return std::to_string(pass.radix(*butterfly)) + (butterfly->real ? "r" : "") + (butterfly->inverse ? "'" : "");
  }
  if (const auto* product = std::get_if<kernels::Product>(&step))
    return std::string(sequence_words[static_cast<std::size_t>(product->sequence.kind)]);
  if (const auto* map = std::get_if<kernels::Map>(&step))
    return (map->channels > 1 ? "map*" + std::to_string(map->channels) : "map") +
           (map->reductions.empty() ? "" : " reduce");
  return "";
}

/// What a pass reads, or what it writes.
std::string arrays_of(const ScheduledPass& scheduled, bool written) {
  constexpr std::array names{"input", "output", "workspace"};
  if (!scheduled.pass.input.mapped)
    return names[static_cast<std::size_t>((written ? scheduled.destination : scheduled.source).array)];
  std::string text;
  for (const Operand& operand : scheduled.arrays) {
    if (operand.written != written) continue;
    text += (text.empty() ? "" : ", ") + std::string(names[static_cast<std::size_t>(operand.place.array)]) + " " +
            std::to_string(operand.place.number);
  }
  return text.empty() ? "nothing" : text;
}

}  // namespace

std::string describe(const Pass& pass) {
  std::string text;
  for (const kernels::Stage& stage : pass.stages) {
    std::string words;
    for (const kernels::Step& step : stage.steps) {
      if (const std::string next = word(pass, step); !next.empty()) words += (words.empty() ? "" : " ") + next;
    }
    if (!text.empty()) text += stage.spread == (&stage - 1)->spread ? " | " : " || ";
    text += words.empty() ? "copy" : words;
  }
  std::string widths;
  for (const kernels::Spectator& spectator : pass.spectators) {
    if (spectator.width > 1) widths += (widths.empty() ? "" : "x") + std::to_string(spectator.width);
  }
  return "stages " + text + ", " + (widths.empty() ? "1" : widths) + " wide, " +
         (pass.cluster > 1 ? "clusters of " + std::to_string(pass.cluster) + " x " : "") +
         counted(pass.threads, "thread", "threads") + ", " + std::to_string(pass.resident) + " resident";
}

std::string describe(const Loop& loop) {
  if (loop.entries_at_once == loop.entries) return {};
  return std::to_string(loop.entries_at_once) + " of the batch's " + std::to_string(loop.entries) +
         " entries at a time\n";
}

std::string describe(const Schedule& schedule) {
  std::string text;
  for (std::size_t p = 0; p < schedule.passes.size(); ++p) {
    const Pass& pass = schedule.passes[p].pass;
    text += "pass " + std::to_string(p + 1) + ": " + arrays_of(schedule.passes[p], false) + " -> " +
            arrays_of(schedule.passes[p], true) + ", " + counted(pass.tiles(), "tile", "tiles") + "\n  " +
            describe(pass) + "\n";
  }
  return text + describe(schedule.loop) + counted(std::ssize(schedule.passes), "pass", "passes") + ", " +
         std::to_string(schedule.workspace_bytes) + " bytes of workspace\n";
}

}  // namespace whitecap::plan
