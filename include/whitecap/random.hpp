// Generators of random numbers in C++. Distributions are the C API's, such as whitecap_normal(WHITECAP_TYPE_F32, 0, 1).
#ifndef WHITECAP_RANDOM_HPP
#define WHITECAP_RANDOM_HPP

#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include "whitecap/context.hpp"
#include "whitecap/random.h"
#include "whitecap/sampling.h"

namespace whitecap {

/// Copies share one position, so they never repeat each other's values.
class Generator {
 public:
  /// `flags` is any of whitecap_generator_flag.
  Generator(const Context& context, const whitecap_generator_state& state, unsigned flags = 0)
      : handle_(handle_of(whitecap_generator_destroy, whitecap_generator_create, context.get(), &state, flags)) {}

  /// At the start of a stream, in the native ordering.
  Generator(const Context& context, std::uint64_t seed, whitecap_engine engine = WHITECAP_PHILOX,
            std::uint64_t stream = 0)
      : Generator(context, whitecap_generator_state{engine, WHITECAP_ORDERING_NATIVE, seed, stream, 0}) {}

  /// A generator that fills on another context's device, from the same position.
  [[nodiscard]] Generator shared_with(const Context& context) const {
    return Generator(handle_of(whitecap_generator_destroy, whitecap_generator_share, get(), context.get()));
  }

  [[nodiscard]] whitecap_generator* get() const { return handle_.get(); }

  /// Queues `count` values and advances the offset past them.
  void fill(const whitecap_distribution& distribution, void* output, std::int64_t count,
            whitecap_stream stream = nullptr) const {
    check(whitecap_random_fill(get(), &distribution, output, count, stream));
  }

  /// Fills a whole buffer, whose elements must have the size of the distribution's.
  template <typename T>
  void fill(const whitecap_distribution& distribution, const Buffer<T>& buffer,
            whitecap_stream stream = nullptr) const {
    require_size<T>(distribution);
    fill(distribution, buffer.data(), static_cast<std::int64_t>(buffer.size()), stream);
  }

  /// Fills a strided view, which may be one block of a larger array.
  void fill_block(const whitecap_distribution& distribution, void* output, const whitecap_block& block,
                  whitecap_stream stream = nullptr) const {
    check(whitecap_random_fill_block(get(), &distribution, output, &block, stream));
  }

  /// The next element, on the host.
  template <typename T>
  [[nodiscard]] T value(const whitecap_distribution& distribution) const {
    require_size<T>(distribution);
    T result{};
    check(whitecap_random_value(get(), &distribution, &result));
    return result;
  }

  /// Where the next six take their workspace. An empty allocator restores the context's.
  void set_allocator(const whitecap_allocator& allocator) const {
    check(whitecap_generator_set_allocator(get(), allocator.allocate != nullptr ? &allocator : nullptr));
  }

  /// Queues `count` indices into the population. This and the next five are described in sampling.h.
  void choice(const whitecap_population& population, unsigned flags, std::int64_t* output, std::int64_t count,
              whitecap_stream stream = nullptr) const {
    check(whitecap_random_choice(get(), &population, flags, output, count, stream));
  }

  void permutations(std::int64_t length, std::int64_t* output, std::int64_t rows = 1,
                    whitecap_stream stream = nullptr) const {
    check(whitecap_random_permutations(get(), length, output, rows, stream));
  }

  template <typename T>
  void shuffle(T* items, std::int64_t count, whitecap_stream stream = nullptr) const {
    check(whitecap_random_shuffle(get(), items, count, sizeof(T), stream));
  }

  void dirichlet(std::int64_t length, const whitecap_parameter_rows& alpha, whitecap_type type, void* output,
                 std::int64_t rows, whitecap_stream stream = nullptr) const {
    check(whitecap_random_dirichlet(get(), length, &alpha, type, output, rows, stream));
  }

  void multinomial(std::int64_t length, const whitecap_parameter_rows& trials,
                   const whitecap_parameter_rows& probabilities, std::int64_t* output, std::int64_t rows,
                   whitecap_stream stream = nullptr) const {
    check(whitecap_random_multinomial(get(), length, &trials, &probabilities, output, rows, stream));
  }

  void multivariate_normal(const whitecap_multivariate_normal& distribution, whitecap_type type, void* output,
                           std::int64_t rows, whitecap_stream stream = nullptr) const {
    check(whitecap_random_multivariate_normal(get(), &distribution, type, output, rows, stream));
  }

  /// Where it stands. This and the next three use `stream` only for a state on the device.
  [[nodiscard]] whitecap_generator_state state(whitecap_stream stream = nullptr) const {
    whitecap_generator_state result{};
    check(whitecap_generator_get_state(get(), &result, stream));
    return result;
  }

  /// Reseeds or moves the generator, as if it were new.
  void set_state(const whitecap_generator_state& state, whitecap_stream stream = nullptr) const {
    check(whitecap_generator_set_state(get(), &state, stream));
  }

  /// The state as one line of text.
  [[nodiscard]] std::string save(whitecap_stream stream = nullptr) const {
    return text_of([&](char** text) { return whitecap_generator_save(get(), text, stream); });
  }

  /// Continues from a state saved on any device.
  void restore(const std::string& text, whitecap_stream stream = nullptr) const {
    check(whitecap_generator_restore(get(), text.c_str(), stream));
  }

 private:
  explicit Generator(std::shared_ptr<whitecap_generator> handle) : handle_(std::move(handle)) {}

  template <typename T>
  static void require_size(const whitecap_distribution& distribution) {
    if (const std::size_t bytes = whitecap_element_bytes(&distribution); bytes != 0 && bytes != sizeof(T)) {
      throw Error(WHITECAP_INVALID_ARGUMENT, "the distribution's elements have " + std::to_string(bytes) +
                                                 " bytes, and the output's have " + std::to_string(sizeof(T)));
    }
  }

  std::shared_ptr<whitecap_generator> handle_;
};

}  // namespace whitecap

#endif
