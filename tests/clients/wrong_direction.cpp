// A control for the clients' own checks: preloaded, it makes every C2C transform run in the wrong direction.
#include <dlfcn.h>

#include "whitecap/fft.h"

whitecap_status whitecap_execute_with(const whitecap_plan* plan, const whitecap_execution* execution) {
  whitecap_execution wrong = *execution;
  wrong.direction = execution->direction == WHITECAP_FORWARD ? WHITECAP_INVERSE : WHITECAP_FORWARD;
  return reinterpret_cast<decltype(&whitecap_execute_with)>(dlsym(RTLD_NEXT, "whitecap_execute_with"))(plan, &wrong);
}

whitecap_status whitecap_execute(const whitecap_plan* plan, const void* input, void* output,
                                 whitecap_direction direction, whitecap_stream stream) {
  const whitecap_execution execution = {
      .input = input, .output = output, .direction = direction, .scale = 1, .stream = stream};
  return whitecap_execute_with(plan, &execution);
}
