#include "clients/bench/scripts.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <string_view>
#include <system_error>
#include <vector>

namespace whitecap::bench {
namespace {

struct Script {
  std::string_view mode;
  std::string_view file;
  std::string_view help;
};

constexpr std::array scripts{
    Script{"tasks", "tasks/measure_tasks.py", "Fused functions, beside jax.jit and torch.compile, or NumPy and SciPy"},
    Script{"steps", "frameworks/whole_steps.py", "Training and solver steps in PyTorch and JAX"},
    Script{"calls", "frameworks/host_time.py", "The host's time for small calls from PyTorch and CuPy"},
    Script{"clips", "clips.py", "Recordings that each have a new length, from Python"},
    Script{"scipy", "against_scipy.py", "Transforms of NumPy's arrays, beside scipy.fft"},
    Script{"draws", "random_peers.py", "Python's random numbers, beside NumPy's, or CuPy's and cuRAND's"},
    Script{"julia", "cpu_calls.jl", "Julia's smallest calls on the CPU"},
    Script{"build", "build_time.sh", "A clean build of the library from each source tree that is given"}};

void append_to_path(const char* variable, const std::string& folder) {
  const char* const before = std::getenv(variable);
  setenv(variable, (before == nullptr ? folder : before + (":" + folder)).c_str(), 1);
}

std::vector<std::string> interpreter_of(std::string_view file) {
  if (file.ends_with(".sh")) return {"bash"};
  if (file.ends_with(".jl")) return {"julia", "--project=" SOURCE_FOLDER "/clients/julia"};
  const char* const python = std::getenv("PYTHON");
  return {python != nullptr ? python : SOURCE_FOLDER "/.venv/bin/python"};
}

}  // namespace

void become_script(std::span<char*> arguments) {
  const auto* const script = std::ranges::find(scripts, arguments.empty() ? "" : arguments[0], &Script::mode);
  if (script == scripts.end()) return;
  append_to_path("PYTHONPATH", BUILD_FOLDER "/python");
  append_to_path("PATH", SOURCE_FOLDER "/.julia/bin");
  setenv("WHITECAP_LIBRARY", BUILD_FOLDER "/library/libwhitecap.so", 0);

  std::vector<std::string> words = interpreter_of(script->file);
  words.push_back(SOURCE_FOLDER "/clients/bench/" + std::string(script->file));
  words.insert(words.end(), arguments.begin() + 1, arguments.end());
  std::vector<char*> command(words.size() + 1);
  std::ranges::transform(words, command.begin(), [](std::string& word) { return word.data(); });
  execvp(command[0], command.data());
  throw std::system_error(errno, std::generic_category(), "cannot run " + words[0]);
}

std::string script_help() {
  std::string text = "These modes run a script, which has options of its own. PYTHON names the Python for them.\n";
  for (const Script& script : scripts) text.append("  ").append(script.mode).append("  ").append(script.help) += '\n';
  return text;
}

}  // namespace whitecap::bench
