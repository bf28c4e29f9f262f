// Copies to and from a device variable, where HIP lacks CUDA's default arguments or takes only an address.
#ifndef HIPPORT_SYMBOLS_H
#define HIPPORT_SYMBOLS_H

#include "host.h"

#ifdef HIPPORT_HAS_RUNTIME
#include <hip/hip_runtime_api.h>

HIPPORT_HOST_BEGIN

#ifdef __cplusplus
// As in CUDA, a const void* is a variable's address, and anything else is the variable itself.
class Symbol {
 public:
  Symbol(const void* address) : address_(address) {}
  template <class T>
  Symbol(const T& variable) : address_((const void*)__builtin_addressof(variable)) {}
  const void* address() const { return address_; }

 private:
  const void* address_;
};

inline hipError_t memcpyToSymbolAsync(Symbol to, const void* from, size_t bytes, size_t offset = 0,
                                      hipMemcpyKind kind = hipMemcpyHostToDevice, hipStream_t stream = nullptr) {
  return hipMemcpyToSymbolAsync(to.address(), from, bytes, offset, kind, stream);
}

inline hipError_t memcpyFromSymbolAsync(void* to, Symbol from, size_t bytes, size_t offset = 0,
                                        hipMemcpyKind kind = hipMemcpyDeviceToHost, hipStream_t stream = nullptr) {
  return hipMemcpyFromSymbolAsync(to, from.address(), bytes, offset, kind, stream);
}

inline hipError_t graphAddMemcpyNodeToSymbol(hipGraphNode_t* node, hipGraph_t graph, const hipGraphNode_t* after,
                                             size_t count, Symbol to, const void* from, size_t bytes, size_t offset,
                                             hipMemcpyKind kind) {
  return hipGraphAddMemcpyNodeToSymbol(node, graph, after, count, to.address(), from, bytes, offset, kind);
}

inline hipError_t graphAddMemcpyNodeFromSymbol(hipGraphNode_t* node, hipGraph_t graph, const hipGraphNode_t* after,
                                               size_t count, void* to, Symbol from, size_t bytes, size_t offset,
                                               hipMemcpyKind kind) {
  return hipGraphAddMemcpyNodeFromSymbol(node, graph, after, count, to, from.address(), bytes, offset, kind);
}

inline hipError_t graphMemcpyNodeSetParamsToSymbol(hipGraphNode_t node, Symbol to, const void* from, size_t bytes,
                                                   size_t offset, hipMemcpyKind kind) {
  return hipGraphMemcpyNodeSetParamsToSymbol(node, to.address(), from, bytes, offset, kind);
}

inline hipError_t graphMemcpyNodeSetParamsFromSymbol(hipGraphNode_t node, void* to, Symbol from, size_t bytes,
                                                     size_t offset, hipMemcpyKind kind) {
  return hipGraphMemcpyNodeSetParamsFromSymbol(node, to, from.address(), bytes, offset, kind);
}

inline hipError_t graphExecMemcpyNodeSetParamsToSymbol(hipGraphExec_t executable, hipGraphNode_t node, Symbol to,
                                                       const void* from, size_t bytes, size_t offset,
                                                       hipMemcpyKind kind) {
  return hipGraphExecMemcpyNodeSetParamsToSymbol(executable, node, to.address(), from, bytes, offset, kind);
}

inline hipError_t graphExecMemcpyNodeSetParamsFromSymbol(hipGraphExec_t executable, hipGraphNode_t node, void* to,
                                                         Symbol from, size_t bytes, size_t offset, hipMemcpyKind kind) {
  return hipGraphExecMemcpyNodeSetParamsFromSymbol(executable, node, to, from.address(), bytes, offset, kind);
}
#else
#define hipport_memcpyToSymbolAsync hipMemcpyToSymbolAsync
#define hipport_memcpyFromSymbolAsync hipMemcpyFromSymbolAsync
#define hipport_graphAddMemcpyNodeToSymbol hipGraphAddMemcpyNodeToSymbol
#define hipport_graphAddMemcpyNodeFromSymbol hipGraphAddMemcpyNodeFromSymbol
#define hipport_graphMemcpyNodeSetParamsToSymbol hipGraphMemcpyNodeSetParamsToSymbol
#define hipport_graphMemcpyNodeSetParamsFromSymbol hipGraphMemcpyNodeSetParamsFromSymbol
#define hipport_graphExecMemcpyNodeSetParamsToSymbol hipGraphExecMemcpyNodeSetParamsToSymbol
#define hipport_graphExecMemcpyNodeSetParamsFromSymbol hipGraphExecMemcpyNodeSetParamsFromSymbol
#endif

HIPPORT_HOST_END
#endif

#endif  // HIPPORT_SYMBOLS_H
