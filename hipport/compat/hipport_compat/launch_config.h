// Launches that are described by a structure, which ROCm 6.4 lacks. Of the attributes only a cooperative launch
// changes what a kernel may do. The others that have a name here are hints, and clusters have none.
#ifndef HIPPORT_LAUNCH_CONFIG_H
#define HIPPORT_LAUNCH_CONFIG_H

#include "host.h"

#ifdef HIPPORT_HAS_RUNTIME
#include <hip/hip_runtime_api.h>

HIPPORT_HOST_BEGIN

// These have CUDA's values, which HIP leaves free. The first lets a kernel start before the one ahead of it ends.
// Waiting for that one, as HIP does, is always allowed.
HIPPORT_CONSTANT(hipLaunchAttributeID, launchAttributeEarlyStart, 6);
HIPPORT_CONSTANT(hipLaunchAttributeID, launchAttributeIgnore, 0);

typedef struct HIPPORT_NAME(LaunchAttribute) {
  int id;
  union {
    int cooperative;
    int priority;
    int programmaticStreamSerializationAllowed;
    hipAccessPolicyWindow accessPolicyWindow;
    int syncPolicy;
    int memSyncDomain;
    struct {
      unsigned char default_, remote;
    } memSyncDomainMap;
  } val;
} HIPPORT_NAME(LaunchAttribute);

typedef struct HIPPORT_NAME(LaunchConfig) {
  dim3 gridDim;
  dim3 blockDim;
  size_t dynamicSmemBytes;
  hipStream_t stream;
  HIPPORT_NAME(LaunchAttribute)* attrs;
  unsigned numAttrs;
} HIPPORT_NAME(LaunchConfig);

HIPPORT_INLINE hipError_t HIPPORT_NAME(launchKernelExC)(const HIPPORT_NAME(LaunchConfig)* config, const void* kernel,
                                                        void** arguments) {
  for (unsigned i = 0; i < config->numAttrs; ++i) {
    if (config->attrs[i].id == hipLaunchAttributeCooperative && config->attrs[i].val.cooperative) {
      return hipLaunchCooperativeKernel(kernel, config->gridDim, config->blockDim, arguments,
                                        (unsigned)config->dynamicSmemBytes, config->stream);
    }
  }
  return hipLaunchKernel(kernel, config->gridDim, config->blockDim, arguments, config->dynamicSmemBytes,
                         config->stream);
}

#ifdef __cplusplus
template <class... Parameters>
struct TypedLaunch {
  // Taking the kernel's own parameter types converts each argument before its address is taken.
  static hipError_t start(const LaunchConfig* config, void (*kernel)(Parameters...), Parameters... values) {
    void* addresses[] = {(void*)&values..., nullptr};
    return launchKernelExC(config, reinterpret_cast<const void*>(kernel), addresses);
  }
};

template <class... Parameters, class... Arguments>
hipError_t launchKernelEx(const LaunchConfig* config, void (*kernel)(Parameters...), Arguments&&... arguments) {
  return TypedLaunch<Parameters...>::start(config, kernel, static_cast<Arguments&&>(arguments)...);
}
#endif

#ifdef __HIPCC__
// The kernel ahead has ended before this one starts, so there is nothing to wait for or to signal.
__device__ inline void gridDependencySynchronize() {}
__device__ inline void triggerLaunchCompletion() {}
#endif

HIPPORT_HOST_END
#endif

#endif  // HIPPORT_LAUNCH_CONFIG_H
