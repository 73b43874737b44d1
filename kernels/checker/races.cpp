// Finds races, by remembering who touched each place in memory last.
#include "kernels/checker/races.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace whitecap::kernels::checker {

RaceDetector::RaceDetector(const Program& program) {
  for (const Buffer& buffer : program.buffers) {
    grain_bits_ = std::min(grain_bits_, std::countr_zero(static_cast<unsigned>(size_of(buffer.scalar))));
  }
  shared_.resize(program.shared_bytes * program.cluster >> grain_bits_);
}

void RaceDetector::start_cluster() {
  shared_clock_.start_cluster();
  global_clock_.start_cluster();
  arrival_.reset();
  std::ranges::fill(shared_, History{});
}

void RaceDetector::barrier(bool whole_cluster) {
  shared_clock_.barrier(whole_cluster);
  global_clock_.barrier(whole_cluster);
}

bool RaceDetector::arrive(bool fenced) { return !std::exchange(arrival_, shared_clock_.arrive(fenced)); }

bool RaceDetector::await() {
  if (arrival_) shared_clock_.await(*arrival_);
  return std::exchange(arrival_, std::nullopt).has_value();
}

void RaceDetector::deliver() {
  for (const std::uintptr_t place : undelivered_) shared_[place].write = shared_clock_.at_cluster_start();
  undelivered_.clear();
  global_clock_.barrier(true);
}

std::optional<std::string> RaceDetector::record(const Visit& visit) {
  using std::to_string;
  const Clock& clock = visit.space == Space::shared ? shared_clock_ : global_clock_;
  const Touch touch = clock.touch(visit.block, visit.thread);
  const auto race = [&](const char* verb, const Touch& other) {
    const auto name = [](int index) { return index == Touch::several ? "(several)" : to_string(index); };
    const std::string who = clock.in_this_cluster(other)
                                ? "block " + name(other.block) + ", thread " + name(other.thread)
                                : "another cluster";
    return "race on scalar " + to_string(visit.scalar) + ", " + verb + " by " + who;
  };
  for (auto place = visit.address >> grain_bits_, end = place + (visit.bytes >> grain_bits_); place < end; ++place) {
    History& history = visit.space == Space::shared ? shared_[place] : global_[place];
    const bool written = history.write.time != 0;
    if (history.write.time == Touch::in_flight) return race("not yet delivered but sent", history.write);
    if (!clock.ordered(history.write, touch)) return race("written", history.write);
    if (visit.stores) {
      if (!clock.ordered(history.reads, touch)) return race("read", history.reads);
      const bool by_another = history.write.block != touch.block || history.write.thread != touch.thread;
      if (visit.space == Space::global && written && by_another) return race("also written", history.write);
      history = {.write = touch};
      if (visit.sent) {
        history.write.time = Touch::in_flight;
        undelivered_.push_back(place);
      }
    } else if (visit.space == Space::constant) {
      if (written) return race("which is constant, but written", history.write);
      history.reads = Clock::before_launch;  // A constant may be fetched at any moment of the launch.
    } else {
      if (visit.space == Space::shared && !written) return "nothing has written scalar " + to_string(visit.scalar);
      history.reads = clock.merge(history.reads, touch);
    }
  }
  return std::nullopt;
}

}  // namespace whitecap::kernels::checker
