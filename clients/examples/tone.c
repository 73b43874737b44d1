/* Finds the frequency of a sampled tone with a real transform, in C. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <whitecap/whitecap.h>

enum { SAMPLES = 1000, BINS = SAMPLES / 2 + 1, CYCLES = 5 };

static void check(whitecap_status status) {
  if (status == WHITECAP_SUCCESS) return;
  fprintf(stderr, "%s\n", whitecap_last_error());
  exit(EXIT_FAILURE);
}

int main(void) {
  float signal[SAMPLES];
  float spectrum[BINS][2];
  for (int i = 0; i < SAMPLES; ++i) signal[i] = (float)sin(2 * acos(-1) * CYCLES * i / SAMPLES);

  whitecap_context* context;
  whitecap_plan* plan;
  void* input;
  void* output;
  check(whitecap_context_create(NULL, &context)); /* A GPU if there is one, else the CPU. */
  check(whitecap_plan_1d(context, SAMPLES, WHITECAP_R2C, WHITECAP_F32, 1, &plan));
  check(whitecap_malloc(context, sizeof signal, &input));
  check(whitecap_malloc(context, sizeof spectrum, &output));

  check(whitecap_copy(context, input, signal, sizeof signal, NULL));
  check(whitecap_execute(plan, input, output, WHITECAP_FORWARD, NULL));
  check(whitecap_copy(context, spectrum, output, sizeof spectrum, NULL));

  check(whitecap_free(context, output));
  check(whitecap_free(context, input));
  check(whitecap_plan_destroy(plan));
  check(whitecap_context_destroy(context));

  int peak = 0;
  for (int k = 1; k < BINS; ++k) {
    if (hypotf(spectrum[k][0], spectrum[k][1]) > hypotf(spectrum[peak][0], spectrum[peak][1])) peak = k;
  }
  const float amplitude = 2 * hypotf(spectrum[peak][0], spectrum[peak][1]) / SAMPLES;
  printf("The tone is in bin %d, with amplitude %.6f\n", peak, amplitude);
  return peak == CYCLES && fabsf(amplitude - 1) < 1e-6F ? EXIT_SUCCESS : EXIT_FAILURE;
}
