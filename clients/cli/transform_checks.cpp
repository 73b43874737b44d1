// Transforms of every kind and precision, chosen so that each of the planner's methods runs, against long double.
#include "clients/cli/comparison.hpp"
#include "clients/cli/execute.hpp"
#include "clients/cli/storage.hpp"

namespace whitecap::cli {
namespace {

using clients::Transform;

struct Case {
  Transform transform;
  HostExecution how = {};
};

Outcome run(const Case& test, const Context& context) {
  const Transform& transform = test.transform;
  const Plan plan(context, clients::dense_problem(transform));
  const std::vector<std::byte> input = noise(transform.input_bytes(), transform.precision);
  const Signal output = to_signal(execute_on_host(context, plan, input, transform.output_bytes(), test.how),
                                  transform.precision, transform.has_complex_output());
  Signal expected = expected_output(transform, to_signal(input, transform.precision, transform.has_complex_input()),
                                    test.how.inverse);
  for (auto& value : expected) value *= test.how.scale;
  return compare(output, expected, error_bound(transform) + (test.how.scale != 1 ? epsilon(transform.precision) : 0),
                 plan.facts(test.how.in_place ? WHITECAP_IN_PLACE : WHITECAP_OUT_OF_PLACE).passes);
}

std::vector<Case> cases() {
  std::vector<Case> all;
  for (const whitecap_precision precision : {WHITECAP_F32, WHITECAP_F64}) {
    all.insert(all.end(), {
                              {{WHITECAP_C2C, precision, {1024}, 9}},
                              {{WHITECAP_C2C, precision, {2310}, 3}, {.inverse = true, .scale = 1.0 / 2310}},
                              {{WHITECAP_C2C, precision, {257}, 5}},  // A prime that suits Rader,
                              {{WHITECAP_C2C, precision, {719}, 5}},  // one that needs Bluestein,
                              {{WHITECAP_C2C, precision, {20123}}},   // and one too long for a tile.
                              {{WHITECAP_C2C, precision, {131072}}, {.in_place = true}},
                              {{WHITECAP_C2C, precision, {60, 47}, 2}, {.inverse = true}},
                              {{WHITECAP_C2C, precision, {48, 64, 40}}},
                          });
    for (const whitecap_kind kind : {WHITECAP_R2C, WHITECAP_C2R}) {
      all.insert(all.end(), {{{kind, precision, {1000}, 7}},
                             {{kind, precision, {9, 35}, 3}},
                             {{kind, precision, {101}, 3}},
                             {{kind, precision, {240, 512}}}});
    }
  }
  for (const whitecap_precision precision : {WHITECAP_F16, WHITECAP_BF16}) {
    for (const whitecap_kind kind : {WHITECAP_C2C, WHITECAP_R2C, WHITECAP_C2R})
      all.push_back({{kind, precision, {360}, 4}});
  }
  for (int kind = WHITECAP_DCT1; kind <= WHITECAP_DST4; ++kind) {
    all.push_back({{WHITECAP_R2R, WHITECAP_F32, {64}, 5, static_cast<whitecap_r2r_kind>(kind)}});
    all.push_back({{WHITECAP_R2R, WHITECAP_F64, {15, 22}, 1, static_cast<whitecap_r2r_kind>(kind)}});
  }
  return all;
}

std::string name_of(const Case& test) {
  return test.transform.name() + (test.how.inverse ? " inverse" : "") + (test.how.scale != 1 ? " scaled" : "") +
         (test.how.in_place ? " in place" : "");
}

}  // namespace

std::vector<Check> transform_checks() {
  std::vector<Check> checks;
  for (const Case& test : cases()) {
    checks.push_back({name_of(test), [test](const Context& context) { return run(test, context); }});
  }
  return checks;
}

}  // namespace whitecap::cli
