// A random fill as an operator runs it: from a position in an array, with everything else in one line of text.
#pragma once

#include <span>

#include "binding.hpp"
#include "whitecap/random.h"

namespace whitecap::python {

/// Reads what `Fill.text` of random/_stateless.py writes. The output is dense.
class Fill {
 public:
  explicit Fill(const std::string& text);

  /// `arrays` are the parameters that vary. Every array, the positions too, holds `count` of its kind in a row.
  void run(const Context& context, std::int64_t count, const void* position, std::span<void* const> arrays,
           void* output, void* next, whitecap_stream stream) const;

 private:
  struct Parameter {
    int number;
    whitecap_type type;
    std::int64_t bytes;
    Lengths strides;
  };

  whitecap_engine engine_;
  whitecap_distribution distribution_{};
  Lengths shape_;
  std::vector<Parameter> parameters_;
};

}  // namespace whitecap::python
