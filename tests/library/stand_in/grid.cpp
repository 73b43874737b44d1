// Runs a compiled kernel's grid on the host: one block after another, each thread a fiber.
//
// A fiber starts through ucontext, and from then on switches by the compiler's own jumps, which make no system call.
#include "tests/library/stand_in/grid.hpp"

#include <sys/mman.h>
#include <ucontext.h>

#include <cstring>

namespace whitecap::stand_in {
namespace {

constexpr std::size_t max_threads = 1024;
constexpr std::size_t stack_bytes = 512 << 10;
constexpr std::size_t max_shared_bytes = 64 << 10;
constexpr std::size_t guard_bytes = 64 << 10;

using Jump = void* [5];

struct Fiber {
  Jump jump;
  bool started;
  bool finished;
};

Fiber fibers[max_threads];
Fiber* running;
Jump scheduler;
KernelBody kernel;
void** kernel_arguments;

char* map(std::size_t bytes) {
  auto* const start = static_cast<char*>(
      mmap(nullptr, bytes + guard_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
  mprotect(start, bytes, PROT_READ | PROT_WRITE);
  return start;
}

char* const stacks = map(max_threads * stack_bytes);
char* const shared_end = map(max_shared_bytes) + max_shared_bytes;

[[gnu::noinline, noreturn]] void jump_to(Jump& target) { __builtin_longjmp(target, 1); }

[[gnu::noinline]] void yield() {
  if (__builtin_setjmp(running->jump) == 0) jump_to(scheduler);
}

[[noreturn]] void live() {
  while (true) {
    kernel(kernel_arguments);
    running->finished = true;
    yield();
  }
}

[[gnu::noinline]] void start(std::size_t thread) {
  static ucontext_t context;
  getcontext(&context);
  context.uc_stack = {.ss_sp = stacks + thread * stack_bytes, .ss_flags = 0, .ss_size = stack_bytes};
  makecontext(&context, live, 0);
  running->started = true;
  setcontext(&context);
}

[[gnu::noinline]] void resume(std::size_t thread) {
  running = &fibers[thread];
  if (__builtin_setjmp(scheduler) != 0) return;
  if (running->started) jump_to(running->jump);
  start(thread);
}

}  // namespace

void run_grid(KernelBody body, Place& place, unsigned blocks, unsigned threads, std::size_t shared_bytes,
              void** arguments) {
  kernel = body;
  kernel_arguments = arguments;
  char* const shared = shared_end - (shared_bytes + 15) / 16 * 16;  // An overrun meets the guard.
  place = {0, 0, threads, blocks, shared, yield};
  for (; place.block < blocks; ++place.block) {
    std::memset(shared, 0xff, shared_bytes);
    for (unsigned thread = 0; thread < threads; ++thread) fibers[thread].finished = false;
    for (bool unfinished = true; unfinished;) {
      unfinished = false;
      for (place.thread = 0; place.thread < threads; ++place.thread) {
        if (!fibers[place.thread].finished) resume(place.thread);
        unfinished = unfinished || !fibers[place.thread].finished;
      }
    }
  }
}

}  // namespace whitecap::stand_in
