/* nvcc includes this header in every CUDA source unasked, and in no other. One command may compile both kinds, so
   launch.sh puts this file in front of them all. */
#ifdef __HIP__
#include "cuda/cuda_runtime.h"
#endif
