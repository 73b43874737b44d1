// The subcommands, one file each. Each adds its options, and a callback that does the work or throws.
#pragma once

#include "clients/common/options.hpp"

namespace whitecap::cli {

void add_info_command(CLI::App& app);
void add_check_command(CLI::App& app);
void add_plan_command(CLI::App& app);
void add_fft_command(CLI::App& app);
void add_rand_command(CLI::App& app);
void add_field_command(CLI::App& app);
void add_cache_command(CLI::App& app);
void add_run_command(CLI::App& app, char** end_of_arguments);
void add_tune_command(CLI::App& app);
void add_wisdom_command(CLI::App& app);

}  // namespace whitecap::cli
