// Any text is refused with a reason, or is wisdom that survives being written and read again.
#include "plan/search/wisdom.hpp"

#include <stdexcept>

#include "tests/fuzz/fuzz.hpp"

void fuzz(const std::string& bytes) {
  using namespace whitecap::plan;
  Wisdom wisdom;
  try {
    wisdom = parse_wisdom(bytes);
  } catch (const std::invalid_argument&) {
    return;
  }
  require(parse_wisdom(print_wisdom(wisdom)) == wisdom, "wisdom reads back");
  Wisdom twice = wisdom;
  twice.merge(wisdom);
  require(twice == wisdom, "merging what is known changes nothing");
}
