// HIP's bfloat16 types, with CUDA's comparison operators and atomicAdd, for hipcc and for host compilers.
#ifndef HIPPORT_BF16_H
#define HIPPORT_BF16_H
#include "half.h"
#include "rounding.h"

#ifdef HIPPORT_HAS_FLOAT16
namespace hipport {
namespace numeric {

// A word whose upper half is the nearest bfloat16, ties to even. Every NaN becomes CUDA's.
HIPPORT_NUMERIC unsigned round_upper_half(float x) {
  const unsigned bits = bit_cast<unsigned>(x);
  return __builtin_isnan(x) ? 0x7fff0000 : bits + 0x7fff + (bits >> 16 & 1);
}

HIPPORT_NUMERIC unsigned short nearest_bfloat16_bits(float x) {
  return static_cast<unsigned short>(round_upper_half(x) >> 16);
}

}  // namespace numeric
}  // namespace hipport
#endif

#ifdef __HIPCC__
#include <hip/hip_bf16.h>

// ROCm 7 converts through the compiler's __bf16, for which host code calls these two. libgcc has them only since
// GCC 13, and any compiler may do the link, so each object brings its own.
#if HIP_VERSION_MAJOR >= 7 && !defined(__HIP_DEVICE_COMPILE__)
extern "C" inline __attribute__((used, visibility("hidden"))) __bf16 __truncsfbf2(float x) {
  using namespace hipport::numeric;
  const unsigned bits = bit_cast<unsigned>(x);
  const bool is_nan = (bits & 0x7fffffff) > 0x7f800000;
  return bit_cast<__bf16>(static_cast<unsigned short>(is_nan ? bits >> 16 | 0x40 : nearest_bfloat16_bits(x)));
}

extern "C" inline __attribute__((used, visibility("hidden"))) __bf16 __truncdfbf2(double x) {
  return __truncsfbf2(hipport::numeric::odd_float(x));
}
#endif

// ROCm 6.4 orders pairs by comparing a.x with both halves of b.
#define HIPPORT_PAIR_OPERATOR(OPERATOR)                                                                          \
  HIPPORT_NUMERIC bool operator OPERATOR(const __hip_bfloat162& a, const __hip_bfloat162& b) HIPPORT_PREFERRED { \
    return __low2float(a) OPERATOR __low2float(b) && __high2float(a) OPERATOR __high2float(b);                   \
  }
HIPPORT_PAIR_OPERATOR(!=)
HIPPORT_PAIR_OPERATOR(<)
HIPPORT_PAIR_OPERATOR(<=)
HIPPORT_PAIR_OPERATOR(>)
HIPPORT_PAIR_OPERATOR(>=)
#undef HIPPORT_PAIR_OPERATOR

template <class = void>
__device__ inline __hip_bfloat16 atomicAdd(__hip_bfloat16* address, __hip_bfloat16 value) {
  return hipport::numeric::atomic_update<unsigned short>(
      address, [=](__hip_bfloat16 old) { return __float2bfloat16(__bfloat162float(old) + __bfloat162float(value)); });
}

template <class = void>
__device__ inline __hip_bfloat162 atomicAdd(__hip_bfloat162* address, __hip_bfloat162 value) {
  return hipport::numeric::atomic_update<unsigned>(address, [=](__hip_bfloat162 old) { return __hadd2(old, value); });
}

#elif defined(HIPPORT_HAS_FLOAT16) && !defined(_HIP_INCLUDE_HIP_AMD_DETAIL_HIP_BF16_H_)

// Only hipcc can read HIP's header. These have the names and layout of its types, so that objects from both compilers
// link. The guard keeps a ROCm library header from defining them again.
#define _HIP_INCLUDE_HIP_AMD_DETAIL_HIP_BF16_H_

struct __hip_bfloat16 {
  __hip_bfloat16() = default;
  __hip_bfloat16(float x) : bits_(hipport::numeric::nearest_bfloat16_bits(x)) {}
  operator float() const { return hipport::numeric::bit_cast<float>(static_cast<unsigned>(bits_) << 16); }

 private:
  unsigned short bits_;
};

struct alignas(4) __hip_bfloat162 {
  __hip_bfloat16 x, y;

  __hip_bfloat162() = default;
  __hip_bfloat162(const __hip_bfloat16& low, const __hip_bfloat16& high) : x(low), y(high) {}
  // HIP's has its own copy constructor too, which decides how the type is passed to a function.
  __hip_bfloat162(const __hip_bfloat162& other) : x(other.x), y(other.y) {}
  __hip_bfloat162& operator=(const __hip_bfloat162&) = default;
};

inline __hip_bfloat16 __float2bfloat16(float x) { return x; }
inline float __bfloat162float(__hip_bfloat16 x) { return x; }
inline unsigned short __bfloat16_as_ushort(__hip_bfloat16 x) { return hipport::numeric::bit_cast<unsigned short>(x); }
inline __hip_bfloat16 __ushort_as_bfloat16(unsigned short x) { return hipport::numeric::bit_cast<__hip_bfloat16>(x); }

#endif
#endif  // HIPPORT_BF16_H
