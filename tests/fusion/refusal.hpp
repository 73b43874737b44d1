// Catches what the C++ API refuses.
#pragma once

#include <gmock/gmock.h>

#include <functional>
#include <string>

#include "whitecap/context.hpp"

namespace whitecap::fusion {

/// The message of a call that must fail with that status.
inline std::string refusal(const std::function<void()>& call, whitecap_status status = WHITECAP_INVALID_ARGUMENT) {
  try {
    call();
  } catch (const Error& error) {
    EXPECT_EQ(error.status(), status) << error.what();
    return error.what();
  }
  return "nothing was refused";
}

}  // namespace whitecap::fusion
