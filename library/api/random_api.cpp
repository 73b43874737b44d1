// The C API's distributions and generators.
#include "library/api/handles.hpp"
#include "library/random/random_generator.hpp"
#include "library/support/errors.hpp"
#include "rng/sampler.hpp"
#include "rng/saved.hpp"
#include "whitecap/random.h"

using namespace whitecap::library;
namespace rng = whitecap::rng;

namespace {

using Generators = Handles<whitecap_generator, Generator>;

std::shared_ptr<Generator> generator_of(const whitecap_generator* handle) {
  return Generators::get(handle, "the generator");
}

}  // namespace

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

whitecap_distribution whitecap_poisson_each(whitecap_type type, const void* lambdas, whitecap_type lambda_type) {
  return {.kind = WHITECAP_POISSON_EACH, .type = type, .lambda_type = lambda_type, .lambdas = lambdas};
}

size_t whitecap_element_bytes(const whitecap_distribution* distribution) {
  return distribution != nullptr ? rng::element_bytes(*distribution) : 0;
}

whitecap_status whitecap_generator_create(whitecap_context* context, const whitecap_generator_state* state,
                                          unsigned flags, whitecap_generator** generator) {
  return guard([&] {
    whitecap_generator*& result = required(generator, "the pointer for the generator");
    if ((flags & ~unsigned{WHITECAP_STATE_ON_DEVICE}) != 0) {
      throw std::invalid_argument("flags " + std::to_string(flags) + " are not all whitecap_generator_flag's");
    }
    rng::Position position = rng::starting_position(required(state, "the state"));
    result = Generators::add(std::make_shared<Generator>(context_of(context), std::move(position), flags != 0));
  });
}

whitecap_status whitecap_generator_destroy(whitecap_generator* generator) {
  return guard([&] { Generators::remove(generator, "the generator"); });
}

whitecap_status whitecap_generator_get_state(const whitecap_generator* generator, whitecap_generator_state* state,
                                             whitecap_stream stream) {
  return guard([&] { required(state, "the pointer for the state") = generator_of(generator)->position(stream).state; });
}

whitecap_status whitecap_generator_set_state(whitecap_generator* generator, const whitecap_generator_state* state,
                                             whitecap_stream stream) {
  return guard(
      [&] { generator_of(generator)->set_position(rng::starting_position(required(state, "the state")), stream); });
}

whitecap_status whitecap_generator_save(const whitecap_generator* generator, char** text, whitecap_stream stream) {
  return guard([&] {
    char*& result = required(text, "the pointer for the text");
    result = export_text(rng::save(generator_of(generator)->position(stream)));
  });
}

whitecap_status whitecap_generator_restore(whitecap_generator* generator, const char* text, whitecap_stream stream) {
  return guard([&] { generator_of(generator)->set_position(rng::restore(&required(text, "the text")), stream); });
}

whitecap_status whitecap_random_fill(whitecap_generator* generator, const whitecap_distribution* distribution,
                                     void* output, int64_t count, whitecap_stream stream) {
  return guard([&] {
    if (count < 0) throw std::invalid_argument("count " + std::to_string(count) + " is negative");
    generator_of(generator)->fill(required(distribution, "the distribution"), output, {1, &count}, stream);
  });
}

whitecap_status whitecap_random_fill_block(whitecap_generator* generator, const whitecap_distribution* distribution,
                                           void* output, const whitecap_block* block, whitecap_stream stream) {
  return guard([&] {
    generator_of(generator)->fill(required(distribution, "the distribution"), output, required(block, "the block"),
                                  stream);
  });
}
