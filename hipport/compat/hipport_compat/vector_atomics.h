// atomicAdd on float2 and float4. As in CUDA, each component is added atomically, and the vector as a whole is not.
#ifndef HIPPORT_VECTOR_ATOMICS_H
#define HIPPORT_VECTOR_ATOMICS_H
#include "atomic_operations.h"

#ifdef __HIPCC__
#define HIPPORT_ADD_COMPONENTS(name, scope)                                                             \
  template <unsigned Count>                                                                             \
  __device__ __forceinline__ HIP_vector_type<float, Count> name(HIP_vector_type<float, Count>* address, \
                                                                HIP_vector_type<float, Count> value) {  \
    float* components = reinterpret_cast<float*>(&value);                                               \
    for (unsigned i = 0; i < Count; ++i) {                                                              \
      components[i] = hipport::atomics::fetch<hipport::atomics::Add, __HIP_MEMORY_SCOPE_##scope>(       \
          reinterpret_cast<float*>(address) + i, components[i]);                                        \
    }                                                                                                   \
    return value;                                                                                       \
  }
HIPPORT_ADD_COMPONENTS(atomicAdd_block, WORKGROUP)
HIPPORT_ADD_COMPONENTS(atomicAdd, AGENT)
HIPPORT_ADD_COMPONENTS(atomicAdd_system, SYSTEM)
#undef HIPPORT_ADD_COMPONENTS
#endif
#endif  // HIPPORT_VECTOR_ATOMICS_H
