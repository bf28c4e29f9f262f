// pow of a float and an int. C++ and nvcc compute it in double, and HIP's device code in float.
#ifndef HIPPORT_POWER_H
#define HIPPORT_POWER_H
#include "numeric.h"

#ifdef __HIPCC__
#include <cmath>

#pragma push_macro("pow")
#undef pow

// A double holds the square of a float exactly.
__device__ inline double pow(float base, int exponent) HIPPORT_PREFERRED {
  const double wide = base;
  return __builtin_constant_p(exponent) && exponent == 2 ? wide * wide : __ocml_pown_f64(wide, exponent);
}

// An exponent such as a half converts to float and to int alike, and must not go to the one above.
__device__ inline float pow(float base, float exponent) HIPPORT_PREFERRED HIPPORT_PREFERRED {
  return ::powf(base, exponent);
}

namespace std {
using ::pow;
}

#pragma pop_macro("pow")
#endif  // __HIPCC__
#endif  // HIPPORT_POWER_H
