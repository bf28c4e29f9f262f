// Driver API calls whose HIP counterparts take other arguments, or are not implemented.
#ifndef HIPPORT_DRIVER_H
#define HIPPORT_DRIVER_H

#include "host.h"
#include "occupancy.h"

#ifdef HIPPORT_HAS_RUNTIME
#include <hip/hip_runtime_api.h>

HIPPORT_HOST_BEGIN

// CUDA's device pointer is an integer and HIP's a void*, which allows no arithmetic. This one counts in bytes and
// converts to HIP's. It does not point to char, so that printing it never reads device memory as text.
typedef struct HIPPORT_NAME(DeviceByte) {
  unsigned char value;
} HIPPORT_NAME(DeviceByte);
typedef HIPPORT_NAME(DeviceByte)* HIPPORT_NAME(DevicePointer);

HIPPORT_INLINE hipError_t HIPPORT_NAME(memAlloc)(HIPPORT_NAME(DevicePointer)* pointer, size_t bytes) {
  return hipMalloc((void**)pointer, bytes);
}

HIPPORT_INLINE hipError_t HIPPORT_NAME(memAllocPitch)(HIPPORT_NAME(DevicePointer)* pointer, size_t* pitch,
                                                      size_t row_bytes, size_t rows, unsigned element_bytes) {
  return hipMemAllocPitch((void**)pointer, pitch, row_bytes, rows, element_bytes);
}

HIPPORT_INLINE hipError_t HIPPORT_NAME(memGetAddressRange)(HIPPORT_NAME(DevicePointer)* base, size_t* bytes,
                                                           HIPPORT_NAME(DevicePointer) pointer) {
  return hipMemGetAddressRange((void**)base, bytes, pointer);
}

HIPPORT_INLINE hipError_t HIPPORT_NAME(memAddressReserve)(HIPPORT_NAME(DevicePointer)* pointer, size_t bytes,
                                                          size_t alignment, HIPPORT_NAME(DevicePointer) wanted,
                                                          unsigned long long flags) {
  return hipMemAddressReserve((void**)pointer, bytes, alignment, wanted, flags);
}

HIPPORT_INLINE hipError_t HIPPORT_NAME(moduleGetGlobal)(HIPPORT_NAME(DevicePointer)* pointer, size_t* bytes,
                                                        hipModule_t module, const char* name) {
  return hipModuleGetGlobal((void**)pointer, bytes, module, name);
}

HIPPORT_INLINE hipError_t HIPPORT_NAME(memcpyHtoD)(void* to, const void* from, size_t bytes) {
  return hipMemcpy(to, from, bytes, hipMemcpyHostToDevice);
}

HIPPORT_INLINE hipError_t HIPPORT_NAME(memcpyHtoDAsync)(void* to, const void* from, size_t bytes, hipStream_t stream) {
  return hipMemcpyAsync(to, from, bytes, hipMemcpyHostToDevice, stream);
}

HIPPORT_INLINE hipError_t HIPPORT_NAME(memcpyAny)(void* to, const void* from, size_t bytes) {
  return hipMemcpy(to, from, bytes, hipMemcpyDefault);
}

HIPPORT_INLINE hipError_t HIPPORT_NAME(memcpyAnyAsync)(void* to, const void* from, size_t bytes, hipStream_t stream) {
  return hipMemcpyAsync(to, from, bytes, hipMemcpyDefault, stream);
}

// CUDA 13 put creation parameters, which are mostly null, before the flags.
#ifdef __cplusplus
inline hipError_t ctxCreate(hipCtx_t* context, unsigned flags, hipDevice_t device) {
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
  return hipCtxCreate(context, flags, device);
#pragma GCC diagnostic pop
}

struct CtxCreateParams {
  void* unused;  // takes the zero of `= {0}`
};

inline hipError_t ctxCreate(hipCtx_t* context, const CtxCreateParams*, unsigned flags, hipDevice_t device) {
  return ctxCreate(context, flags, device);
}
#else
#define hipport_ctxCreate hipCtxCreate
#endif

HIPPORT_INLINE hipError_t HIPPORT_NAME(streamWaitValue32)(hipStream_t stream, void* pointer, uint32_t value,
                                                          unsigned flags) {
  return hipStreamWaitValue32(stream, pointer, value, flags, ~(uint32_t)0);
}

HIPPORT_INLINE hipError_t HIPPORT_NAME(streamWaitValue64)(hipStream_t stream, void* pointer, uint64_t value,
                                                          unsigned flags) {
  return hipStreamWaitValue64(stream, pointer, value, flags, ~(uint64_t)0);
}

HIPPORT_HOST_END
#endif

#endif  // HIPPORT_DRIVER_H
