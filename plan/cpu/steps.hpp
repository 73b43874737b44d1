// A pipeline as a list of steps, each of which fills one array: a transform along one axis, or a formula.
#pragma once

#include "plan/cpu/formula.hpp"
#include "plan/cpu/task.hpp"

namespace whitecap::plan::cpu {

struct Step {
  struct Lines {
    Kind kind = Kind::c2c;
    bool inverse = false;
    Symmetry symmetry = Symmetry::dct2;
    int axis = 0;
    std::int64_t length = 0;
    std::int64_t given = 0;  ///< The inputs that exist. The others are zeros.
    Extras extras;
    double scale = 1;
    int scalar = none;  ///< The execution's real scalar by which the result is multiplied too.
    Access source;
  };

  /// All that the step takes from one array.
  struct Read {
    int array = none;
    std::vector<int> follows;  ///< By the step's axis: the array's axis whose index is always that one's, or none.
  };

  pipeline::Shape shape;  ///< The result's, or for a reduction that of its terms.
  /// By axis, the runs of indices that must be done together: a reduction's terms, or a transform's lines.
  pipeline::Shape together;
  std::vector<int> order;  ///< The axes, the slowest first.
  int result = none;
  std::vector<Read> reads;
  std::optional<Lines> lines;
  std::vector<Formula> formulas;          ///< Otherwise.
  std::optional<pipeline::Op> reduction;  ///< How their results are combined.
  double operations = 0;                  ///< The formulas', for each element, as a count of vector instructions.
};

struct Steps {
  std::vector<StoredArray> arrays;
  std::vector<Step> list;  ///< Each comes after those whose results it reads.
};

/// For a graph whose transforms have one axis each. `strides` has those of each input and then each output.
Steps steps_of(const pipeline::Graph& graph, const std::vector<pipeline::Shape>& strides);

}  // namespace whitecap::plan::cpu
