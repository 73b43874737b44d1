// whitecap wisdom: moves what tuning has found between machines.
#include <filesystem>
#include <iostream>

#include "clients/cli/commands/commands.hpp"
#include "whitecap/whitecap.hpp"

namespace whitecap::cli {
namespace {

// A file holds every device's wisdom, so these wake no GPU.

void export_to(const std::string& path) {
  const Context context("cpu");
  // Plans pass over a damaged file, but here that would look like having no wisdom.
  if (const std::string file = wisdom_file(context); std::filesystem::exists(file)) load_wisdom(context, file);
  if (path == "-") {
    std::cout << export_wisdom(context);
  } else {
    save_wisdom(context, path);
  }
}

void import_from(const std::vector<std::string>& paths) {
  const Context context("cpu");
  for (const std::string& path : paths) load_wisdom(context, path);
  save_wisdom(context);
  std::cout << "Added to " << wisdom_file(context) << '\n';
}

}  // namespace

void add_wisdom_command(CLI::App& app) {
  CLI::App& command = *app.add_subcommand("wisdom", "Export or import what tuning has found");
  command.require_subcommand(1);

  const auto destination = std::make_shared<std::string>("-");
  CLI::App& exporter = *command.add_subcommand("export", "Print the wisdom, or merge it into a file");
  exporter.add_option("file", *destination, "By default standard output");
  exporter.callback([destination] { export_to(*destination); });

  const auto sources = std::make_shared<std::vector<std::string>>();
  CLI::App& importer = *command.add_subcommand("import", "Merge files into the wisdom");
  importer.add_option("files", *sources, "Wisdom from any machines")->required();
  importer.callback([sources] { import_from(*sources); });
}

}  // namespace whitecap::cli
