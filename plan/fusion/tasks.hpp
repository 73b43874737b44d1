// A pipeline as a list of tasks, each with what it reads and whether it could read that from a thread's registers.
#pragma once

#include "plan/fusion/cuts.hpp"
#include "plan/fusion/ranges.hpp"

namespace whitecap::plan::fusion {

/// Transforms of one shape and the same axes. They share one packing, which each runs forwards or backwards, so that
/// the last pass of one can go on as the first pass of the next.
struct Family {
  Kind kind = Kind::c2c;  ///< R2C stands for C2R too, and type II for type III.
  Shape shape;            ///< Of the signal.
  std::vector<int> axes;  ///< Ascending, but for the halved one, which is last.
  std::vector<Symmetry> symmetries;
  bool f64 = false;

  auto operator<=>(const Family&) const = default;
};

/// Where a family's packing begins and where it ends.
enum class End : std::uint8_t { signal, spectrum };

constexpr End opposite(End end) { return end == End::signal ? End::spectrum : End::signal; }

constexpr int no_task = -1;
constexpr int no_family = -1;

/// All of a task's uses of one leaf.
struct Use {
  Id leaf = 0;
  /// Each element of the task needs one element of the leaf, and no other element needs the same.
  bool local = false;
  bool partial = false;   ///< Some elements need none.
  std::vector<Id> views;  ///< If it is local, those that lead from the leaf to the task's element.
};

struct Task {
  enum class Job : std::uint8_t {
    start,   ///< Works out a transform's input.
    finish,  ///< Has its output. It is the task after the start.
    reduce,  ///< Works out the terms of a long reduction, and combines them.
    keep,    ///< Works out any other leaf.
  };
  Job job = Job::keep;
  Id node = 0;
  std::vector<Use> uses;     ///< The most recent transform's first.
  std::vector<int> readers;  ///< The tasks that use its node.
  Box box;                   ///< What is read of its value.
  Box extent;                ///< Outside this, a start's input is zero, and a finish's output has no effect.
  int family = no_family;    ///< A transform's, like the next.
  End end = End::signal;
};

struct Tasks : CutGraph {
  std::vector<Task> tasks;   ///< Each after those that it reads.
  std::vector<int> task_of;  ///< By node: the task, other than a start, that has its value.
  std::vector<Family> families;
  std::map<Id, Box> needs;  ///< For inputs of which little has any effect, a box that holds that.
};

Tasks make_tasks(CutGraph graph);

/// By task, whether a family's choices could change how it runs. That holds for what its transforms read, and for what
/// reads them or the same arrays, as far as another transform.
std::vector<bool> tasks_near(const Tasks& all, int family);

}  // namespace whitecap::plan::fusion
