// The wrappers that only CUDA needs. Part of recorder.cpp.
#ifndef HIPPORT_RECORDER_CUDA_ONLY_H
#define HIPPORT_RECORDER_CUDA_ONLY_H

#include "answers.h"
#include "hooks.h"

namespace hipport::recorder {

WRAP_INTERNAL(void, RegisterManagedVar, void** module, void** pointer, char* device_address, const char* name,
              int is_extern, size_t size, int is_constant, int is_global) {
  if (!is_extern) Locked()->registry.add_variable(pointer, name, size, true);
  INTERNAL_REAL(RegisterManagedVar)(module, pointer, device_address, name, is_extern, size, is_constant, is_global);
}

WRAP(GetDeviceProperties, cudaDeviceProp* out, int device) {
  return answered(REAL(GetDeviceProperties)(out, device), out);
}

WRAP(GetDeviceProperties_v2, cudaDeviceProp* out, int device) {
  return answered(REAL(GetDeviceProperties_v2)(out, device), out);
}

inline Error gave_handle(Error error, const void* const* handle, const void* function) {
  Locked session;
  if (error == kSuccess) session->registry.kernels[*handle] = session->registry.kernels[function];
  return error;
}

// CUDA 13 turns the host function into a handle once, and launches through the handle. A program may do the same.
WRAP_INTERNAL(Error, GetKernel, const void** handle, const void* function) {
  return gave_handle(INTERNAL_REAL(GetKernel)(handle, function), handle, function);
}

#if CUDART_VERSION >= 12010
WRAP(GetKernel, cudaKernel_t* handle, const void* function) {
  return gave_handle(REAL(GetKernel)(handle, function), reinterpret_cast<void**>(handle), function);
}
#endif

}  // namespace hipport::recorder

#endif
