// Any text restores a generator that can be saved again and used, or is refused.
#include "tests/fuzz/fuzz.hpp"
#include "whitecap/whitecap.hpp"

void fuzz(const std::string& bytes) {
  static const whitecap::Context context("cpu");
  const whitecap_generator_state state{};
  const auto generator =
      whitecap::handle_of(whitecap_generator_destroy, whitecap_generator_create, context.get(), &state, 0U);
  const whitecap_status status = whitecap_generator_restore(generator.get(), bytes.c_str(), nullptr);
  require(status <= WHITECAP_LIMIT_EXCEEDED, whitecap_last_error());
  if (status != WHITECAP_SUCCESS) return;

  char* text = nullptr;
  whitecap::check(whitecap_generator_save(generator.get(), &text, nullptr));
  whitecap::check(whitecap_generator_restore(generator.get(), text, nullptr));
  whitecap_text_free(text);
  const whitecap_distribution words = whitecap_bits(WHITECAP_TYPE_U32);
  std::uint32_t word = 0;
  require(whitecap_random_fill(generator.get(), &words, &word, 1, nullptr) <= WHITECAP_LIMIT_EXCEEDED,
          whitecap_last_error());
}
