// The wrappers that only HIP needs. Part of recorder.cpp.
#ifndef HIPPORT_RECORDER_HIP_ONLY_H
#define HIPPORT_RECORDER_HIP_ONLY_H

#include "answers.h"
#include "hooks.h"

namespace hipport::recorder {

WRAP_INTERNAL(void, RegisterManagedVar, void* module, void** pointer, void* initial, const char* name, size_t size,
              unsigned alignment) {
  Locked()->registry.add_variable(pointer, name, size, true);
  INTERNAL_REAL(RegisterManagedVar)(module, pointer, initial, name, size, alignment);
}

WRAP(HostMalloc, void** start, size_t size, unsigned flags) {
  return allocated(REAL(HostMalloc)(start, size, flags), start, size, Kind::pinned);
}

WRAP(ExtMallocWithFlags, void** start, size_t size, unsigned flags) {
  return allocated(REAL(ExtMallocWithFlags)(start, size, flags), start, size);
}

WRAP(MemcpyWithStream, void* to, const void* from, size_t size, GPU(MemcpyKind) kind, Stream stream) {
  const Error error = REAL(MemcpyWithStream)(landing(to, size), from, size, kind, stream);
  return copied(error, {to}, {from}, {size}, stream);
}

WRAP(MemcpyDtoH, void* to, hipDeviceptr_t from, size_t size) {
  const Error error = REAL(MemcpyDtoH)(landing(to, size), from, size);
  return copied(error, {to}, {from}, {size});
}

WRAP(GetDevicePropertiesR0600, hipDeviceProp_t* out, int device) {
  return answered(REAL(GetDevicePropertiesR0600)(out, device), out);
}

WRAP(HostFree, void* start) { return REAL(HostFree)(released(start)); }

}  // namespace hipport::recorder

#endif
