// CUB's traits of bfloat16. hipCUB has them for HIP's older hip_bfloat16, and not for the type that a port uses.
#ifndef HIPPORT_CUB_TRAITS_H
#define HIPPORT_CUB_TRAITS_H
#include "bf16.h"

#if defined(__HIPCC__) && __has_include(<hipcub/util_type.hpp>)
#include <hipcub/util_type.hpp>
#include <rocprim/rocprim_version.hpp>
#include <rocprim/type_traits.hpp>
#if ROCPRIM_VERSION < 400000
#include <rocprim/thread/radix_key_codec.hpp>
#endif

#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wdeprecated-declarations"

template <>
struct hipcub::FpLimits<__hip_bfloat16> {
  HIPPORT_NUMERIC static __hip_bfloat16 Max() { return __ushort_as_bfloat16(0x7f7f); }
  HIPPORT_NUMERIC static __hip_bfloat16 Lowest() { return __ushort_as_bfloat16(0xff7f); }
};

// The two types have one format, so what concerns the bits is inherited.
template <>
struct hipcub::NumericTraits<__hip_bfloat16> : hipcub::NumericTraits<hip_bfloat16> {
  HIPPORT_NUMERIC static __hip_bfloat16 Max() { return FpLimits<__hip_bfloat16>::Max(); }
  HIPPORT_NUMERIC static __hip_bfloat16 Lowest() { return FpLimits<__hip_bfloat16>::Lowest(); }
};

// With these, rocPRIM's radix sorts take the type for a number and not for a struct.
template <>
struct rocprim::traits::define<__hip_bfloat16> : rocprim::traits::define<rocprim::bfloat16> {};

#if ROCPRIM_VERSION < 400000
template <>
struct rocprim::detail::radix_key_codec_base<__hip_bfloat16>
    : rocprim::detail::radix_key_codec_floating<__hip_bfloat16, unsigned short> {};
#endif

#pragma clang diagnostic pop
#endif
#endif  // HIPPORT_CUB_TRAITS_H
