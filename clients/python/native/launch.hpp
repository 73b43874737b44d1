// A plan of either kind as something that Python's arrays can be given to.
#pragma once

#include <functional>

#include "binding.hpp"
#include "whitecap/pipeline.h"

namespace whitecap::python {

struct Executable {
  std::function<whitecap_status(const whitecap_pipeline_execution&)> run;
  std::function<std::size_t()> workspace;
  std::size_t least_inputs = 0;  ///< Those that a call leaves out are null.
};

}  // namespace whitecap::python
