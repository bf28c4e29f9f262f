// The wrappers of the calls that have a second form, for programs with a default stream for each thread.
//
// recorder.cpp includes this once for each form. SYNC and ASYNC spell a call's name in that form, and MEANT gives the
// stream that the form understands by its argument.

// ---- Memory ----

WRAP(ASYNC(MallocAsync), void** start, size_t size, Stream stream) {
  return allocated(REAL(ASYNC(MallocAsync))(start, size, stream), start, size);
}

WRAP(ASYNC(MallocFromPoolAsync), void** start, size_t size, GPU(MemPool_t) pool, Stream stream) {
  return allocated(REAL(ASYNC(MallocFromPoolAsync))(start, size, pool, stream), start, size);
}

WRAP(ASYNC(FreeAsync), void* start, Stream stream) { return REAL(ASYNC(FreeAsync))(released(start), stream); }

// ---- Copies ----

WRAP(SYNC(Memcpy), void* to, const void* from, size_t size, GPU(MemcpyKind) direction) {
  const Error error = REAL(SYNC(Memcpy))(landing(to, size), from, size, direction);
  return copied(error, {to}, {from}, {size});
}

WRAP(ASYNC(MemcpyAsync), void* to, const void* from, size_t size, GPU(MemcpyKind) direction, Stream stream) {
  const Error error = REAL(ASYNC(MemcpyAsync))(landing(to, size), from, size, direction, stream);
  return copied(error, {to}, {from}, {size}, MEANT(stream));
}

WRAP(SYNC(Memcpy2D), void* to, size_t to_pitch, const void* from, size_t pitch, size_t width, size_t height,
     GPU(MemcpyKind) direction) {
  const Error error = REAL(SYNC(Memcpy2D))(to, to_pitch, from, pitch, width, height, direction);
  return copied(error, {to, to_pitch}, {from, pitch}, {width, height});
}

WRAP(ASYNC(Memcpy2DAsync), void* to, size_t to_pitch, const void* from, size_t pitch, size_t width, size_t height,
     GPU(MemcpyKind) direction, Stream stream) {
  const Error error = REAL(ASYNC(Memcpy2DAsync))(to, to_pitch, from, pitch, width, height, direction, stream);
  return copied(error, {to, to_pitch}, {from, pitch}, {width, height}, MEANT(stream));
}

WRAP(SYNC(Memcpy3D), const GPU(Memcpy3DParms)* call) { return copied(REAL(SYNC(Memcpy3D))(call), call); }

WRAP(ASYNC(Memcpy3DAsync), const GPU(Memcpy3DParms)* call, Stream stream) {
  return copied(REAL(ASYNC(Memcpy3DAsync))(call, stream), call, MEANT(stream));
}

WRAP(SYNC(MemcpyFromSymbol), void* to, const void* symbol, size_t size, size_t offset, GPU(MemcpyKind) direction) {
  const Error error = REAL(SYNC(MemcpyFromSymbol))(landing(to, size), symbol, size, offset, direction);
  return copied_symbol(error, to, symbol, size, offset);
}

WRAP(ASYNC(MemcpyFromSymbolAsync), void* to, const void* symbol, size_t size, size_t offset, GPU(MemcpyKind) direction,
     Stream stream) {
  const Error error = REAL(ASYNC(MemcpyFromSymbolAsync))(landing(to, size), symbol, size, offset, direction, stream);
  return copied_symbol(error, to, symbol, size, offset, MEANT(stream));
}

// ---- Launches ----

WRAP(ASYNC(LaunchKernel), const void* function, dim3 grid, dim3 block, void** arguments, size_t shared, Stream stream) {
  return launch({function, grid, block, arguments, shared, false}, MEANT(stream),
                [&] { return REAL(ASYNC(LaunchKernel))(function, grid, block, arguments, shared, stream); });
}

WRAP(ASYNC(LaunchCooperativeKernel), const void* function, dim3 grid, dim3 block, void** arguments,
     CUDA_OR_HIP(size_t, unsigned) shared, Stream stream) {
  return launch({function, grid, block, arguments, shared, true}, MEANT(stream),
                [&] { return REAL(ASYNC(LaunchCooperativeKernel))(function, grid, block, arguments, shared, stream); });
}

#ifndef HIPPORT_HIP
WRAP_INTERNAL(Error, ASYNC(LaunchKernel), const void* handle, dim3 grid, dim3 block, void** arguments, size_t shared,
              Stream stream) {
  return launch({handle, grid, block, arguments, shared, false}, MEANT(stream),
                [&] { return INTERNAL_REAL(ASYNC(LaunchKernel))(handle, grid, block, arguments, shared, stream); });
}
#endif

#if CUDART_VERSION >= 11080 || HIP_VERSION_MAJOR >= 7
WRAP(ASYNC(LaunchKernelExC), const GPU(LaunchConfig_t)* config, const void* function, void** arguments) {
  const auto start = [&] { return REAL(ASYNC(LaunchKernelExC))(config, function, arguments); };
  if (!config) return start();
  const bool is_cooperative = std::any_of(config->attrs, config->attrs + config->numAttrs, [](const auto& attribute) {
    return attribute.id == GPU(LaunchAttributeCooperative) && attribute.val.cooperative;
  });
  return launch({function, config->gridDim, config->blockDim, arguments, config->dynamicSmemBytes, is_cooperative},
                MEANT(config->stream), start);
}
#endif

// ---- Graphs ----

WRAP(ASYNC(GraphLaunch), GPU(GraphExec_t) graph, Stream stream) {
  return launch_graph(MEANT(stream), [&] { return REAL(ASYNC(GraphLaunch))(graph, stream); });
}

WRAP(ASYNC(StreamBeginCapture), Stream stream, GPU(StreamCaptureMode) mode) {
  return begin_capture([&] { return REAL(ASYNC(StreamBeginCapture))(stream, mode); });
}

#if CUDART_VERSION >= 12030 || defined(HIPPORT_HIP)
WRAP(ASYNC(StreamBeginCaptureToGraph), Stream stream, GPU(Graph_t) graph, const GPU(GraphNode_t)* dependencies,
     const GPU(GraphEdgeData)* edges, size_t count, GPU(StreamCaptureMode) mode) {
  return begin_capture(
      [&] { return REAL(ASYNC(StreamBeginCaptureToGraph))(stream, graph, dependencies, edges, count, mode); });
}
#endif

WRAP(ASYNC(StreamEndCapture), Stream stream, GPU(Graph_t)* graph) {
  return ended_capture(REAL(ASYNC(StreamEndCapture))(stream, graph));
}
