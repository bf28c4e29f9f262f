// Makes a source's atomics work on managed and pinned memory: the helpers', and by overloads HIP's own.
// Shared memory, and the targets that lose no atomics, keep their instructions.
#ifndef HIPPORT_HOST_ATOMICS_H
#define HIPPORT_HOST_ATOMICS_H
#include "atomic_operations.h"
#include "dialect.h"

#ifdef __HIPCC__
namespace hipport {
namespace atomics {

template <class Operation>
__device__ constexpr bool may_reach_host(Operation, int) {
  return true;
}

}  // namespace atomics
}  // namespace hipport

#define HIPPORT_AT_SCOPE(name, Operation, T, operand, scope)                                                   \
  HIPPORT_BEFORE_HIP __device__ __forceinline__ T name(T* address, T value) {                                  \
    return hipport::atomics::fetch<hipport::atomics::Operation, __HIP_MEMORY_SCOPE_##scope>(address, operand); \
  }
#define HIPPORT_FOR_TYPE(Operation, T)                            \
  HIPPORT_AT_SCOPE(atomic##Operation, Operation, T, value, AGENT) \
  HIPPORT_AT_SCOPE(atomic##Operation##_system, Operation, T, value, SYSTEM)
#define HIPPORT_FOR_INTEGERS(Operation)      \
  HIPPORT_FOR_TYPE(Operation, int)           \
  HIPPORT_FOR_TYPE(Operation, unsigned)      \
  HIPPORT_FOR_TYPE(Operation, unsigned long) \
  HIPPORT_FOR_TYPE(Operation, long long)     \
  HIPPORT_FOR_TYPE(Operation, unsigned long long)
HIPPORT_FOR_INTEGERS(Min)
HIPPORT_FOR_INTEGERS(Max)
HIPPORT_FOR_INTEGERS(And)
HIPPORT_FOR_INTEGERS(Or)
HIPPORT_FOR_INTEGERS(Xor)
HIPPORT_FOR_TYPE(Inc, unsigned)
HIPPORT_FOR_TYPE(Dec, unsigned)

// Which of HIP's are instructions depends on the release, on the compiler and on -munsafe-fp-atomics.
#define HIPPORT_FOR_FLOAT(Operation, T)                               \
  HIPPORT_FOR_TYPE(Operation, T)                                      \
  HIPPORT_AT_SCOPE(safeAtomic##Operation, Operation, T, value, AGENT) \
  HIPPORT_AT_SCOPE(unsafeAtomic##Operation, Operation, T, value, AGENT)
#define HIPPORT_FLOAT_ATOMICS(T)                     \
  HIPPORT_FOR_FLOAT(Add, T)                          \
  HIPPORT_FOR_FLOAT(Min, T)                          \
  HIPPORT_FOR_FLOAT(Max, T)                          \
  HIPPORT_AT_SCOPE(atomicSub, Add, T, -value, AGENT) \
  HIPPORT_AT_SCOPE(atomicSub_system, Add, T, -value, SYSTEM)
HIPPORT_FLOAT_ATOMICS(float)
HIPPORT_FLOAT_ATOMICS(double)
HIPPORT_BEFORE_HIP __device__ __forceinline__ void atomicAddNoRet(float* address, float value) {
  atomicAdd(address, value);
}
#undef HIPPORT_FLOAT_ATOMICS
#undef HIPPORT_FOR_FLOAT
#undef HIPPORT_FOR_INTEGERS
#undef HIPPORT_FOR_TYPE
#undef HIPPORT_AT_SCOPE
#endif
#endif  // HIPPORT_HOST_ATOMICS_H
