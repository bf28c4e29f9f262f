// Bessel functions of any order. HIP's run the recurrence upward whatever the argument, which for the first kind
// loses every digit once the order passes it, and for the second turns an overflow into NaN.
#ifndef HIPPORT_BESSEL_H
#define HIPPORT_BESSEL_H
#include "numeric.h"

#ifdef __HIPCC__

namespace hipport {
namespace numeric {

// The function of order n, from those of orders 0 and 1.
__device__ inline double bessel_upward(int n, double x, double current, double next) {
  for (int order = 1; order <= n; ++order) {
    const double following = __builtin_isinf(next) ? next : 2.0 * order / x * next - current;
    current = next;
    next = following;
  }
  return current;
}

// Upward while the order is below x. Beyond it the ratios of successive orders are stable, taken downward.
__device__ inline double bessel_first_kind(int n, double x) {
  if (n < 0) return __builtin_nan("");
  const double size = __builtin_fabs(x);
  const int stable = size < n ? static_cast<int>(size) : n;
  double value = bessel_upward(stable, size, ::j0(size), ::j1(size)), ratio = 0;
  if (stable < n) {
    const long long start = n + 20ll + static_cast<long long>(__builtin_sqrt(40.0 * n));
    for (long long order = start; order > stable; --order) {
      ratio = size / (2.0 * order - size * ratio);
      if (order <= n) value *= ratio;
    }
  }
  return n % 2 && __builtin_signbit(x) ? -value : value;
}

__device__ inline double bessel_second_kind(int n, double x) {
  return n < 0 ? __builtin_nan("") : bessel_upward(n, x, ::y0(x), ::y1(x));
}

}  // namespace numeric
}  // namespace hipport

#define HIPPORT_BESSEL(NAME, REAL, KIND) \
  __device__ inline REAL NAME(int n, REAL x) HIPPORT_PREFERRED { return hipport::numeric::KIND(n, x); }
HIPPORT_BESSEL(jn, double, bessel_first_kind)
HIPPORT_BESSEL(jn, float, bessel_first_kind)
HIPPORT_BESSEL(jnf, float, bessel_first_kind)
HIPPORT_BESSEL(yn, double, bessel_second_kind)
HIPPORT_BESSEL(yn, float, bessel_second_kind)
HIPPORT_BESSEL(ynf, float, bessel_second_kind)
#undef HIPPORT_BESSEL

// nvcc gives host code the float overloads too.
template <int = 0>
inline float jn(int n, float x) {
  return jnf(n, x);
}
template <int = 0>
inline float yn(int n, float x) {
  return ynf(n, x);
}

// The function is odd. HIP's gives NaN from -8 down.
__device__ inline double cyl_bessel_i1(double x) HIPPORT_PREFERRED {
  return __builtin_copysign(__ocml_i1_f64(__builtin_fabs(x)), x);
}

#endif  // __HIPCC__
#endif  // HIPPORT_BESSEL_H
