// The arguments by which `plan`, `tune` and `cache fill` are given a transform.
#pragma once

#include "clients/common/options.hpp"
#include "clients/common/transform.hpp"

namespace whitecap::cli {

constexpr const char* shape_help = "Row-major lengths, as in 128x128x128; of the real side";

/// All but the shape.
inline void add_transform_options(CLI::App& command, clients::Transform& transform) {
  const auto set_kind = [&transform](const std::string& name) { transform.set_kind(name); };
  command.add_option_function<std::string>("kind", set_kind, "Complex, real forward, real inverse, cosine or sine")
      ->check(CLI::IsMember(clients::kind_names()))
      ->required();
  clients::add_choice(command, "precision", transform.precision, clients::precision_names, "Of the data")->required();
  command.add_option("--batch", transform.batch, "The number of transforms")
      ->transform(clients::decimal<std::int64_t>(0));
}

class ProblemOptions {
 public:
  void add_to(CLI::App& command) {
    add_transform_options(command, transform_);
    command.add_option("shape", shape_, shape_help)->required();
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
