// The arguments by which `plan` and `tune` are given a transform.
#pragma once

#include "clients/common/options.hpp"
#include "clients/common/transform.hpp"

namespace whitecap::cli {

class ProblemOptions {
 public:
  void add_to(CLI::App& command) {
    clients::add_choice(command, "kind", transform_.kind, clients::kind_names, "Complex, real forward or real inverse")
        ->required();
    clients::add_choice(command, "precision", transform_.precision, clients::precision_names, "Of the data")
        ->required();
    command.add_option("shape", shape_, "Row-major lengths, as in 128x128x128; of the real side")->required();
    command.add_option("--batch", transform_.batch, "The number of transforms")
        ->transform(clients::decimal<std::int64_t>(0));
    command.add_flag("--in-place", in_place_, "The output replaces the input; rows of real data are padded");
    command.add_flag("--overwrite-input", overwrite_input_, "The input may serve as scratch");
  }

  [[nodiscard]] whitecap_placement placement() const { return in_place_ ? WHITECAP_IN_PLACE : WHITECAP_OUT_OF_PLACE; }

  [[nodiscard]] Problem problem() const {
    clients::Transform transform = transform_;
    transform.shape = clients::parse_shape(shape_);
    Problem dense = clients::dense_problem(transform, placement());
    if (overwrite_input_) dense.flags |= WHITECAP_OVERWRITE_INPUT;
    return dense;
  }

 private:
  clients::Transform transform_;
  std::string shape_;
  bool in_place_ = false;
  bool overwrite_input_ = false;
};

}  // namespace whitecap::cli
