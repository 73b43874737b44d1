// The pool of threads. There is no queue and no lock: a thread hands a task to an idle worker, and takes it back if the
// worker has not begun by the time that the work is done. So nested and concurrent calls never wait for each other.
#include "kernels/support/workers.hpp"

#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cfenv>
#include <chrono>
#include <climits>
#include <csignal>
#include <exception>
#include <thread>
#include <utility>

#include "kernels/support/cpu_quota.hpp"

namespace whitecap::kernels {
namespace {

using Work = std::function<void(std::int64_t, std::int64_t)>;

/// How long a thread polls before it sleeps. It bridges the passes of a transform and the calls of a loop.
constexpr std::chrono::microseconds usual_polling{200};
/// This bridges the steps of planning.
constexpr std::chrono::microseconds long_polling{2000};
constexpr int pieces_a_thread = 8;  // So that a core that is busy elsewhere holds up little.
constexpr int most_shares = 64;

thread_local int thread_limit = 0;
thread_local bool polls_long = false;

struct Cores {
  Cores() : known(sched_getaffinity(0, sizeof mask, &mask) == 0) {}
  [[nodiscard]] int count() const {
    // More threads than the quota would use it up early, and then all be stopped for the rest of its period.
    static const int most = std::min(cpu_quota().value_or(CPU_SETSIZE), CPU_SETSIZE);
    return std::clamp<int>(known ? CPU_COUNT(&mask) : std::thread::hardware_concurrency(), 1, most);
  }

  cpu_set_t mask{};
  bool known;
};

/// One call of parallel_for. Each thread begins with a share of its own, so that a repeated call finds its data in the
/// same core's cache, and then helps with the others'.
class Job {
 public:
  Job(std::int64_t count, std::int64_t grain, int threads, const Cores& cores, const Work& work)
      : cores(cores),
        nested_limit(thread_limit == 0 ? 0 : std::max(1, thread_limit / threads)),
        work_(work),
        count_(count),
        piece_(std::max(grain, count / (std::int64_t{threads} * pieces_a_thread))),
        pieces_((count + piece_ - 1) / piece_),
        shares_(std::min(threads, most_shares)) {
    std::fegetenv(&arithmetic);
    for (int share = 0; share < shares_; ++share) next_[share].piece = first_piece(share);
  }

  void take_pieces(int thread) noexcept {
    try {
      for (int turn = 0; turn < shares_; ++turn) {
        const int share = (thread + turn) % shares_;
        const std::atomic_ref next(next_[share].piece);
        const std::int64_t end = first_piece(share + 1);
        for (std::int64_t piece = 0; !failed_ && next.load(std::memory_order_relaxed) < end && (piece = next++) < end;)
          work_(piece * piece_, std::min(count_, (piece + 1) * piece_));
      }
    } catch (...) {
      if (!failed_.exchange(true)) failure = std::current_exception();
    }
  }

  const Cores& cores;
  int nested_limit;
  bool keeps_awake = polls_long;
  std::fenv_t arithmetic{};  ///< The caller's rounding, so that a result does not depend on which thread made it.
  std::exception_ptr failure;

 private:
  struct alignas(64) Cursor {
    std::int64_t piece;
  };

  [[nodiscard]] std::int64_t first_piece(int share) const { return pieces_ * share / shares_; }

  const Work& work_;
  std::int64_t count_;
  std::int64_t piece_;
  std::int64_t pieces_;
  int shares_;
  std::atomic<bool> failed_ = false;
  std::array<Cursor, most_shares> next_;
};

/// To be the job's threads [first, end).
struct Task {
  Job* job = nullptr;
  int first = 0;
  int end = 0;
};

void perform(Task task) noexcept;

void relax() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

/// A place for one thread. It has no destructor, so the threads may outlive static objects at exit.
class alignas(64) Worker {
 public:
  /// Whether the worker was free, and now has the task until `finish`.
  bool offer(const Task& task) {
    const bool fresh = state_ == absent && change(absent, reserved);
    if (!fresh && !(state_ == idle && change(idle, reserved))) return false;
    if (fresh && !start()) {
      state_ = absent;
      return false;
    }
    task_ = task;
    announce(offered);
    return true;
  }

  /// Takes the task back, or else waits for its end.
  void finish() {
    if (change(offered, idle)) return;
    await([](State state) { return state == done; });
    state_ = idle;
  }

  void stop_if_idle() {
    if (state_ != idle || !change(idle, reserved)) return;
    announce(stopping);
    pthread_join(thread_, nullptr);
    state_ = absent;
  }

  /// For the child of a fork, which has none of the threads.
  void forget() {
    if (state_ == absent) return;
    state_ = absent;
    sleepers_ = 0;
  }

 private:
  enum State : std::uint32_t { absent, idle, reserved, offered, working, done, stopping };

  bool change(State from, State to) { return state_.compare_exchange_strong(from, to); }

  void announce(State state) {
    state_ = state;
    if (sleepers_ > 0) syscall(SYS_futex, &state_, FUTEX_WAKE_PRIVATE, INT_MAX);
  }

  State await(bool (*wanted)(State)) {
    const auto deadline = std::chrono::steady_clock::now() + (polls_long ? long_polling : usual_polling);
    for (unsigned polls = 1;; ++polls) {
      const State state = state_;
      if (wanted(state)) return state;
      relax();
      if (polls % 32 == 0 && std::chrono::steady_clock::now() > deadline) break;
    }
    ++sleepers_;
    State state = absent;
    while (!wanted(state = state_)) syscall(SYS_futex, &state_, FUTEX_WAIT_PRIVATE, state, nullptr);
    --sleepers_;
    return state;
  }

  /// The thread blocks the signals that are sent to the process, which belong to the program's own threads.
  bool start() {
    sigset_t blocked;
    sigset_t before;
    sigfillset(&blocked);
    for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGPROF}) sigdelset(&blocked, fault);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    const auto body = [](void* self) -> void* {
      static_cast<Worker*>(self)->serve();
      return nullptr;
    };
    const bool started = pthread_create(&thread_, nullptr, body, this) == 0;
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    return started;
  }

  void serve() {
    pthread_setname_np(pthread_self(), "whitecap");
    Cores mine;
    while (await([](State state) { return state == offered || state == stopping; }) != stopping) {
      if (!change(offered, working)) continue;
      const Job& job = *task_.job;
      if (job.cores.known && !CPU_EQUAL(&mine.mask, &job.cores.mask)) {
        mine = job.cores;
        sched_setaffinity(0, sizeof mine.mask, &mine.mask);
      }
      std::fesetenv(&job.arithmetic);
      thread_limit = job.nested_limit;
      polls_long = job.keeps_awake;
      perform(task_);
      announce(done);
    }
  }

  std::atomic<State> state_ = absent;
  std::atomic<int> sleepers_ = 0;
  Task task_;
  pthread_t thread_{};
};

constinit std::array<Worker, CPU_SETSIZE> workers;

/// Idle workers end before a fork, so a program with no threads of its own forks as a single-threaded one.
void prepare_for_forks() {
  const auto before = [] { std::ranges::for_each(workers, &Worker::stop_if_idle); };
  const auto in_child = [] { std::ranges::for_each(workers, &Worker::forget); };
  pthread_atfork(before, nullptr, in_child);
}

/// Each helper recruits a quarter of the threads that are still needed. So no thread has to wake them all, and few
/// wake-ups, which are slow in a virtual machine, follow each other.
void perform(Task task) noexcept {
  if (task.end - task.first == 1) return task.job->take_pieces(task.first);
  const int middle = task.end - (task.end - task.first + 3) / 4;
  const int places = task.job->cores.count() - 1;
  Worker* helper = nullptr;
  for (int i = 0; i < places && helper == nullptr; ++i) {
    Worker& candidate = workers[(middle - 1 + i) % places];
    if (candidate.offer({task.job, middle, task.end})) helper = &candidate;
  }
  if (helper == nullptr) return task.job->take_pieces(task.first);
  perform({task.job, task.first, middle});
  helper->finish();
}

int within_limit(int threads) { return thread_limit == 0 ? threads : std::min(threads, thread_limit); }

}  // namespace

int core_count() { return Cores().count(); }

WorkerLimit::WorkerLimit(int threads) : outer_(0), set_(threads > 0) {
  if (set_) outer_ = std::exchange(thread_limit, threads);
}

WorkerLimit::~WorkerLimit() {
  if (set_) thread_limit = outer_;
}

WorkersAwake::WorkersAwake() : outer_(std::exchange(polls_long, true)) {}

WorkersAwake::~WorkersAwake() { polls_long = outer_; }

int worker_count() { return thread_limit == 1 ? 1 : within_limit(core_count()); }

void parallel_for(std::int64_t count, std::int64_t grain, const Work& work) {
  if (count <= 0) return;
  grain = std::max<std::int64_t>(grain, 1);
  if (count / 2 < grain || thread_limit == 1) return work(0, count);
  const Cores cores;
  const int threads = within_limit(static_cast<int>(std::min<std::int64_t>(count / grain, cores.count())));
  if (threads == 1) return work(0, count);

  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, prepare_for_forks);
  Job job(count, grain, threads, cores, work);
  const WorkerLimit nested(job.nested_limit);
  perform({&job, 0, threads});
  if (job.failure) std::rethrow_exception(job.failure);
}

}  // namespace whitecap::kernels
