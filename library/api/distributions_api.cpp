// The C API's distributions: the functions that make them, and their registry.
#include "rng/sampler.hpp"
#include "whitecap/random.h"

namespace rng = whitecap::rng;

whitecap_distribution whitecap_bits(whitecap_type type) { return {WHITECAP_BITS, type}; }

whitecap_distribution whitecap_integers(whitecap_type type, int64_t low, int64_t high) {
  return {.kind = WHITECAP_INTEGERS, .type = type, .low = low, .high = high};
}

whitecap_distribution whitecap_uniform(whitecap_type type, double low, double high, whitecap_interval interval) {
  return {.kind = WHITECAP_UNIFORM, .type = type, .a = low, .b = high, .interval = interval};
}

whitecap_distribution whitecap_normal(whitecap_type type, double mean, double sigma) {
  return {WHITECAP_NORMAL, type, mean, sigma};
}

whitecap_distribution whitecap_complex_normal(whitecap_type type, double sigma) {
  return {WHITECAP_COMPLEX_NORMAL, type, sigma};
}

whitecap_distribution whitecap_log_normal(whitecap_type type, double mean, double sigma) {
  return {WHITECAP_LOG_NORMAL, type, mean, sigma};
}

whitecap_distribution whitecap_exponential(whitecap_type type, double scale) {
  return {WHITECAP_EXPONENTIAL, type, scale};
}

whitecap_distribution whitecap_gamma(whitecap_type type, double shape, double scale) {
  return {WHITECAP_GAMMA, type, shape, scale};
}

whitecap_distribution whitecap_bernoulli(whitecap_type type, double p) { return {WHITECAP_BERNOULLI, type, p}; }

whitecap_distribution whitecap_poisson(whitecap_type type, double lambda) { return {WHITECAP_POISSON, type, lambda}; }

whitecap_distribution whitecap_chi_squared(whitecap_type type, double df) { return {WHITECAP_CHI_SQUARED, type, df}; }

whitecap_distribution whitecap_cauchy(whitecap_type type, double location, double scale) {
  return {WHITECAP_CAUCHY, type, location, scale};
}

whitecap_distribution whitecap_gumbel(whitecap_type type, double location, double scale) {
  return {WHITECAP_GUMBEL, type, location, scale};
}

whitecap_distribution whitecap_laplace(whitecap_type type, double location, double scale) {
  return {WHITECAP_LAPLACE, type, location, scale};
}

whitecap_distribution whitecap_logistic(whitecap_type type, double location, double scale) {
  return {WHITECAP_LOGISTIC, type, location, scale};
}

whitecap_distribution whitecap_pareto(whitecap_type type, double shape) { return {WHITECAP_PARETO, type, shape}; }

whitecap_distribution whitecap_power(whitecap_type type, double shape) { return {WHITECAP_POWER, type, shape}; }

whitecap_distribution whitecap_rayleigh(whitecap_type type, double scale) { return {WHITECAP_RAYLEIGH, type, scale}; }

whitecap_distribution whitecap_weibull(whitecap_type type, double shape) { return {WHITECAP_WEIBULL, type, shape}; }

whitecap_distribution whitecap_beta(whitecap_type type, double a, double b) { return {WHITECAP_BETA, type, a, b}; }

whitecap_distribution whitecap_student_t(whitecap_type type, double df) { return {WHITECAP_STUDENT_T, type, df}; }

whitecap_distribution whitecap_fisher_f(whitecap_type type, double dfnum, double dfden) {
  return {WHITECAP_FISHER_F, type, dfnum, dfden};
}

whitecap_distribution whitecap_binomial(whitecap_type type, double n, double p) {
  return {WHITECAP_BINOMIAL, type, n, p};
}

whitecap_distribution whitecap_geometric(whitecap_type type, double p) { return {WHITECAP_GEOMETRIC, type, p}; }

whitecap_distribution whitecap_negative_binomial(whitecap_type type, double n, double p) {
  return {WHITECAP_NEGATIVE_BINOMIAL, type, n, p};
}

whitecap_distribution whitecap_triangular(whitecap_type type, double left, double mode, double right) {
  return {.kind = WHITECAP_TRIANGULAR, .type = type, .a = left, .b = mode, .c = right};
}

whitecap_distribution whitecap_integers_below(whitecap_type type, int64_t low, int64_t high) {
  return {.kind = WHITECAP_INTEGERS_BELOW, .type = type, .low = low, .high = high};
}

whitecap_distribution whitecap_with_array(whitecap_distribution distribution, int parameter, const void* data,
                                          whitecap_type type, const int64_t* strides) {
  if (parameter >= 0 && parameter < rng::max_parameters) {
    distribution.arrays[parameter] = {1, type, data, strides};
  } else {
    distribution.arrays[0].used = -1;  // There is no status to return, so the fill refuses it.
  }
  return distribution;
}

whitecap_distribution whitecap_poisson_each(whitecap_type type, const void* lambdas, whitecap_type lambda_type) {
  return whitecap_with_array(whitecap_poisson(type, 0), 0, lambdas, lambda_type, nullptr);
}

size_t whitecap_element_bytes(const whitecap_distribution* distribution) {
  return distribution != nullptr ? rng::element_bytes(*distribution) : 0;
}

const char* whitecap_distribution_name(whitecap_distribution_kind kind) { return rng::distribution_name(kind); }

const char* whitecap_parameter_name(whitecap_distribution_kind kind, int parameter) {
  return rng::parameter_name(kind, parameter);
}

double whitecap_parameter_default(whitecap_distribution_kind kind, int parameter) {
  return rng::parameter_default(kind, parameter);
}

int whitecap_distribution_takes(whitecap_distribution_kind kind, whitecap_type type) {
  return rng::takes_type(kind, type) ? 1 : 0;
}
