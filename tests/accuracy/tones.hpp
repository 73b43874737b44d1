// Checks transforms too large for a reference, on impulses and tones, whose spectra are tones and impulses.
#pragma once

#include "tests/accuracy/case.hpp"
#include "tests/accuracy/executor.hpp"

namespace whitecap::accuracy {

/// Compares every output. The arrays pass through the host in pieces, so they may fill the device.
reference::Error error_on_tones(const Executor& executor, const Case& test);

}  // namespace whitecap::accuracy
