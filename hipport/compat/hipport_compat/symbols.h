// Copies to and from a device variable, where HIP lacks CUDA's default arguments or takes only the variable's address.
//
// As in CUDA, a const void* is an address and any other lvalue is the variable itself. These overload HIP's own names.
#ifndef HIPPORT_SYMBOLS_H
#define HIPPORT_SYMBOLS_H

#include "host.h"

#if defined(HIPPORT_HAS_RUNTIME) && defined(__cplusplus)
#include <hip/hip_runtime_api.h>

extern "C++" {

// With a default stream for each thread, these names are macros for functions that take only an address.
#ifdef hipMemcpyToSymbolAsync
template <class Symbol>
hipError_t hipMemcpyToSymbol(Symbol& to, const void* from, size_t bytes, size_t offset = 0,
                             hipMemcpyKind kind = hipMemcpyHostToDevice) {
  return hipMemcpyToSymbol((const void*)__builtin_addressof(to), from, bytes, offset, kind);
}

template <class Symbol>
hipError_t hipMemcpyFromSymbol(void* to, Symbol& from, size_t bytes, size_t offset = 0,
                               hipMemcpyKind kind = hipMemcpyDeviceToHost) {
  return hipMemcpyFromSymbol(to, (const void*)__builtin_addressof(from), bytes, offset, kind);
}

template <class Symbol>
hipError_t hipMemcpyToSymbolAsync(Symbol& to, const void* from, size_t bytes, size_t offset, hipMemcpyKind kind,
                                  hipStream_t stream = hipStreamPerThread) {
  return hipMemcpyToSymbolAsync((const void*)__builtin_addressof(to), from, bytes, offset, kind, stream);
}

template <class Symbol>
hipError_t hipMemcpyFromSymbolAsync(void* to, Symbol& from, size_t bytes, size_t offset, hipMemcpyKind kind,
                                    hipStream_t stream = hipStreamPerThread) {
  return hipMemcpyFromSymbolAsync(to, (const void*)__builtin_addressof(from), bytes, offset, kind, stream);
}
#endif

template <class Symbol>
hipError_t hipMemcpyToSymbolAsync(const Symbol& to, const void* from, size_t bytes, size_t offset = 0) {
  return hipMemcpyToSymbolAsync(to, from, bytes, offset, hipMemcpyHostToDevice);
}

template <class Symbol>
hipError_t hipMemcpyFromSymbolAsync(void* to, const Symbol& from, size_t bytes, size_t offset = 0) {
  return hipMemcpyFromSymbolAsync(to, from, bytes, offset, hipMemcpyDeviceToHost);
}

#define HIPPORT_LIST(...) __VA_ARGS__
#define HIPPORT_SYMBOL_COPIES(to_name, from_name, parameters, arguments)                                     \
  template <class Symbol>                                                                                    \
  hipError_t to_name(HIPPORT_LIST parameters, Symbol& to, const void* from, size_t bytes, size_t offset,     \
                     hipMemcpyKind kind) {                                                                   \
    return to_name(HIPPORT_LIST arguments, (const void*)__builtin_addressof(to), from, bytes, offset, kind); \
  }                                                                                                          \
  template <class Symbol>                                                                                    \
  hipError_t from_name(HIPPORT_LIST parameters, void* to, Symbol& from, size_t bytes, size_t offset,         \
                       hipMemcpyKind kind) {                                                                 \
    return from_name(HIPPORT_LIST arguments, to, (const void*)__builtin_addressof(from), bytes, offset, kind); \
  }
HIPPORT_SYMBOL_COPIES(hipGraphAddMemcpyNodeToSymbol, hipGraphAddMemcpyNodeFromSymbol,
                      (hipGraphNode_t * node, hipGraph_t graph, const hipGraphNode_t* after, size_t count),
                      (node, graph, after, count))
HIPPORT_SYMBOL_COPIES(hipGraphMemcpyNodeSetParamsToSymbol, hipGraphMemcpyNodeSetParamsFromSymbol, (hipGraphNode_t node),
                      (node))
HIPPORT_SYMBOL_COPIES(hipGraphExecMemcpyNodeSetParamsToSymbol, hipGraphExecMemcpyNodeSetParamsFromSymbol,
                      (hipGraphExec_t executable, hipGraphNode_t node), (executable, node))
#undef HIPPORT_SYMBOL_COPIES
#undef HIPPORT_LIST

}  // extern "C++"
#endif

#endif  // HIPPORT_SYMBOLS_H
