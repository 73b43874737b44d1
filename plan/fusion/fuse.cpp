// Each family of transforms is priced with a few courses and a few limits on fusing, down to none. So a pipeline is
// never predicted to be slower than its parts.
#include "plan/fusion/fuse.hpp"

#include <algorithm>
#include <stdexcept>

#include "kernels/support/arena.hpp"
#include "plan/fusion/folding.hpp"
#include "plan/fusion/passes.hpp"
#include "plan/fusion/pricing.hpp"

namespace whitecap::plan::fusion {
namespace {

constexpr double impossible = std::numeric_limits<double>::infinity();
constexpr std::int64_t array_alignment = 256;

/// The limits that a family's junctions reach.
Limits reached(const Tasks& tasks, const Junctions& junctions, int family, Limits limits) {
  limits.finishing = limits.starting = limits.chained = 1;
  limits.reducing = false;
  for (const std::vector<int>& pass : junctions.passes) {
    for (const int number : pass) {
      const Junction& junction = junctions.all[number];
      if (junction.family != family) continue;
      const auto finishing = static_cast<int>(with_job(tasks, junction, Task::Job::finish).size());
      const auto starting = static_cast<int>(with_job(tasks, junction, Task::Job::start).size());
      limits.reducing = limits.reducing || !with_job(tasks, junction, Task::Job::reduce).empty();
      limits.finishing = std::max(limits.finishing, finishing);
      limits.starting = std::max(limits.starting, starting);
      limits.chained =
          std::max({limits.chained, static_cast<int>(pass.size()) - 1, finishing > 0 && starting > 0 ? 2 : 1});
    }
  }
  return limits;
}

/// From the most fusing to none.
std::vector<Limits> weaker_limits(const Limits& most) {
  const auto half = [](int count) { return (count + 1) / 2; };
  const int two = std::min(most.chained, 2);
  std::vector<Limits> all;
  for (const auto& [finishing, starting, chained] :
       std::initializer_list<std::array<int, 3>>{{most.finishing, most.starting, most.chained},
                                                 {most.finishing, half(most.starting), most.chained},
                                                 {most.finishing, most.starting, two},
                                                 {most.finishing, 1, two},
                                                 {half(most.finishing), half(most.starting), two},
                                                 {1, 1, two},
                                                 {1, 1, 1}}) {
    for (const bool reducing : {most.reducing, false}) {
      const Limits limits{finishing, starting, chained, reducing, most.single_pass};
      if (std::ranges::count(all, limits) == 0) all.push_back(limits);
    }
  }
  return all;
}

/// Gives each array in workspace its offset. Returns the bytes in all.
std::int64_t place_workspace(Drafts& drafts) {
  struct Held {
    std::size_t last = 0;
    std::int64_t offset = -1;
  };
  std::vector<Held> arrays(drafts.workspace_bytes.size());
  for (std::size_t p = 0; p < drafts.passes.size(); ++p) {
    for (const Operand& operand : drafts.passes[p].arrays) {
      if (operand.place.array == Array::workspace) arrays[operand.place.number].last = p;
    }
  }
  kernels::Arena arena(array_alignment);
  for (std::size_t p = 0; p < drafts.passes.size(); ++p) {
    for (Operand& operand : drafts.passes[p].arrays) {
      if (operand.place.array != Array::workspace) continue;
      auto& [last, offset] = arrays[operand.place.number];
      if (offset < 0) offset = arena.place(drafts.workspace_bytes[operand.place.number], p, last);
      operand.place.offset = offset;
    }
  }
  return arena.bytes();
}

class Search {
 public:
  /// It keeps so many choices for each family.
  Search(Tasks tasks, const kernels::Target& target, std::size_t kept, bool fewest_legs = false)
      : tasks_(std::make_shared<const Tasks>(std::move(tasks))),
        target_(target),
        kept_(kept),
        fewest_legs_(fewest_legs),
        tiler_(target),
        courses_(tasks_->families.size()),
        limits_(courses_.size()),
        choices_(courses_.size()) {}

  std::vector<Candidate> run() {
    for (int family = 0; family < std::ssize(courses_); ++family) choose(family);
    std::vector<Candidate> all{candidate()};
    for (int family = 0; family < std::ssize(courses_); ++family) {
      for (std::size_t other = 1; other < choices_[family].size(); ++other) {
        take(family, other);
        all.push_back(candidate());
      }
      take(family, 0);
    }
    return all;
  }

 private:
  struct Priced {
    Course course;
    Limits limits;
    double cycles = 0;
  };

  void take(int family, std::size_t choice) {
    courses_[family] = choices_[family][choice].course;
    limits_[family] = choices_[family][choice].limits;
  }

  /// Tiles of several channels want shorter legs than a lone transform's, so packings for less room are tried too.
  void choose(int family) {
    std::vector<std::pair<decltype(Packing::passes), bool>> tried;
    const std::vector<bool> near = tasks_near(*tasks_, family);
    int channels = 1;
    for (int crowding = 1;
         crowding <= 4 * channels || (choices_[family].empty() && target_.shared_bytes / crowding >= 128);
         crowding *= 2) {
      for (Course& course : courses(*tasks_, family, target_, crowding, fewest_legs_)) {
        if (std::ranges::count(tried, std::pair{course.packing.passes, course.padded}) != 0) continue;
        tried.emplace_back(course.packing.passes, course.padded);
        course.number = courses_tried_++;
        limits_[family] = {.single_pass = course.passes() == 1};
        courses_[family] = std::move(course);
        const Limits most = reached(*tasks_, join_tasks(*tasks_, limits_, near), family, limits_[family]);
        channels = std::max({channels, most.finishing, most.starting});
        for (const Limits& limits : weaker_limits(most)) price(family, limits, near);
      }
    }
    if (choices_[family].empty()) throw std::logic_error("no plan for this pipeline fits the target " + target_.name);
    take(family, 0);
  }

  void price(int family, const Limits& limits, const std::vector<bool>& near) {
    std::vector<Priced>& choices = choices_[family];
    const double ceiling = choices.size() < kept_ ? impossible : choices.back().cycles;
    limits_[family] = limits;
    const std::vector<PassDraft> drafts =
        draft_passes(tasks_, join_tasks(*tasks_, limits_, near), courses_, target_, family).passes;
    if (tiler_.least_cycles(drafts) >= ceiling) return;
    double cycles = 0;
    for (const Tiling& tiling : tiler_.tile(drafts)) cycles += tiling.cycles;
    if (cycles >= ceiling || std::ranges::count(choices, cycles, &Priced::cycles) != 0) return;
    choices.insert(std::ranges::upper_bound(choices, cycles, {}, &Priced::cycles), {courses_[family], limits, cycles});
    choices.resize(std::min(choices.size(), kept_));
  }

  Candidate candidate() {
    const std::vector all(tasks_->tasks.size(), true);
    Drafts drafts = draft_passes(tasks_, join_tasks(*tasks_, limits_, all), courses_, target_);
    Candidate result{{.workspace_bytes = place_workspace(drafts), .scalars = tasks_->scalars}};
    std::vector<Tiling> tilings = tiler_.tile(drafts.passes);
    double cycles = 0;
    for (std::size_t p = 0; p < tilings.size(); ++p) {
      if (tilings[p].cycles == impossible)
        throw std::logic_error("no plan for this pipeline fits the target " + target_.name);
      cycles += tilings[p].cycles;
      PassDraft& draft = drafts.passes[p];
      tilings[p].pass.backwards = draft.untiled.pass.backwards = runs_backwards(p) && gains_by_reversal(target_);
      result.schedule.passes.push_back(
          {.pass = std::move(tilings[p].pass), .arrays = draft.arrays, .scalars = draft.scalars});
      result.untiled_passes.push_back(std::move(draft.untiled));
    }
    result.cycles = cycles;
    return result;
  }

  std::shared_ptr<const Tasks> tasks_;
  const kernels::Target& target_;
  std::size_t kept_;
  bool fewest_legs_;
  Tiler tiler_;
  std::vector<Course> courses_;  ///< By family, like the next two.
  std::vector<Limits> limits_;
  std::vector<std::vector<Priced>> choices_;  ///< The cheapest first.
  int courses_tried_ = 0;
};

}  // namespace

std::vector<Candidate> alternatives(const pipeline::Graph& graph, const std::vector<pipeline::Shape>& strides,
                                    const kernels::Target& target, std::size_t others) {
  std::vector<Candidate> all = Search(make_tasks(cut(graph, strides)), target, others + 1).run();
  for (const int pieces : {2, 4}) {
    const std::optional<Graph> folded = fold_sums(graph, pieces);
    if (folded) append(all, Search(make_tasks(cut(*folded, strides)), target, others + 1).run());
  }
  std::ranges::stable_sort(all, {}, &Candidate::cycles);
  return all;
}

Schedule make_schedule(const pipeline::Graph& graph, const std::vector<pipeline::Shape>& strides,
                       const kernels::Target& target) {
  return std::move(alternatives(graph, strides, target, 0).front().schedule);
}

std::optional<Schedule> schedule_within(std::int64_t limit, const pipeline::Graph& graph,
                                        const std::vector<pipeline::Shape>& strides, const kernels::Target& target) {
  constexpr std::size_t choices = 8;
  std::vector<Candidate> all = alternatives(graph, strides, target, choices);
  append(all, Search(make_tasks(cut(graph, strides)), target, choices, true).run());
  std::ranges::stable_sort(all, {}, &Candidate::cycles);
  for (Candidate& candidate : all) {
    if (candidate.schedule.workspace_bytes <= limit) return std::move(candidate.schedule);
  }
  return std::nullopt;
}

}  // namespace whitecap::plan::fusion
