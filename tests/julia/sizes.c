/* Prints the sizes of the structures that the Julia package mirrors. */
#include <stdio.h>
#include <whitecap/whitecap.h>

int main(void) {
  const size_t sizes[] = {
      sizeof(whitecap_facts),          sizeof(whitecap_array_problem),       sizeof(whitecap_execution),
      sizeof(whitecap_distribution),   sizeof(whitecap_generator_state),     sizeof(whitecap_block),
      sizeof(whitecap_sobol),          sizeof(whitecap_sobol_block),         sizeof(whitecap_population),
      sizeof(whitecap_parameter_rows), sizeof(whitecap_multivariate_normal), sizeof(whitecap_array),
      sizeof(whitecap_transform),      sizeof(whitecap_pipeline_execution)};
  for (size_t i = 0; i < sizeof sizes / sizeof *sizes; ++i) printf(i == 0 ? "%zu" : " %zu", sizes[i]);
  return 0;
}
