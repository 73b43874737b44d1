/* Whitecap's C API: fast Fourier transforms and random numbers on GPUs and the CPU. */
#ifndef WHITECAP_WHITECAP_H
#define WHITECAP_WHITECAP_H

#include "whitecap/cache.h"
#include "whitecap/context.h"
#include "whitecap/fft.h"
#include "whitecap/fusion.h"
#include "whitecap/pipeline.h"
#include "whitecap/random.h"
#include "whitecap/sampling.h"
#include "whitecap/sobol.h"
#include "whitecap/transform.h"
#include "whitecap/wisdom.h"

#endif
