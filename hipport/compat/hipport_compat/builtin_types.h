// Conversions and initialisations that CUDA's built-in types allow and HIP's do not.
#ifndef HIPPORT_BUILTIN_TYPES_H
#define HIPPORT_BUILTIN_TYPES_H

#include "base.h"
#include "braces.h"

#if defined(__cplusplus) && __has_include(<hip/hip_runtime.h>)
#include <hip/hip_runtime.h>

namespace hipport {

#ifdef __HIPCC__
// threadIdx or one of its relatives as a value. In HIP each has a type of its own, which is no uint3.
struct Index : uint3 {
  template <class Builtin>
  __device__ explicit Index(const Builtin &builtin) : uint3(unsigned(builtin.x), unsigned(builtin.y), unsigned(builtin.z)) {}
  __device__ operator dim3() const { return dim3(x, y, z); }
};

// Shared memory for a type with initialisers, which nvcc ignores and clang refuses.
template <class T>
struct Uninitialised {
  alignas(T) unsigned char bytes[sizeof(T)];
  __device__ T &get() { return *reinterpret_cast<T *>(bytes); }
};
#endif

}  // namespace hipport
#endif

#endif  // HIPPORT_BUILTIN_TYPES_H
