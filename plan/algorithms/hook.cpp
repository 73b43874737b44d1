#include "plan/algorithms/hook.hpp"

#include <utility>

#include "kernels/fft/formula.hpp"
#include "kernels/ir/routines.hpp"
#include "plan/problem/problem.hpp"

namespace whitecap::plan {
namespace {

using namespace kernels;

class Hook final : public Formula {
 public:
  Hook(Routine routine, Access side, std::vector<Sum> indices, Digit counted)
      : routine_(routine), side_(std::move(side)), indices_(std::move(indices)), counted_(counted) {}

  [[nodiscard]] Signal emit(const Element& element) const override {
    Builder& builder = element.builder;
    std::vector<Value> indices;
    for (const Sum& sum : indices_) {
      Index index = contains(sum, counted_)
                        ? Index::given(builder, Op::integer_argument, max_elements, argument::first_entry)
                        : 0;
      for (const auto& [digit, weight] : sum) index = index + element.at(digit) * weight;
      indices.push_back(index.value(builder));
    }
    Complex z = element.values.empty() ? Complex() : element.values[0];
    if (side_.scaled && routine_ == store_hook) z = scaled_output(builder, z);
    z = call(builder, routine_, z, indices, element.genuine);
    if (side_.real) z.im = {};
    return {side_.scaled && routine_ == load_hook ? signed_input(builder, z) : z};
  }

 private:
  Routine routine_;
  Access side_;
  std::vector<Sum> indices_;
  Digit counted_;
};

}  // namespace

Map hook_step(Routine hook, Access& side, std::vector<Sum> indices, Digit counted) {
  Map step{.formula = std::make_shared<Hook>(hook, side, std::move(indices), counted),
           .real = side.real,
           .cost = facts_of(hook).cost};
  side.scaled = false;
  return step;
}

}  // namespace whitecap::plan
