// The C API's generators, their draws, and Sobol's points.
#include "library/api/handles.hpp"
#include "library/backends/backend.hpp"
#include "library/random/fill_from.hpp"
#include "library/random/random_generator.hpp"
#include "library/support/errors.hpp"
#include "rng/engines.hpp"
#include "rng/saved.hpp"
#include "rng/sobol/directions.hpp"
#include "rng/sobol/fill.hpp"

using namespace whitecap::library;
namespace rng = whitecap::rng;

namespace {

using Generators = Handles<whitecap_generator, Generator>;

std::shared_ptr<Generator> generator_of(const whitecap_generator* handle) {
  return Generators::get(handle, "the generator");
}

}  // namespace

const char* whitecap_engine_name(whitecap_engine engine) { return rng::engine_name(engine); }

const char* whitecap_ordering_name(whitecap_ordering ordering) { return rng::ordering_name(ordering); }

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

whitecap_status whitecap_generator_share(const whitecap_generator* generator, whitecap_context* context,
                                         whitecap_generator** shared) {
  return guard([&] {
    whitecap_generator*& result = required(shared, "the pointer for the generator");
    result = Generators::add(std::make_shared<Generator>(context_of(context), *generator_of(generator)));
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

whitecap_status whitecap_random_fill_from(whitecap_context* context, whitecap_engine engine, const uint64_t* position,
                                          uint64_t* next, const whitecap_distribution* distribution, void* output,
                                          const whitecap_block* block, whitecap_stream stream) {
  return guard([&] {
    const std::shared_ptr<Context> owner = context_of(context);
    fill_from(*backend_of(*owner).random_work(stream), engine, position, next,
              required(distribution, "the distribution"), output, required(block, "the block"));
  });
}

whitecap_status whitecap_random_value(whitecap_generator* generator, const whitecap_distribution* distribution,
                                      void* value) {
  return guard([&] {
    generator_of(generator)->value(required(distribution, "the distribution"),
                                   &required(static_cast<char*>(value), "the pointer for the value"));
  });
}

whitecap_status whitecap_generator_set_allocator(whitecap_generator* generator, const whitecap_allocator* allocator) {
  return guard([&] { generator_of(generator)->set_allocator(checked_allocator(allocator)); });
}

whitecap_status whitecap_random_choice(whitecap_generator* generator, const whitecap_population* population,
                                       unsigned flags, int64_t* output, int64_t count, whitecap_stream stream) {
  return guard([&] {
    generator_of(generator)->draw(rng::choice(required(population, "the population"), flags, output, count), stream);
  });
}

whitecap_status whitecap_random_permutations(whitecap_generator* generator, int64_t length, int64_t* output,
                                             int64_t rows, whitecap_stream stream) {
  return guard([&] { generator_of(generator)->draw(rng::permutations(length, output, rows), stream); });
}

whitecap_status whitecap_random_shuffle(whitecap_generator* generator, void* items, int64_t count, size_t item_bytes,
                                        whitecap_stream stream) {
  return guard([&] { generator_of(generator)->draw(rng::shuffle(items, count, item_bytes), stream); });
}

whitecap_status whitecap_random_dirichlet(whitecap_generator* generator, int64_t length,
                                          const whitecap_parameter_rows* alpha, whitecap_type type, void* output,
                                          int64_t rows, whitecap_stream stream) {
  return guard([&] {
    generator_of(generator)->draw(rng::dirichlet(length, required(alpha, "alpha"), type, output, rows), stream);
  });
}

whitecap_status whitecap_random_multinomial(whitecap_generator* generator, int64_t length,
                                            const whitecap_parameter_rows* trials,
                                            const whitecap_parameter_rows* probabilities, int64_t* output, int64_t rows,
                                            whitecap_stream stream) {
  return guard([&] {
    generator_of(generator)->draw(
        rng::multinomial(length, required(trials, "the pointer to the trials"),
                         required(probabilities, "the pointer to the probabilities"), output, rows),
        stream);
  });
}

whitecap_status whitecap_random_multivariate_normal(whitecap_generator* generator,
                                                    const whitecap_multivariate_normal* distribution,
                                                    whitecap_type type, void* output, int64_t rows,
                                                    whitecap_stream stream) {
  return guard([&] {
    generator_of(generator)->draw(
        rng::multivariate_normal(required(distribution, "the distribution"), type, output, rows), stream);
  });
}

whitecap_status whitecap_sobol_fill(whitecap_context* context, const whitecap_sobol* sobol,
                                    const whitecap_distribution* distribution, void* output,
                                    const whitecap_sobol_block* block, whitecap_stream stream) {
  return guard([&] {
    const std::shared_ptr<Context> owner = context_of(context);
    rng::fill_sobol(*backend_of(*owner).random_work(stream), required(sobol, "the sequence"),
                    required(distribution, "the distribution"), output, required(block, "the block"));
  });
}

whitecap_status whitecap_sobol_directions(int first_dimension, int dimensions, uint64_t* directions) {
  return guard([&] {
    rng::check_dimensions(first_dimension, dimensions);
    rng::copy_directions(first_dimension, dimensions, &required(directions, "the pointer for the directions"));
  });
}

size_t whitecap_sobol_table_bytes(int dimensions) {
  return rng::table_words(std::max(dimensions, 0)) * sizeof(rng::u32);
}

whitecap_status whitecap_sobol_make_table(int dimensions, const uint64_t* directions, const uint64_t* shifts,
                                          void* table) {
  return guard([&] {
    rng::check_dimensions(0, dimensions);
    const std::vector<rng::u32> words =
        rng::make_table(dimensions, &required(directions, "the pointer to the directions"), shifts);
    std::ranges::copy(std::as_bytes(std::span(words)),
                      &required(static_cast<std::byte*>(table), "the pointer for the table"));
  });
}
