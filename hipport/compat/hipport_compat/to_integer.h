// Conversions to integers that saturate, as NVIDIA's do. HIP's are plain casts, undefined outside the integer's range.
#ifndef HIPPORT_TO_INTEGER_H
#define HIPPORT_TO_INTEGER_H
#include "numeric.h"

#ifdef __cplusplus

namespace hipport {
namespace numeric {

template <rounding Mode>
HIPPORT_NUMERIC float whole(float x) {
  return Mode == rounding::nearest ? __builtin_rintf(x)
         : Mode == rounding::down  ? __builtin_floorf(x)
         : Mode == rounding::up    ? __builtin_ceilf(x)
                                   : x;  // The cast that follows truncates.
}

template <rounding Mode>
HIPPORT_NUMERIC double whole(double x) {
  return Mode == rounding::nearest ? __builtin_rint(x)
         : Mode == rounding::down  ? __builtin_floor(x)
         : Mode == rounding::up    ? __builtin_ceil(x)
                                   : x;
}

#ifdef __HIP_DEVICE_COMPILE__
// The hardware's conversions to 32 bits saturate and give 0 for NaN, but the optimiser takes such a value for one that
// cannot occur. These cost no instruction, and hide the value from it.
__host__ __device__ float hidden(float x) __asm("llvm.arithmetic.fence.f32");
__host__ __device__ double hidden(double x) __asm("llvm.arithmetic.fence.f64");
#endif

HIPPORT_NUMERIC float at_least(float x, float floor) { return __builtin_fmaxf(x, floor); }
HIPPORT_NUMERIC double at_least(double x, double floor) { return __builtin_fmax(x, floor); }

// NaN gives 0, or the top bit alone if either type has 64 bits.
template <class Integer, rounding Mode, class Real>
HIPPORT_NUMERIC Integer to_integer(Real x) {
  constexpr unsigned long long top_bit = 1ull << (8 * sizeof(Integer) - 1);
  constexpr bool is_signed = Integer(-1) < Integer(1);
  constexpr bool is_wide = sizeof(Integer) == 8 || sizeof(Real) == 8;
  constexpr Integer lowest = static_cast<Integer>(is_signed ? top_bit : 0), highest = static_cast<Integer>(~lowest);
  constexpr Real past_highest = static_cast<Real>(top_bit) * (is_signed ? 1 : 2);
  const Real rounded = whole<Mode>(x);
#ifdef __HIP_DEVICE_COMPILE__
  if (sizeof(Integer) <= 4 && !__builtin_constant_p(rounded)) {
    if (is_wide && __builtin_isnan(x)) return static_cast<Integer>(top_bit);
    if (sizeof(Integer) == 4) return static_cast<Integer>(hidden(rounded));
    const int word = static_cast<int>(hidden(rounded));
    return static_cast<Integer>(__builtin_elementwise_min(__builtin_elementwise_max(word, int(lowest)), int(highest)));
  }
  // at_least takes NaN to the lowest value, which for a signed type is the top bit.
  if (is_wide != is_signed && __builtin_isnan(x)) return static_cast<Integer>(is_wide ? top_bit : 0);
#else
  if (__builtin_isnan(x)) return static_cast<Integer>(is_wide ? top_bit : 0);
#endif
  return rounded >= past_highest ? highest : static_cast<Integer>(at_least(rounded, static_cast<Real>(lowest)));
}

}  // namespace numeric

#define HIPPORT_TO_INTEGER(SUFFIX, MODE, NAME, INTEGER, REAL) \
  HIPPORT_NUMERIC INTEGER NAME##SUFFIX(REAL x) { return numeric::to_integer<INTEGER, MODE>(x); }
HIPPORT_EACH_ROUNDING(HIPPORT_TO_INTEGER, float2int, int, float)
HIPPORT_EACH_ROUNDING(HIPPORT_TO_INTEGER, float2uint, unsigned, float)
HIPPORT_EACH_ROUNDING(HIPPORT_TO_INTEGER, float2ll, long long, float)
HIPPORT_EACH_ROUNDING(HIPPORT_TO_INTEGER, float2ull, unsigned long long, float)
HIPPORT_EACH_ROUNDING(HIPPORT_TO_INTEGER, double2int, int, double)
HIPPORT_EACH_ROUNDING(HIPPORT_TO_INTEGER, double2uint, unsigned, double)
HIPPORT_EACH_ROUNDING(HIPPORT_TO_INTEGER, double2ll, long long, double)
HIPPORT_EACH_ROUNDING(HIPPORT_TO_INTEGER, double2ull, unsigned long long, double)
#undef HIPPORT_TO_INTEGER

}  // namespace hipport

#endif  // __cplusplus
#endif  // HIPPORT_TO_INTEGER_H
