// One way to handle both 16-bit types. Their arithmetic is done in float, which has more than twice their precision:
// rounding twice then gives what rounding once would.
#ifndef HIPPORT_FLOAT16_H
#define HIPPORT_FLOAT16_H
#include "bf16.h"

#ifdef HIPPORT_HAS_FLOAT16

// Calls DEFINE(scalar type, pair type, ...) for both types. CUDA's functions are plain overloads, which take anything
// that converts to their type, so templates cannot stand in for them.
#define HIPPORT_EACH_FLOAT16(DEFINE, ...) \
  DEFINE(__half, __half2, __VA_ARGS__)    \
  DEFINE(__hip_bfloat16, __hip_bfloat162, __VA_ARGS__)

namespace hipport {
namespace numeric {

HIPPORT_NUMERIC float widen(__half x) { return __half2float(x); }
HIPPORT_NUMERIC float widen(__hip_bfloat16 x) { return __bfloat162float(x); }

// The nearest value of a 16-bit type, ties to even.
template <class T>
HIPPORT_NUMERIC T narrow(float x);

template <>
HIPPORT_NUMERIC __half narrow<__half>(float x) {
  return __float2half(x);
}

template <>
HIPPORT_NUMERIC __hip_bfloat16 narrow<__hip_bfloat16>(float x) {
#ifdef __gfx950__  // The first target with an instruction for it.
  return bit_cast<__hip_bfloat16>(static_cast<__bf16>(x));
#else
  return bit_cast<__hip_bfloat16>(nearest_bfloat16_bits(x));
#endif
}

}  // namespace numeric

HIPPORT_NUMERIC __hip_bfloat16 float2bfloat16_rn(float x) { return numeric::narrow<__hip_bfloat16>(x); }

HIPPORT_NUMERIC __hip_bfloat162 bfloat162_of(__hip_bfloat16 low, __hip_bfloat16 high) { return {low, high}; }

HIPPORT_NUMERIC __hip_bfloat162 floats2bfloat162_rn(float low, float high) {
  // From release 22, clang would spend moves on taking these targets' registers apart into halves.
#if defined(__GFX11__) && __clang_major__ >= 22
  constexpr unsigned upper_halves = 0x07060302;
  return numeric::bit_cast<__hip_bfloat162>(
      __builtin_amdgcn_perm(numeric::round_upper_half(high), numeric::round_upper_half(low), upper_halves));
#else
  return {float2bfloat16_rn(low), float2bfloat16_rn(high)};
#endif
}

HIPPORT_NUMERIC __hip_bfloat162 float2bfloat162_rn(float x) { return floats2bfloat162_rn(x, x); }

}  // namespace hipport

#endif  // HIPPORT_HAS_FLOAT16
#endif  // HIPPORT_FLOAT16_H
