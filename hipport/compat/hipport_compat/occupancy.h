// The block and grid sizes that fill a device. HIP's block may exceed the kernel's launch bounds and the caller's
// limit, and its grid counts all multiprocessors, not those that the program is shown.
#ifndef HIPPORT_OCCUPANCY_H
#define HIPPORT_OCCUPANCY_H

#include "kernel_calls.h"
#include "multiprocessors.h"

#ifdef HIPPORT_HAS_RUNTIME
#include <hip/hip_runtime_api.h>

HIPPORT_HOST_BEGIN

HIPPORT_INLINE int HIPPORT_NAME(largestBlock)(int kernel_limit, int block_limit) {
  return block_limit > 0 && block_limit < kernel_limit ? block_limit : kernel_limit;
}

// Corrects the answer of a call that ended with `status`.
HIPPORT_INLINE hipError_t HIPPORT_NAME(fitOccupancy)(hipError_t status, int* grid, int* block, int block_limit) {
  int device = 0, real = 0;
  if (status == hipSuccess) status = hipGetDevice(&device);
  if (status == hipSuccess) status = hipDeviceGetAttribute(&real, hipDeviceAttributeMultiprocessorCount, device);
  if (status != hipSuccess) return status;
  *grid = *grid * HIPPORT_NAME(shownMultiprocessors)(real) / real;
  *block = HIPPORT_NAME(largestBlock)(*block, block_limit);
  return hipSuccess;
}

HIPPORT_INLINE hipError_t HIPPORT_NAME(occupancyMaxPotentialBlockSize)(int* grid, int* block,
                                                                       HIPPORT_NAME(KernelAddress) kernel,
                                                                       size_t shared_bytes HIPPORT_DEFAULT(0),
                                                                       int block_limit HIPPORT_DEFAULT(0)) {
  hipFuncAttributes attributes;
  hipError_t status = hipFuncGetAttributes(&attributes, (const void*)kernel);
  if (status != hipSuccess) return status;
  block_limit = HIPPORT_NAME(largestBlock)(attributes.maxThreadsPerBlock, block_limit);
  status = hipOccupancyMaxPotentialBlockSize(grid, block, (const void*)kernel, shared_bytes, block_limit);
  return HIPPORT_NAME(fitOccupancy)(status, grid, block, block_limit);
}

HIPPORT_INLINE hipError_t HIPPORT_NAME(moduleOccupancyMaxPotentialBlockSize)(
    int* grid, int* block, hipFunction_t kernel, size_t (*shared_bytes_of_block)(int), size_t shared_bytes,
    int block_limit) {
  int kernel_limit = 0;
  if (shared_bytes_of_block) return hipErrorNotSupported;
  hipError_t status = hipFuncGetAttribute(&kernel_limit, HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, kernel);
  if (status != hipSuccess) return status;
  block_limit = HIPPORT_NAME(largestBlock)(kernel_limit, block_limit);
  status = hipModuleOccupancyMaxPotentialBlockSize(grid, block, kernel, shared_bytes, block_limit);
  return HIPPORT_NAME(fitOccupancy)(status, grid, block, block_limit);
}

#ifdef __cplusplus
// These take the kernel's type as a template argument, as CUDA's do. The flags concern only NVIDIA's L1 cache.
template <class Kernel>
hipError_t occupancyMaxPotentialBlockSize(int* grid, int* block, Kernel kernel, size_t shared_bytes = 0,
                                          int block_limit = 0, unsigned = 0) {
  return occupancyMaxPotentialBlockSize(grid, block, KernelAddress(kernel), shared_bytes, block_limit);
}

template <class SharedBytes, class Kernel>
hipError_t occupancyMaxPotentialBlockSizeVariableSMem(int* grid, int* block, Kernel kernel,
                                                      SharedBytes shared_bytes_of_block, int block_limit = 0,
                                                      unsigned = 0) {
  return fitOccupancy(hipOccupancyMaxPotentialBlockSizeVariableSMem(grid, block, (const void*)KernelAddress(kernel),
                                                                    shared_bytes_of_block, block_limit),
                      grid, block, block_limit);
}
#endif

HIPPORT_HOST_END
#endif

#endif  // HIPPORT_OCCUPANCY_H
