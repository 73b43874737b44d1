/* Prints draws.txt: the bytes that one seed gives in C, which every language's binding must repeat. */
#include <stdio.h>
#include <stdlib.h>

#include "whitecap/whitecap.h"

enum { count = 5 };

static void check(whitecap_status status) {
  if (status == WHITECAP_SUCCESS) return;
  fprintf(stderr, "%s\n", whitecap_last_error());
  exit(1);
}

int main(void) {
  const char* engines[] = {"philox", "xorwow", "mrg32k3a"};
  const struct {
    const char* name;
    whitecap_distribution distribution;
  } draws[] = {
      {"bits-u32", whitecap_bits(WHITECAP_TYPE_U32)},
      {"uniform-f32", whitecap_uniform(WHITECAP_TYPE_F32, 0, 1, WHITECAP_CLOSED_OPEN)},
      {"uniform-f64", whitecap_uniform(WHITECAP_TYPE_F64, 0, 1, WHITECAP_CLOSED_OPEN)},
      {"normal-f32", whitecap_normal(WHITECAP_TYPE_F32, 0, 1)},
      {"normal-f64", whitecap_normal(WHITECAP_TYPE_F64, 0, 1)},
      {"complex-normal-f32", whitecap_complex_normal(WHITECAP_TYPE_F32, 1)},
      {"exponential-f64", whitecap_exponential(WHITECAP_TYPE_F64, 1)},
      {"log-normal-1-2-f64", whitecap_log_normal(WHITECAP_TYPE_F64, 1, 2)},
      {"poisson-30-i64", whitecap_poisson(WHITECAP_TYPE_I64, 30)},
  };
  whitecap_context* context = NULL;
  check(whitecap_context_create("cpu", &context));
  printf("# Seed 2024, stream 7. Each engine's generator makes these fills of %d values in turn.\n", count);
  for (int engine = WHITECAP_PHILOX; engine <= WHITECAP_MRG32K3A; ++engine) {
    const whitecap_generator_state state = {.engine = engine, .seed = 2024, .stream = 7};
    whitecap_generator* generator = NULL;
    check(whitecap_generator_create(context, &state, 0, &generator));
    for (size_t i = 0; i < sizeof draws / sizeof *draws; ++i) {
      _Alignas(8) unsigned char bytes[8 * count];
      check(whitecap_random_fill(generator, &draws[i].distribution, bytes, count, NULL));
      printf("%s %s ", engines[engine], draws[i].name);
      for (size_t j = 0; j < count * whitecap_element_bytes(&draws[i].distribution); ++j) printf("%02x", bytes[j]);
      printf("\n");
    }
    check(whitecap_generator_destroy(generator));
  }
  check(whitecap_context_destroy(context));
  return 0;
}
