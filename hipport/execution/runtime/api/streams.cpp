// Streams, events, host callbacks, and capture.
#include <chrono>
#include <optional>

#include "api/graph.h"
#include "api/handles.h"
#include "core/report.h"

namespace hipport::cpu {
namespace {

using Clock = std::chrono::steady_clock;

struct StreamState {
  static constexpr bool kHasDefaults = true;
  unsigned flags = 0;
  int priority = 0;
  std::shared_ptr<Graph> capture;
};

struct EventState {
  static constexpr bool kHasDefaults = false;
  unsigned flags = 0;
  std::optional<Clock::time_point> time;
  std::weak_ptr<Graph> capture;  // A stream that waits for the event joins this capture.
};

using Streams = Handles<StreamState>;
using Events = Handles<EventState>;

Error record(Event event, Stream stream) {
  return with<EventState>(event, [&](EventState& state) {
    if (StreamState* source = Streams::all().find(stream)) state.capture = source->capture;
    return submit(stream, [event] {
      if (EventState* recorded = Events::all().find(event)) recorded->time = Clock::now();
    });
  });
}

constexpr uintptr_t kLegacyStream = 1;  // Null names it too.

Error refuse_capture() { return failure(GPU(ErrorStreamCaptureUnsupported)); }

// Waits for the streams that `is_awaited` picks.
template <class Picks>
Error wait_for(Picks is_awaited, Error refusal) {
  bool meets_capture = false;
  Streams::all().for_each([&](StreamState& state) {
    if (state.capture && is_awaited(state)) meets_capture = state.capture->is_invalidated = true;
  });
  if (!meets_capture) return synchronize();
  warn({}, "call-refused", "a wait or a synchronous copy during a stream's capture invalidates the graph");
  return failure(refusal);
}

Error wait_for_stream(Stream stream) {
  return with<StreamState>(stream, [](StreamState& awaited) {
    return wait_for([&](StreamState& state) { return &state == &awaited; }, GPU(ErrorStreamCaptureUnsupported));
  });
}

GPU(StreamCaptureStatus) status_of(const StreamState& state) {
  if (!state.capture) return GPU(StreamCaptureStatusNone);
  return state.capture->is_invalidated ? GPU(StreamCaptureStatusInvalidated) : GPU(StreamCaptureStatusActive);
}

Error begin_capture(Stream stream) {
  return with<StreamState>(stream, [](StreamState& state) {
    if (state.capture) return failure(GPU(ErrorIllegalState));
    GraphHandle handle;
    if (Error error = Handles<Graph>::all().create(&handle, {})) return error;
    // The handle owns the graph.
    state.capture.reset(Handles<Graph>::all().find(handle), [](Graph*) {});
    state.capture->captured_as = handle;
    return kSuccess;
  });
}

// Nodes run in the order in which they were added, so the last one stands for all that the next must wait for.
Error capture_info(Stream stream, GPU(StreamCaptureStatus)* status, unsigned long long* id, GraphHandle* graph,
                   const NodeHandle** dependencies, size_t* count) {
  static thread_local NodeHandle last;
  return with<StreamState>(stream, [&](StreamState& state) {
    if (!state.capture) return give(status, GPU(StreamCaptureStatusNone));
    const auto& nodes = state.capture->nodes;
    last = nodes.empty() ? nullptr : nodes.back().handle;
    if (id) *id = reinterpret_cast<uintptr_t>(state.capture->captured_as);
    if (graph) *graph = state.capture->captured_as;
    if (dependencies) *dependencies = &last;
    if (count) *count = !nodes.empty();
    return give(status, status_of(state));
  });
}

// The next node runs after these in any case.
Error update_capture(Stream stream, const NodeHandle* dependencies, size_t count) {
  return with<StreamState>(stream, [&](StreamState& state) {
    if (!state.capture) return failure(GPU(ErrorIllegalState));
    for (size_t i = 0; i < count; i++) {
      if (!state.capture->find(dependencies[i])) return failure(kInvalidValue);
    }
    return kSuccess;
  });
}

}  // namespace

Error submit(Stream stream, Work work) {
  return with<StreamState>(stream, [&](StreamState& state) {
    if (!state.capture) {
      work();
    } else if (state.capture->is_invalidated) {
      return failure(GPU(ErrorStreamCaptureInvalidated));
    } else {
      state.capture->add(std::move(work));
    }
    return kSuccess;
  });
}

Error capture_call(const Call& call, Work* work) {
  auto captured = std::make_shared<Graph>();
  Stream stream;
  if (Error error = Streams::all().create(&stream, {0, 0, captured})) return error;
  Error error = call(stream), cleanup = Streams::all().destroy(stream);
  if (!error) *work = [captured] { captured->run(); };
  return error ? error : cleanup;
}

bool is_capturing(Stream stream) {
  StreamState* state = Streams::all().find(stream);
  return state && state->capture;
}

Error wait_for_device() {
  return wait_for([](StreamState&) { return true; }, GPU(ErrorStreamCaptureUnsupported));
}

// CUDA lets non-blocking streams be. HIP does not.
Error wait_for_legacy_stream() {
  return wait_for([](StreamState& state) { return kIsHip || !(state.flags & GPU(StreamNonBlocking)); },
                  GPU(ErrorStreamCaptureImplicit));
}

extern "C" {

Error GPU(StreamCreate)(Stream* stream) { return Streams::all().create(stream, {}); }
Error GPU(StreamCreateWithFlags)(Stream* stream, unsigned flags) { return Streams::all().create(stream, {flags}); }
Error GPU(StreamDestroy)(Stream stream) { return Streams::all().destroy(stream); }

Error GPU(StreamCreateWithPriority)(Stream* stream, unsigned flags, int priority) {
  return Streams::all().create(stream, {flags, priority});
}

Error GPU(StreamGetFlags)(Stream stream, unsigned* flags) {
  return with<StreamState>(stream, [&](StreamState& state) { return give(flags, state.flags); });
}

Error GPU(StreamGetPriority)(Stream stream, int* priority) {
  return with<StreamState>(stream, [&](StreamState& state) { return give(priority, state.priority); });
}

Error GPU(StreamSynchronize)(Stream stream) { return wait_for_stream(stream); }
Error GPU(StreamQuery)(Stream stream) { return wait_for_stream(stream); }

Error GPU(StreamWaitEvent)(Stream stream, Event event, unsigned) {
  return with<EventState>(event, [&](EventState& awaited) {
    return with<StreamState>(stream, [&](StreamState& state) {
      if (!state.capture) state.capture = awaited.capture.lock();
      return kSuccess;
    });
  });
}

Error GPU(LaunchHostFunc)(Stream stream, GPU(HostFn_t) function, void* data) {
  return submit(stream, [=] {
    flush_device_output();
    function(data);
  });
}

Error GPU(StreamAddCallback)(Stream stream, GPU(StreamCallback_t) callback, void* data, unsigned) {
  return submit(stream, [=] { callback(stream, synchronize(), data); });
}

Error GPU(EventCreate)(Event* event) { return Events::all().create(event, {}); }
Error GPU(EventCreateWithFlags)(Event* event, unsigned flags) { return Events::all().create(event, {flags}); }
Error GPU(EventDestroy)(Event event) { return Events::all().destroy(event); }
Error GPU(EventRecord)(Event event, Stream stream) { return record(event, stream); }
Error GPU(EventRecordWithFlags)(Event event, Stream stream, unsigned) { return record(event, stream); }

Error GPU(EventSynchronize)(Event event) {
  return with<EventState>(event, [](EventState&) { return synchronize(); });
}

Error GPU(EventQuery)(Event event) {
  return with<EventState>(event, [](EventState&) { return kSuccess; });
}

Error GPU(EventElapsedTime)(float* milliseconds, Event start, Event end) {
  const EventState *first = Events::all().find(start), *last = Events::all().find(end);
  if (!first || !last || !first->time || !last->time || (first->flags | last->flags) & GPU(EventDisableTiming)) {
    return failure(GPU(ErrorInvalidResourceHandle));
  }
  return give(milliseconds, std::chrono::duration<float, std::milli>(*last->time - *first->time).count());
}

Error GPU(StreamBeginCapture)(Stream stream, GPU(StreamCaptureMode)) {
  return reinterpret_cast<uintptr_t>(stream) <= kLegacyStream ? refuse_capture() : begin_capture(stream);
}

// No mode forbids anything here.
Error GPU(ThreadExchangeStreamCaptureMode)(GPU(StreamCaptureMode)* mode) {
  static thread_local auto current = GPU(StreamCaptureModeGlobal);
  if (!mode) return failure(kInvalidValue);
  std::swap(*mode, current);
  return kSuccess;
}

// With a default stream for each thread, null names that one.
#ifdef HIPPORT_HIP
Error hipStreamBeginCapture_spt(Stream stream, hipStreamCaptureMode) {
#else
Error cudaStreamBeginCapture_ptsz(Stream stream, cudaStreamCaptureMode) {
#endif
  return reinterpret_cast<uintptr_t>(stream) == kLegacyStream ? refuse_capture() : begin_capture(stream);
}

Error GPU(StreamEndCapture)(Stream stream, GPU(Graph_t)* graph) {
  return with<StreamState>(stream, [&](StreamState& state) {
    std::shared_ptr<Graph> captured = state.capture;
    if (!captured) return failure(GPU(ErrorIllegalState));
    Streams::all().for_each([&](StreamState& joined) {
      if (joined.capture == captured) joined.capture.reset();
    });
    if (!captured->is_invalidated) return give(graph, captured->captured_as);
    if (graph) *graph = nullptr;
    return failure(GPU(ErrorStreamCaptureInvalidated));
  });
}

Error GPU(StreamIsCapturing)(Stream stream, GPU(StreamCaptureStatus)* status) {
  return with<StreamState>(stream, [&](StreamState& state) { return give(status, status_of(state)); });
}

#if CUDART_VERSION >= 13000
Error cudaStreamGetCaptureInfo(Stream stream, cudaStreamCaptureStatus* status, unsigned long long* id,
                               GraphHandle* graph, const NodeHandle** dependencies, const cudaGraphEdgeData** edges,
                               size_t* count) {
  static const cudaGraphEdgeData kPlainEdge = {};
  if (edges) *edges = &kPlainEdge;
  return capture_info(stream, status, id, graph, dependencies, count);
}

Error cudaStreamUpdateCaptureDependencies(Stream stream, NodeHandle* dependencies, const cudaGraphEdgeData*,
                                          size_t count, unsigned) {
  return update_capture(stream, dependencies, count);
}
#else
Error GPU(StreamGetCaptureInfo_v2)(Stream stream, GPU(StreamCaptureStatus)* status, unsigned long long* id,
                                   GraphHandle* graph, const NodeHandle** dependencies, size_t* count) {
  return capture_info(stream, status, id, graph, dependencies, count);
}

Error GPU(StreamUpdateCaptureDependencies)(Stream stream, NodeHandle* dependencies, size_t count, unsigned) {
  return update_capture(stream, dependencies, count);
}
#endif

#ifdef HIPPORT_HIP
Error hipStreamGetCaptureInfo(Stream stream, hipStreamCaptureStatus* status, unsigned long long* id) {
  return capture_info(stream, status, id, nullptr, nullptr, nullptr);
}
#endif

}  // extern "C"
}  // namespace hipport::cpu
