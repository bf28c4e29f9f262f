// Functions of C's library whose device versions give other results than CUDA's.
#ifndef HIPPORT_STANDARD_MATH_H
#define HIPPORT_STANDARD_MATH_H
#include "to_integer.h"

#ifdef __HIPCC__
#include <cmath>

// The overloads NAME(double), NAME(float) and NAMEf(float), each returning RESULT.
#define HIPPORT_REAL_OVERLOADS(TYPE, NAME, RESULT)                           \
  __device__ inline TYPE NAME(double x) HIPPORT_PREFERRED { return RESULT; } \
  __device__ inline TYPE NAME(float x) HIPPORT_PREFERRED { return RESULT; }  \
  __device__ inline TYPE NAME##f(float x) HIPPORT_PREFERRED { return RESULT; }

// CUDA's saturate.
#define HIPPORT_SATURATED(MODE, X) (hipport::numeric::to_integer<long long, hipport::numeric::rounding::MODE>(X))
HIPPORT_REAL_OVERLOADS(long, lrint, HIPPORT_SATURATED(nearest, x))
HIPPORT_REAL_OVERLOADS(long long, llrint, HIPPORT_SATURATED(nearest, x))
HIPPORT_REAL_OVERLOADS(long, lround, HIPPORT_SATURATED(zero, ::round(x)))
HIPPORT_REAL_OVERLOADS(long long, llround, HIPPORT_SATURATED(zero, ::round(x)))
#undef HIPPORT_SATURATED

// For NaN, HIP's gives the largest int and CUDA's the smallest. Until the end of this file, std's names lead to HIP's.
HIPPORT_REAL_OVERLOADS(int, ilogb, __builtin_isnan(x) ? -__INT_MAX__ - 1 : std::ilogb(x))
#undef HIPPORT_REAL_OVERLOADS

// HIP's float version is off by up to 8 units in the last place, where CUDA promises 5.
__device__ inline float tgammaf(float x) HIPPORT_PREFERRED { return ::tgamma(static_cast<double>(x)); }
__device__ inline float tgamma(float x) HIPPORT_PREFERRED { return ::tgamma(static_cast<double>(x)); }

// CUDA keeps three bits of the quotient, and HIP seven.
#define HIPPORT_REMQUO(NAME, REAL)                                               \
  __device__ inline REAL NAME(REAL x, REAL y, int* quotient) HIPPORT_PREFERRED { \
    const REAL remainder = std::remquo(x, y, quotient);                          \
    *quotient %= 8;                                                              \
    return remainder;                                                            \
  }
HIPPORT_REMQUO(remquo, double)
HIPPORT_REMQUO(remquo, float)
HIPPORT_REMQUO(remquof, float)
#undef HIPPORT_REMQUO

namespace std {
#define HIPPORT_WITH_FLOAT_NAME(NAME) \
  using ::NAME;                       \
  using ::NAME##f;
HIPPORT_WITH_FLOAT_NAME(lrint)
HIPPORT_WITH_FLOAT_NAME(llrint)
HIPPORT_WITH_FLOAT_NAME(lround)
HIPPORT_WITH_FLOAT_NAME(llround)
HIPPORT_WITH_FLOAT_NAME(ilogb)
HIPPORT_WITH_FLOAT_NAME(tgamma)
HIPPORT_WITH_FLOAT_NAME(remquo)
#undef HIPPORT_WITH_FLOAT_NAME
}  // namespace std

#endif  // __HIPCC__
#endif  // HIPPORT_STANDARD_MATH_H
