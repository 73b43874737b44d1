// Whitecap's C++ API: owning handles and exceptions over the C API. Header only, C++17 or later.
#ifndef WHITECAP_WHITECAP_HPP
#define WHITECAP_WHITECAP_HPP

#include "whitecap/context.hpp"
#include "whitecap/fft.hpp"
#include "whitecap/fusion.hpp"
#include "whitecap/pipeline.hpp"
#include "whitecap/random.hpp"
#include "whitecap/sobol.hpp"
#include "whitecap/transform.hpp"
#include "whitecap/whitecap.h"
#include "whitecap/wisdom.hpp"

#endif
