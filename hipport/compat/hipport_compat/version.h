// The CUDA release and GPU generation whose #if branches the port takes.
//
// These stand in for CUDA's own macros under other names, because ROCm's headers choose their NVIDIA side when they
// see the originals. Define the first two on the command line to take other branches.
#ifndef HIPPORT_VERSION_H
#define HIPPORT_VERSION_H

#include "base.h"

// 1000 * major + 10 * minor.
#ifndef HIPPORT_CUDA_LEVEL
#define HIPPORT_CUDA_LEVEL 12040
#endif

// 10 * major + minor.
#ifndef HIPPORT_COMPUTE_CAPABILITY
#define HIPPORT_COMPUTE_CAPABILITY 80
#endif

#define HIPPORT_LEVEL_MAJOR (HIPPORT_CUDA_LEVEL / 1000)
#define HIPPORT_LEVEL_MINOR (HIPPORT_CUDA_LEVEL % 1000 / 10)
#define HIPPORT_LEVEL_PATCH 0
#define HIPPORT_BLAS_LEVEL (HIPPORT_LEVEL_MAJOR * 10000 + HIPPORT_LEVEL_MINOR * 100)

// nvcc defines __NVCC__ for the host files that it compiles too. What stands in for nvcc does the same for this.
#if defined(__HIPCC__) && !defined(HIPPORT_NVCC)
#define HIPPORT_NVCC 1
#endif

// Like their originals, these do not exist for a host compiler that is called directly.
#ifdef HIPPORT_NVCC
#define HIPPORT_COMPILER_MAJOR HIPPORT_LEVEL_MAJOR
#define HIPPORT_COMPILER_MINOR HIPPORT_LEVEL_MINOR
#define HIPPORT_COMPILER_BUILD 0
#define HIPPORT_ARCH_LIST (HIPPORT_COMPUTE_CAPABILITY * 10)
#endif

#ifdef __HIP_DEVICE_COMPILE__
#define HIPPORT_DEVICE_ARCH (HIPPORT_COMPUTE_CAPABILITY * 10)
#endif

#endif  // HIPPORT_VERSION_H
