#include "kernels/backends/printer.hpp"

#include "kernels/backends/cpp_renderer.hpp"
#include "kernels/backends/ptx_renderer.hpp"
#include "kernels/ir/lowering.hpp"
#include "kernels/ir/routines.hpp"

namespace whitecap::kernels {

// The assembler may move a read-only load above the wait, which is harmless only if no kernel wrote that memory.
bool starts_early(const Program& program, const Target& target) {
  return target.early_launch && !calls(program, load_hook) && !calls(program, store_hook);
}

std::string print(const Program& program, const Target& target, const HookSources& hooks) {
  const Program low = lowered(program);
  std::string text = prelude(low, target.dialect);
  text +=
      target.dialect == Dialect::cuda ? render_for_nvidia(low, starts_early(low, target)) : CppRenderer(low).render();
  for (const Routine hook : {load_hook, store_hook, field_mode}) {
    if (calls(program, hook)) text += hooks[hook];
  }
  return text;
}

}  // namespace whitecap::kernels
