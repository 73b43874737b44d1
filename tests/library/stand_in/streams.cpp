// The stand-in's streams, events and graphs.
#include <hip/hip_runtime_api.h>

#include <algorithm>
#include <list>
#include <utility>

#include "tests/library/stand_in/stand_in.hpp"

namespace whitecap::stand_in {
namespace {

/// Set when a point in a stream has been reached.
using Mark = std::shared_ptr<bool>;

struct Graph {
  std::vector<std::function<void()>> work;
  std::vector<std::shared_ptr<void>> objects;
  bool spoilt = false;
};

struct Operation {
  std::function<void()> work;
  Mark after;
};

struct Queue {
  std::deque<Operation> operations;
  std::unique_ptr<Graph> capture;
  unsigned long long capture_id = 0;
};

/// A handle is reused at once, while its old queue may still have work.
struct Stream {
  std::shared_ptr<Queue> queue;
};

/// An event remembers the stream that recorded it.
struct Event {
  Mark mark = std::make_shared<bool>(true);
  void* stream = nullptr;
  std::weak_ptr<Queue> queue;
  int polls = 0;
};

struct Streams {
  std::list<Stream> handles;
  std::list<std::shared_ptr<Queue>> queues{std::make_shared<Queue>()};  ///< The default stream's is first.
  unsigned long long captures = 0;
  int queued = 0;
};

Streams& streams() {
  static auto* const instance = new Streams;
  return *instance;
}

thread_local hipStreamCaptureMode capture_mode = hipStreamCaptureModeGlobal;

template <typename Object, typename Handle>
Object& as(Handle* handle) {
  return *reinterpret_cast<Object*>(handle);
}

Queue& queue_of(void* stream) {
  if (stream == nullptr) return *streams().queues.front();
  if (!as<Stream>(stream).queue) crash("a destroyed stream was used");
  return *as<Stream>(stream).queue;
}

void run_queues() {
  for (bool progress = true; std::exchange(progress, false);) {
    for (const auto& queue : streams().queues) {
      if (queue->operations.empty()) continue;
      const Operation& next = queue->operations.front();
      if (next.after && !*next.after) continue;
      if (next.work) next.work();
      queue->operations.pop_front();
      progress = true;
    }
  }
  streams().queued = 0;
  const Queue* const first = streams().queues.front().get();
  streams().queues.remove_if([&](const auto& queue) { return queue.get() != first && queue.use_count() == 1; });
}

Queue& uncaptured(hipStream_t stream) {
  if (queue_of(stream).capture) crash("an event from outside a graph was used in its capture");
  return queue_of(stream);
}

/// Null if the event's stream has been destroyed.
Queue* origin_of(const Event& event) {
  if (event.stream == nullptr) return &queue_of(nullptr);
  const std::shared_ptr<Queue>& queue = as<Stream>(event.stream).queue;
  return queue && queue == event.queue.lock() ? queue.get() : nullptr;
}

}  // namespace

void destroy_streams() {
  for (Stream& stream : streams().handles) stream.queue.reset();
  drain();
}

void drain() {
  ++state().waits;
  run_queues();
}

bool spoils_capture() {
  bool spoilt = false;
  for (const auto& queue : streams().queues) {
    if (queue->capture && capture_mode != hipStreamCaptureModeRelaxed) queue->capture->spoilt = spoilt = true;
  }
  return spoilt;
}

void enqueue(void* stream, std::function<void()> work) {
  constexpr int max_queued = 1000;
  Queue& queue = queue_of(stream);
  if (queue.capture) return queue.capture->work.push_back(std::move(work));
  queue.operations.push_back({std::move(work)});
  if (++streams().queued > max_queued) run_queues();
}

}  // namespace whitecap::stand_in

using namespace whitecap::stand_in;

hipError_t hipStreamCreateWithFlags(hipStream_t* stream, unsigned /*flags*/) {
  const Lock lock(mutex());
  if (strikes(__func__)) return hipErrorOutOfMemory;
  auto& handles = streams().handles;
  auto handle = std::ranges::find_if(handles, [](const Stream& other) { return !other.queue; });
  if (handle == handles.end()) handle = handles.emplace(handle);
  handle->queue = streams().queues.emplace_back(std::make_shared<Queue>());
  *stream = reinterpret_cast<hipStream_t>(&*handle);
  ++state().held.streams;
  return hipSuccess;
}

hipError_t hipStreamDestroy(hipStream_t stream) {
  const Lock lock(mutex());
  queue_of(stream);
  if (release() == "chipstar") drain();
  as<Stream>(stream).queue.reset();
  --state().held.streams;
  return hipSuccess;
}

hipError_t hipStreamSynchronize(hipStream_t stream) {
  const Lock lock(mutex());
  // Before ROCm 6.1 any capture forbids this, whatever the thread's mode, and stays unspoilt.
  const bool any_capture = std::ranges::any_of(streams().queues, [](const auto& queue) { return !!queue->capture; });
  if (release() == "5" ? any_capture : queue_of(stream).capture || spoils_capture()) {
    return failure(hipErrorStreamCaptureUnsupported);
  }
  drain();
  return hipSuccess;
}

hipError_t hipEventCreateWithFlags(hipEvent_t* event, unsigned /*flags*/) {
  const Lock lock(mutex());
  if (strikes(__func__)) return hipErrorOutOfMemory;
  *event = reinterpret_cast<hipEvent_t>(new Event);
  objects().insert(*event);
  ++state().held.events;
  return hipSuccess;
}

hipError_t hipEventDestroy(hipEvent_t event) {
  const Lock lock(mutex());
  if (objects().erase(event) == 0) crash("an event was destroyed twice");
  delete &as<Event>(event);
  --state().held.events;
  return hipSuccess;
}

hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream) {
  const Lock lock(mutex());
  if (strikes(__func__)) return hipErrorUnknown;
  const Mark mark = std::make_shared<bool>(false);
  as<Event>(event) = {mark, stream, stream == nullptr ? nullptr : as<Stream>(stream).queue};
  uncaptured(stream).operations.push_back({[mark] { *mark = true; }});
  return hipSuccess;
}

hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned /*flags*/) {
  const Lock lock(mutex());
  if (strikes(__func__)) return hipErrorUnknown;
  if (release() == "chipstar") crash("chipStar 1.2.1 starts a capture in hipStreamWaitEvent, and then crashes");
  const Queue* const origin = origin_of(as<Event>(event));
  if (origin == nullptr) return hipSuccess;  // ROCm takes the event to have been reached.
  if (origin->capture) return failure(hipErrorStreamCaptureIsolation);
  uncaptured(stream).operations.push_back({nullptr, as<Event>(event).mark});
  return hipSuccess;
}

hipError_t hipEventQuery(hipEvent_t handle) {
  const Lock lock(mutex());
  auto& event = as<Event>(handle);
  if (release() == "6" || release() == "7") {
    Queue* const origin = origin_of(event);
    if (origin == nullptr) crash("polling an event read its stream, which had been destroyed");
    if (origin->capture) origin->capture->spoilt = true;
    if (origin->capture) return failure(hipErrorCapturedEvent);
    if (spoils_capture()) return failure(hipErrorStreamCaptureUnsupported);
  }
  constexpr int patience = 1000;  // A host that only polls sees the work end too.
  if (++event.polls == patience) run_queues();
  return *event.mark ? hipSuccess : hipErrorNotReady;
}

hipError_t hipEventSynchronize(hipEvent_t /*event*/) {
  const Lock lock(mutex());
  drain();
  return hipSuccess;
}

hipError_t hipThreadExchangeStreamCaptureMode(hipStreamCaptureMode* mode) {
  if (release() == "chipstar") crash("chipStar prints an error for hipThreadExchangeStreamCaptureMode");
  std::swap(*mode, capture_mode);
  return hipSuccess;
}

hipError_t hipStreamBeginCapture(hipStream_t stream, hipStreamCaptureMode /*mode*/) {
  const Lock lock(mutex());
  queue_of(stream).capture = std::make_unique<Graph>();
  queue_of(stream).capture_id = ++streams().captures;
  return hipSuccess;
}

hipError_t hipStreamIsCapturing(hipStream_t stream, hipStreamCaptureStatus* status) {
  const Lock lock(mutex());
  if (release() == "chipstar") return failure(stream == nullptr ? hipErrorInvalidValue : hipErrorNotSupported);
  *status = queue_of(stream).capture ? hipStreamCaptureStatusActive : hipStreamCaptureStatusNone;
  return hipSuccess;
}

hipError_t hipStreamGetCaptureInfo_v2(hipStream_t stream, hipStreamCaptureStatus* status, unsigned long long* id,
                                      hipGraph_t* graph, const hipGraphNode_t** /*dependencies*/,
                                      std::size_t* /*count*/) {
  const Lock lock(mutex());
  *id = queue_of(stream).capture_id;
  *graph = reinterpret_cast<hipGraph_t>(queue_of(stream).capture.get());
  return hipStreamIsCapturing(stream, status);
}

hipError_t hipStreamEndCapture(hipStream_t stream, hipGraph_t* graph) {
  const Lock lock(mutex());
  std::unique_ptr<Graph> captured = std::move(queue_of(stream).capture);
  if (captured->spoilt) return hipErrorStreamCaptureInvalidated;
  *graph = reinterpret_cast<hipGraph_t>(captured.release());
  return hipSuccess;
}

hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t* instance, hipGraph_t graph, unsigned long long /*flags*/) {
  auto copy = std::make_unique<Graph>(as<Graph>(graph));
  if (release() != "7") copy->objects.clear();
  *instance = reinterpret_cast<hipGraphExec_t>(copy.release());
  return hipSuccess;
}

hipError_t hipGraphLaunch(hipGraphExec_t instance, hipStream_t stream) {
  const Lock lock(mutex());
  for (const auto& work : as<Graph>(instance).work) enqueue(stream, work);
  enqueue(stream, [objects = as<Graph>(instance).objects] {});
  return hipSuccess;
}

hipError_t hipGraphDestroy(hipGraph_t graph) {
  delete &as<Graph>(graph);
  return hipSuccess;
}

hipError_t hipGraphExecDestroy(hipGraphExec_t instance) {
  delete &as<Graph>(instance);
  return hipSuccess;
}

// Newer than the headers of ROCm 5.2. Only single references that move to a graph are modelled.
extern "C" {

hipError_t hipUserObjectCreate(struct hipUserObject** object, void* pointer, hipHostFn_t destroy, unsigned /*count*/,
                               unsigned /*flags*/) {
  const Lock lock(mutex());
  if (strikes(__func__)) return hipErrorOutOfMemory;
  *object = reinterpret_cast<hipUserObject*>(new std::shared_ptr<void>(pointer, destroy));
  return hipSuccess;
}

hipError_t hipUserObjectRelease(hipUserObject* object, unsigned /*count*/) {
  delete &as<std::shared_ptr<void>>(object);
  return hipSuccess;
}

hipError_t hipGraphRetainUserObject(hipGraph_t graph, hipUserObject* object, unsigned count, unsigned /*flags*/) {
  const Lock lock(mutex());
  if (strikes(__func__)) return hipErrorOutOfMemory;
  as<Graph>(graph).objects.push_back(as<std::shared_ptr<void>>(object));
  return hipUserObjectRelease(object, count);
}
}
