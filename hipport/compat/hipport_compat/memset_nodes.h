// The driver API's graph nodes that fill memory. ROCm 7 has dropped their structure for the runtime's, whose fields
// stand in another order.
#ifndef HIPPORT_MEMSET_NODES_H
#define HIPPORT_MEMSET_NODES_H

#include "driver.h"

#ifdef HIPPORT_HAS_RUNTIME
HIPPORT_HOST_BEGIN

typedef struct HIPPORT_NAME(MemsetNode) {
  HIPPORT_NAME(DevicePointer) dst;
  size_t pitch;
  unsigned value;
  unsigned elementSize;
  size_t width;
  size_t height;
  hipCtx_t ctx;  // Only in the second version. HIP takes the device from the pointer.
} HIPPORT_NAME(MemsetNode);

// Fills in `converted` and returns it, or null for null.
HIPPORT_INLINE const hipMemsetParams* HIPPORT_NAME(asMemsetParams)(const HIPPORT_NAME(MemsetNode)* fill,
                                                                   hipMemsetParams* converted) {
  if (!fill) return 0;
  converted->dst = fill->dst;
  converted->pitch = fill->pitch;
  converted->value = fill->value;
  converted->elementSize = fill->elementSize;
  converted->width = fill->width;
  converted->height = fill->height;
  return converted;
}

HIPPORT_INLINE hipError_t HIPPORT_NAME(addMemsetNode)(hipGraphNode_t* node, hipGraph_t graph,
                                                      const hipGraphNode_t* dependencies, size_t count,
                                                      const HIPPORT_NAME(MemsetNode)* fill, hipCtx_t context) {
  hipMemsetParams converted;
  (void)context;
  return hipGraphAddMemsetNode(node, graph, dependencies, count, HIPPORT_NAME(asMemsetParams)(fill, &converted));
}

HIPPORT_INLINE hipError_t HIPPORT_NAME(setExecMemsetNode)(hipGraphExec_t graph, hipGraphNode_t node,
                                                          const HIPPORT_NAME(MemsetNode)* fill, hipCtx_t context) {
  hipMemsetParams converted;
  (void)context;
  return hipGraphExecMemsetNodeSetParams(graph, node, HIPPORT_NAME(asMemsetParams)(fill, &converted));
}

HIPPORT_INLINE hipError_t HIPPORT_NAME(setMemsetNode)(hipGraphNode_t node, const HIPPORT_NAME(MemsetNode)* fill) {
  hipMemsetParams converted;
  return hipGraphMemsetNodeSetParams(node, HIPPORT_NAME(asMemsetParams)(fill, &converted));
}

HIPPORT_INLINE hipError_t HIPPORT_NAME(getMemsetNode)(hipGraphNode_t node, HIPPORT_NAME(MemsetNode)* fill) {
  hipMemsetParams found;
  const hipError_t status = fill ? hipGraphMemsetNodeGetParams(node, &found) : hipErrorInvalidValue;
  if (status != hipSuccess) return status;
  fill->dst = (HIPPORT_NAME(DevicePointer))found.dst;
  fill->pitch = found.pitch;
  fill->value = found.value;
  fill->elementSize = found.elementSize;
  fill->width = found.width;
  fill->height = found.height;
  return hipSuccess;
}

HIPPORT_HOST_END
#endif

#endif  // HIPPORT_MEMSET_NODES_H
