// CUB's traits of numbers. hipCUB has them for HIP's older hip_bfloat16, and not for the type that a port uses.
#ifndef HIPPORT_CUB_TRAITS_H
#define HIPPORT_CUB_TRAITS_H
#include "bf16.h"

#if defined(__HIPCC__) && __has_include(<hipcub/hipcub.hpp>)
#include <hipcub/hipcub.hpp>

namespace hipport {

template <class T>
struct FpLimits : hipcub::FpLimits<T> {};

template <>
struct FpLimits<__hip_bfloat16> {
  // The largest exponent of a finite number, with a full mantissa.
  static constexpr unsigned short largest = 0xfe << 7 | 0x7f;
  static constexpr unsigned short sign = 0x8000;
  HIPPORT_NUMERIC static __hip_bfloat16 Max() { return __ushort_as_bfloat16(largest); }
  HIPPORT_NUMERIC static __hip_bfloat16 Lowest() { return __ushort_as_bfloat16(sign | largest); }
};

template <class T>
struct Traits : hipcub::Traits<T> {};

template <>
struct Traits<__hip_bfloat16> : hipcub::Traits<hip_bfloat16> {
  HIPPORT_NUMERIC static __hip_bfloat16 Max() { return hipport::FpLimits<__hip_bfloat16>::Max(); }
  HIPPORT_NUMERIC static __hip_bfloat16 Lowest() { return hipport::FpLimits<__hip_bfloat16>::Lowest(); }
};

template <class T>
struct Traits<const T> : Traits<T> {};

}  // namespace hipport
#endif
#endif  // HIPPORT_CUB_TRAITS_H
