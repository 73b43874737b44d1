// Turns a context's problems into transforms that run, and remembers the recent ones.
#pragma once

#include <memory>

#include "library/fft/variant.hpp"
#include "library/fft/wisdom_store.hpp"
#include "whitecap/fft.h"

namespace whitecap::library {

class Planner final : public ContextPart {
 public:
  explicit Planner(Context& context);

  [[nodiscard]] WisdomStore& wisdom() { return wisdom_; }

  /// The schedule with the passes that wisdom has named, else the cost model's.
  std::shared_ptr<const plan::Schedule> schedule(const plan::Problem& problem, const plan::Request& request,
                                                 const plan::Choices& tuned);

  /// The back end's own way if it has one, else that schedule's Variant.
  std::shared_ptr<const Transform> transform(const plan::Problem& problem, const plan::Request& request,
                                             const plan::Choices& tuned, const kernels::HookSources& hooks);

  /// What `transform` would report. Both compile nothing.
  whitecap_facts facts(const plan::Problem& problem, const plan::Request& request, const plan::Choices& tuned);
  std::string describe(const plan::Problem& problem, const plan::Request& request, const plan::Choices& tuned);

  void trim() override;

 private:
  struct Key {
    plan::Problem problem;
    plan::Request request;
    plan::Choices tuned{};
    kernels::HookSources hooks{};

    auto operator<=>(const Key&) const = default;
  };

  std::shared_ptr<const plan::Schedule> models_schedule(const plan::Problem& problem, const plan::Request& request);
  std::shared_ptr<const Variant> variant(const Key& key);
  /// Null unless the back end plans this problem itself.
  std::shared_ptr<const Transform> backends_own(const plan::Problem& problem, const plan::Request& request);

  Context& context_;
  WisdomStore wisdom_;
  Memo<Key, plan::Schedule> schedules_;  ///< Those that took a search.
  Memo<Key, Variant> variants_;
  Memo<Key, Transform> backends_own_;
};

/// It lives as long as the context.
Planner& planner_of(Context& context);

}  // namespace whitecap::library
