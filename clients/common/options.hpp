// Command-line options that CLI11 would read too loosely by itself.
#pragma once

#include <CLI/CLI.hpp>
#include <charconv>
#include <limits>
#include <map>
#include <string>
#include <vector>

namespace whitecap::clients {

/// Accepts decimal integers in a range. Without it "010" is octal, and "-1" wraps round in an unsigned type.
template <class Integer>
CLI::Validator decimal(Integer least = std::numeric_limits<Integer>::min(),
                       Integer most = std::numeric_limits<Integer>::max()) {
  const auto canonicalise = [=](std::string& text) -> std::string {
    Integer value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc{} || end != text.data() + text.size() || value < least || value > most) {
      return "'" + text + "' is not an integer from " + std::to_string(least) + " to " + std::to_string(most);
    }
    text = std::to_string(value);
    return {};
  };
  return {canonicalise, ""};
}

/// Adds an option whose value is given by one of its names.
template <class Value>
CLI::Option* add_choice(CLI::App& command, const std::string& name, Value& value,
                        const std::map<std::string, Value>& choices, const std::string& description) {
  std::vector<std::string> names;
  names.reserve(choices.size());
  for (const auto& choice : choices) names.push_back(choice.first);
  const auto choose = [&value, choices](const std::string& chosen) { value = choices.at(chosen); };
  return command.add_option_function<std::string>(name, choose, description)->check(CLI::IsMember(names));
}

inline CLI::Option* add_device_option(CLI::App& command, std::string& device) {
  return command.add_option("--device", device, "cpu, cuda:N or hip:N; by default WHITECAP_DEVICE, else the best");
}

}  // namespace whitecap::clients
