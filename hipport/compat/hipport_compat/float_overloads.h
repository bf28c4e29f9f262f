// CUDA's float overloads of the math functions that are not in C++'s library. HIP has only the double ones, so a float
// argument would be computed in double, and a float pointer refused. Templates, so that any other overload wins.
#ifndef HIPPORT_FLOAT_OVERLOADS_H
#define HIPPORT_FLOAT_OVERLOADS_H
#include "base.h"

#ifdef __HIPCC__

#define HIPPORT_FLOAT_OVERLOAD(NAME, ...)             \
  template <class = void>                             \
  __VA_ARGS__ __device__ inline float NAME(float x) { \
    return NAME##f(x);                                \
  }
HIPPORT_FLOAT_OVERLOAD(exp10, __host__)
HIPPORT_FLOAT_OVERLOAD(j0, __host__)
HIPPORT_FLOAT_OVERLOAD(j1, __host__)
HIPPORT_FLOAT_OVERLOAD(y0, __host__)
HIPPORT_FLOAT_OVERLOAD(y1, __host__)
HIPPORT_FLOAT_OVERLOAD(rsqrt, )
HIPPORT_FLOAT_OVERLOAD(rcbrt, )
HIPPORT_FLOAT_OVERLOAD(sinpi, )
HIPPORT_FLOAT_OVERLOAD(cospi, )
HIPPORT_FLOAT_OVERLOAD(erfinv, )
HIPPORT_FLOAT_OVERLOAD(erfcinv, )
HIPPORT_FLOAT_OVERLOAD(erfcx, )
HIPPORT_FLOAT_OVERLOAD(normcdf, )
HIPPORT_FLOAT_OVERLOAD(normcdfinv, )
HIPPORT_FLOAT_OVERLOAD(cyl_bessel_i0, )
HIPPORT_FLOAT_OVERLOAD(cyl_bessel_i1, )
#undef HIPPORT_FLOAT_OVERLOAD

template <class = void>
__device__ inline void sincos(float x, float* sine, float* cosine) {
  sincosf(x, sine, cosine);
}

template <class = void>
__device__ inline void sincospi(float x, float* sine, float* cosine) {
  sincospif(x, sine, cosine);
}

#endif  // __HIPCC__
#endif  // HIPPORT_FLOAT_OVERLOADS_H
