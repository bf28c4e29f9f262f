/* nvcc includes this header in every CUDA source unasked, and in no other. One command may compile both kinds, so
   this file goes in front of them all. */
#ifdef __HIP__
#include <cuda_runtime.h>
#endif
