// The whitecap command: chooses a subcommand, and turns an exception into a message and an exit status.
#include <iostream>

#include "clients/cli/commands/commands.hpp"
#include "whitecap/whitecap.h"

namespace {

constexpr int failure = 1;
constexpr int misuse = 2;

/// The cause, then the help of the innermost command that was named if what it lacks is a subcommand.
std::string usage_message(const CLI::App* app, const CLI::Error& error) {
  const CLI::App* command = app;
  while (!command->get_subcommands().empty()) command = command->get_subcommands().front();
  const std::string cause = "whitecap: " + std::string(error.what()) + "\n";
  return cause + (command->get_require_subcommand_min() > 0 ? "\n" + app->help() : "Add --help for the options.\n");
}

}  // namespace

int main(int argc, char** argv) {
  CLI::App app("Fast Fourier transforms and random numbers on GPUs and the CPU.", "whitecap");
  app.set_version_flag("--version", whitecap_version());
  app.require_subcommand(1);
  app.failure_message(usage_message);
  whitecap::cli::add_info_command(app);
  whitecap::cli::add_check_command(app);
  whitecap::cli::add_plan_command(app);
  whitecap::cli::add_fft_command(app);
  whitecap::cli::add_rand_command(app);
  whitecap::cli::add_field_command(app);
  whitecap::cli::add_cache_command(app);
  whitecap::cli::add_run_command(app, argv + argc);
  whitecap::cli::add_tune_command(app);
  whitecap::cli::add_wisdom_command(app);

  try {
    app.parse(argc, argv);
    if (std::cout.flush()) return 0;
    std::cerr << "whitecap: cannot write standard output\n";
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : misuse;
  } catch (const std::bad_alloc&) {
    std::cerr << "whitecap: the data does not fit in this machine's memory\n";
  } catch (const std::exception& error) {
    std::cerr << "whitecap: " << error.what() << '\n';
  }
  return failure;
}
