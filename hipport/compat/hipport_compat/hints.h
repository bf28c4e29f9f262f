// Settings that tune NVIDIA's caches and buffers and cannot change a result. HIP lacks them or returns an error.
#ifndef HIPPORT_HINTS_H
#define HIPPORT_HINTS_H

#include "host.h"

#ifdef HIPPORT_HAS_RUNTIME
#include <hip/hip_runtime_api.h>

HIPPORT_HOST_BEGIN

// Any limit on the L2 cache. The value only marks the end of HIP's, and the calls below never pass it on.
HIPPORT_CONSTANT(hipLimit_t, limitOnCache, hipLimitRange);

// HIP's printf hands its text to the host as it goes, so it has no buffer to size.
HIPPORT_INLINE hipError_t HIPPORT_NAME(deviceSetLimit)(int limit, size_t value) {
  if (limit == HIPPORT_NAME(limitOnCache) || limit == hipLimitPrintfFifoSize) return hipSuccess;
  return hipDeviceSetLimit((enum hipLimit_t)limit, value);
}

HIPPORT_INLINE hipError_t HIPPORT_NAME(deviceGetLimit)(size_t* value, int limit) {
  if (limit != HIPPORT_NAME(limitOnCache) && limit != hipLimitPrintfFifoSize) {
    return hipDeviceGetLimit(value, (enum hipLimit_t)limit);
  }
  if (!value) return hipErrorInvalidValue;
  *value = 0;
  return hipSuccess;
}

HIPPORT_INLINE hipError_t HIPPORT_NAME(resetPersistingCache)(void) { return hipSuccess; }

HIPPORT_INLINE hipError_t HIPPORT_NAME(streamSetAttribute)(hipStream_t stream, hipLaunchAttributeID attribute,
                                                           const hipLaunchAttributeValue* value) {
  (void)stream, (void)value;
  return attribute == hipLaunchAttributeAccessPolicyWindow ? hipSuccess : hipErrorNotSupported;
}

// The flags only allow the driver to skip a copy.
HIPPORT_INLINE hipError_t HIPPORT_NAME(graphicsResourceSetMapFlags)(hipGraphicsResource_t resource, unsigned flags) {
  (void)flags;
  return resource ? hipSuccess : hipErrorInvalidHandle;
}

HIPPORT_HOST_END
#endif

#endif  // HIPPORT_HINTS_H
