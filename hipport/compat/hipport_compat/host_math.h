// The math functions that nvcc also supplies to host code, and HIP only to device code.
//
// They are computed in long double and rounded once. Each is a template with nothing to deduce, so that the project's
// own version, or a newer C library's, wins.
#ifndef HIPPORT_HOST_MATH_H
#define HIPPORT_HOST_MATH_H
#include "float_overloads.h"

#ifdef __HIPCC__
#include <math.h>

namespace hipport {
namespace host_math {

constexpr long double pi = 3.14159265358979323846264338327950288L;
// Newton's method converges from the starting points below in half as many.
constexpr int newton_steps = 12;

// The angle is reduced before it is multiplied by pi, so whole and half turns come out exact.
inline long double sin_half_turns(long double x) {
  const long double angle = remainderl(x, 2), size = fabsl(angle);
  if (size == 0 || size == 1) return copysignl(0, x);
  return copysignl(sinl(pi * fminl(size, 1 - size)), angle);
}

inline long double cos_half_turns(long double x) { return sinl(pi * (0.5L - fabsl(remainderl(x, 2)))); }

inline long double scaled_erfc(long double x) {
  if (!(x > 25)) return expl(x * x) * erfcl(x);
  long double sum = 1;  // Further out erfc underflows, and its asymptotic series needs few terms.
  for (int k = 10; k > 0; --k) sum = 1 - sum * (2 * k - 1) / (2 * x * x);
  return sum / (x * sqrtl(pi));
}

inline long double inverse_erf_near_zero(long double target) {
  long double x = target;
  for (int step = 0; target != 0 && step < newton_steps; ++step) x -= (erfl(x) - target) * expl(x * x) * sqrtl(pi) / 2;
  return x;
}

inline long double inverse_erfc(long double target) {
  if (target > 1.5L) return -inverse_erfc(2 - target);
  if (target > 0.5L) return inverse_erf_near_zero(1 - target);
  long double x = sqrtl(-logl(target));
  for (int step = 0; target != 0 && step < newton_steps; ++step) {
    const long double scaled = scaled_erfc(x);
    x += (logl(scaled) - x * x - logl(target)) * scaled * sqrtl(pi) / 2;
  }
  return x;
}

inline long double inverse_erf(long double target) {
  return fabsl(target) < 0.5L ? inverse_erf_near_zero(target) : copysignl(inverse_erfc(1 - fabsl(target)), target);
}

}  // namespace host_math
}  // namespace hipport

#define HIPPORT_HOST_VERSION(name, Real, value) \
  template <int = 0>                            \
  inline Real name(Real argument) {             \
    const long double x = argument;             \
    return static_cast<Real>(value);            \
  }
#define HIPPORT_HOST_VERSIONS(name, value)  \
  HIPPORT_HOST_VERSION(name, double, value) \
  HIPPORT_HOST_VERSION(name, float, value)  \
  HIPPORT_HOST_VERSION(name##f, float, value)
HIPPORT_HOST_VERSIONS(rsqrt, 1 / sqrtl(x))
HIPPORT_HOST_VERSIONS(rcbrt, 1 / cbrtl(x))
HIPPORT_HOST_VERSIONS(sinpi, hipport::host_math::sin_half_turns(x))
HIPPORT_HOST_VERSIONS(cospi, hipport::host_math::cos_half_turns(x))
HIPPORT_HOST_VERSIONS(erfcx, hipport::host_math::scaled_erfc(x))
HIPPORT_HOST_VERSIONS(erfinv, hipport::host_math::inverse_erf(x))
HIPPORT_HOST_VERSIONS(erfcinv, hipport::host_math::inverse_erfc(x))
HIPPORT_HOST_VERSIONS(normcdf, erfcl(-x / sqrtl(2)) / 2)
HIPPORT_HOST_VERSIONS(normcdfinv, -sqrtl(2) * hipport::host_math::inverse_erfc(2 * x))
#undef HIPPORT_HOST_VERSIONS
#undef HIPPORT_HOST_VERSION

#define HIPPORT_HOST_PAIR(name, Real, sine_of, cosine_of) \
  template <int = 0>                                      \
  inline void name(Real x, Real* sine, Real* cosine) {    \
    *sine = sine_of(x);                                   \
    *cosine = cosine_of(x);                               \
  }
HIPPORT_HOST_PAIR(sincospi, double, sinpi, cospi)
HIPPORT_HOST_PAIR(sincospi, float, sinpif, cospif)
HIPPORT_HOST_PAIR(sincospif, float, sinpif, cospif)
HIPPORT_HOST_PAIR(sincos, float, sinf, cosf)
#undef HIPPORT_HOST_PAIR
#endif
#endif  // HIPPORT_HOST_MATH_H
