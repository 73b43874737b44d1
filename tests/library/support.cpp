// What the runtime's tests share: a transform with its right answer, graphs, child processes and the stand-in's state.
#include "tests/library/support.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <latch>
#include <random>
#include <thread>

#include "tests/support/reference.hpp"

namespace whitecap::test {
namespace {

Values noise(std::int64_t count, int seed) {
  std::mt19937 engine(seed);
  std::uniform_real_distribution<float> uniform(-1, 1);
  Values values(count);
  for (auto& value : values) value = {uniform(engine), uniform(engine)};
  return values;
}

void assign(const char* name, const std::optional<std::string>& value) {
  if (value) {
    setenv(name, value->c_str(), 1);
  } else {
    unsetenv(name);
  }
}

std::filesystem::path temporary_folder() {
  std::string name = testing::TempDir() + "whitecap-XXXXXX";
  return mkdtemp(name.data());
}

}  // namespace

Context cramped_context(const std::string& device) {
  const std::shared_ptr<library::Driver> driver = library::open_device(device);
  kernels::Target target = driver->description().target;
  target.shared_bytes = 1024;
  target.max_threads = 64;
  target.max_cluster = 1;
  target.max_blocks = 5;  // So that launches are cut.
  return Context::adopt(library::export_context(std::make_shared<library::Context>(driver, target)));
}

bool is_gpu(const Context& context) { return context.device() != "cpu"; }

stand_in::State* stand_in_runtime() {
  if (library::environment("STAND_IN_RELEASE").empty()) return nullptr;
  return library::gpu_runtime(kernels::Dialect::hip).library.function<stand_in::State*()>("stand_in_state")();
}

Job::Job(const Context& context, int seed, std::int64_t batch)
    : input_(noise(length * batch, seed)), array_(context, input_) {}

Plan Job::plan(const Context& context, std::int64_t batch) {
  return {context, {length}, WHITECAP_C2C, WHITECAP_F32, batch};
}

whitecap_status Job::run(const Plan& plan, whitecap_stream stream) const {
  return whitecap_execute(plan.get(), data(), data(), WHITECAP_FORWARD, stream);
}

testing::AssertionResult Job::is_right(whitecap_stream stream) const {
  const Values actual = result(stream);
  const double error = reference::compare(reference::Signal(actual.begin(), actual.end()),
                                          reference::c2c({input_.begin(), input_.end()}, {length}))
                           .relative();
  if (error <= reference::bound(plan::Kind::c2c, kernels::Scalar::f32, {length})) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "the relative error is " << error;
}

Graph::Graph(const Context& context, const Stream& stream, const std::function<void()>& work) : context_(context) {
  constexpr int global_mode = 0;
  void* graph = nullptr;
  void* instance = nullptr;
  call_runtime(context, "cuStreamBeginCapture_v2", "hipStreamBeginCapture", stream.get(), global_mode);
  work();
  call_runtime(context, "cuStreamEndCapture", "hipStreamEndCapture", stream.get(), &graph);
  call_runtime(context, "cuGraphInstantiateWithFlags", "hipGraphInstantiateWithFlags", &instance, graph, 0ULL);
  call_runtime(context, "cuGraphDestroy", "hipGraphDestroy", graph);
  instance_.reset(
      instance, [context](void* owned) { call_runtime(context, "cuGraphExecDestroy", "hipGraphExecDestroy", owned); });
}

void Graph::launch(const Stream& stream) const {
  call_runtime(context_, "cuGraphLaunch", "hipGraphLaunch", instance_.get(), stream.get());
}

void on_threads(int count, const std::function<void(int)>& work) {
  std::latch start(count);
  std::vector<std::jthread> threads;
  for (int index = 0; index < count; ++index) {
    threads.emplace_back([&, index] {
      start.arrive_and_wait();
      try {
        work(index);
      } catch (const std::exception& error) {
        ADD_FAILURE() << "thread " << index << ": " << error.what();
      }
    });
  }
}

pid_t start_child(const std::function<bool()>& work) {
  const pid_t child = fork();
  if (child != 0) return child;
  alarm(120);
  try {
    _exit(work() ? 0 : 1);
  } catch (...) {
    _exit(2);
  }
}

bool succeeded(pid_t child) {
  int status = -1;
  return waitpid(child, &status, 0) == child && status == 0;
}

Setting::Setting(const char* name, const std::optional<std::string>& value) : name_(name) {
  if (const char* previous = std::getenv(name)) previous_ = previous;
  assign(name, value);
}

Setting::~Setting() { assign(name_, previous_); }

FreshCache::FreshCache() : folder(temporary_folder()), setting_("WHITECAP_CACHE_DIR", folder) {}

}  // namespace whitecap::test
