// What every ported file can rely on, whichever compiler reads it.
#ifndef HIPPORT_BASE_H
#define HIPPORT_BASE_H

// hipcc says which platform HIP's headers are for; a host compiler has to be told.
#if !defined(__HIP_PLATFORM_AMD__) && !defined(__HIP_PLATFORM_NVIDIA__)
#define __HIP_PLATFORM_AMD__ 1
#endif

// nvcc includes these in every file; hipcc does not.
#ifdef __HIPCC__
#include <hip/hip_runtime.h>
#include <assert.h>
#include <math.h>
#include <string.h>
#else
// Unlike CUDA's, hipError_t is [[nodiscard]] and the context calls are deprecated. -Werror must not make that fatal.
#pragma GCC diagnostic ignored "-Wunused-result"
#pragma GCC diagnostic warning "-Wdeprecated-declarations"
#endif

#endif  // HIPPORT_BASE_H
