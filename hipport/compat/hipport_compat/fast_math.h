// The fast float functions, with NVIDIA's results at the ends of their ranges.
#ifndef HIPPORT_FAST_MATH_H
#define HIPPORT_FAST_MATH_H
#include "numeric.h"

#ifdef __HIPCC__

// HIP's give 0 for a subnormal result. Where the build flushes subnormals, these are the same one instruction.
__device__ inline float __expf(float x) HIPPORT_PREFERRED { return __builtin_exp2f(x * 1.44269504f); }
__device__ inline float __exp10f(float x) HIPPORT_PREFERRED { return __builtin_exp2f(x * 3.32192809f); }

// HIP's is powf, which has an answer for a negative base.
__device__ inline float __powf(float base, float exponent) HIPPORT_PREFERRED {
  return __builtin_exp2f(exponent * __builtin_log2f(base));
}

// NVIDIA multiplies by a reciprocal, which is zero above 2^126.
__device__ inline float __fdividef(float a, float b) HIPPORT_PREFERRED {
  constexpr float largest_divisor = 8.50705917e37f;
  return __builtin_fabsf(b) > largest_divisor ? a * __builtin_copysignf(0, b) : a / b;
}

#endif  // __HIPCC__
#endif  // HIPPORT_FAST_MATH_H
