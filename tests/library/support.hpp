// What the runtime's tests share: a transform with its right answer, graphs, child processes and the stand-in's state.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <complex>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "library/device/devices.hpp"
#include "library/runtime/context.hpp"
#include "tests/library/stand_in/control.hpp"
#include "whitecap/whitecap.hpp"

namespace whitecap::test {

using Values = std::vector<std::complex<float>>;

/// Expects a C call to fail with a status, and with a message that holds a phrase.
#define EXPECT_REFUSED(call, status, phrase)                        \
  do {                                                              \
    EXPECT_EQ(call, status);                                        \
    EXPECT_THAT(whitecap_last_error(), testing::HasSubstr(phrase)); \
  } while (false)

/// A context that plans for so little shared memory that a Job takes several passes, and workspace.
Context cramped_context(const std::string& device = "");

bool is_gpu(const Context& context);

/// Calls a function of the context's runtime that the library itself has no use for.
template <typename... Arguments>
void call_runtime(const Context& context, const char* cuda_name, const char* hip_name, Arguments... arguments) {
  const auto opened = library::context_of(context.get());
  const library::GpuRuntime& runtime = library::gpu_runtime(opened->target().dialect);
  const library::DeviceScope scope(opened->driver());
  const char* const name = runtime.cuda ? cuda_name : hip_name;
  runtime.check(runtime.library.function<int(Arguments...)>(name)(arguments...), name);
}

/// Null unless the tests run on the stand-in HIP runtime.
stand_in::State* stand_in_runtime();

/// An array and the spectrum that one in-place forward transform must leave in it.
class Job {
 public:
  static constexpr std::int64_t length = 512;

  Job(const Context& context, int seed, std::int64_t batch = 2);
  static Plan plan(const Context& context, std::int64_t batch = 2);

  [[nodiscard]] std::complex<float>* data() const { return array_.data(); }
  [[nodiscard]] whitecap_status run(const Plan& plan, whitecap_stream stream = nullptr) const;
  void reset(whitecap_stream stream = nullptr) const { array_.upload(input_, stream); }
  [[nodiscard]] Values result(whitecap_stream stream = nullptr) const { return array_.download(stream); }
  [[nodiscard]] testing::AssertionResult is_right(whitecap_stream stream = nullptr) const;
  [[nodiscard]] bool is_untouched() const { return result() == input_; }

 private:
  Values input_;
  Buffer<std::complex<float>> array_;
};

/// Work captured from a stream in the strictest mode. As frameworks do, it keeps only the instantiated graph.
class Graph {
 public:
  Graph(const Context& context, const Stream& stream, const std::function<void()>& work);
  void launch(const Stream& stream) const;

 private:
  Context context_;
  std::shared_ptr<void> instance_;
};

/// For statements that need a process in which the library has not yet run.
class FreshProcess : public testing::Test {
  void SetUp() override { GTEST_FLAG_SET(death_test_style, "threadsafe"); }
};

/// Runs `work(index)` on that many threads, which start together.
void on_threads(int count, const std::function<void(int)>& work);

/// Forks. The child's exit status is whether `work` returned false; one that hangs is killed.
pid_t start_child(const std::function<bool()>& work);
bool succeeded(pid_t child);

/// Sets or unsets an environment variable for a scope.
class Setting {
 public:
  Setting(const char* name, const std::optional<std::string>& value);
  ~Setting();
  Setting(const Setting&) = delete;
  Setting& operator=(const Setting&) = delete;

 private:
  const char* name_;
  std::optional<std::string> previous_;
};

/// An empty folder that is the kernel cache for a scope.
class FreshCache {
 public:
  FreshCache();
  ~FreshCache() { std::filesystem::remove_all(folder); }

  const std::filesystem::path folder;

 private:
  Setting setting_;
};

}  // namespace whitecap::test
