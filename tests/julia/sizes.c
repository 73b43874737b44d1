/* Prints the sizes of the structures that the Julia package mirrors. */
#include <stdio.h>
#include <whitecap/whitecap.h>

int main(void) {
  printf("%zu %zu %zu %zu %zu %zu\n", sizeof(whitecap_axis), sizeof(whitecap_problem), sizeof(whitecap_execution),
         sizeof(whitecap_distribution), sizeof(whitecap_generator_state), sizeof(whitecap_block));
  return 0;
}
