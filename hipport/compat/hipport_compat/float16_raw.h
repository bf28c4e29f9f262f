// The bits of half and bfloat16 values. HIP's raw half starts with a floating-point member, so {0x3c00} would be the
// number 15360 where CUDA means 1.0, and the members of its raw pair are not integers.
#ifndef HIPPORT_FLOAT16_RAW_H
#define HIPPORT_FLOAT16_RAW_H
#include "bf16.h"

#ifdef HIPPORT_HAS_FLOAT16

namespace hipport {
namespace numeric {

template <class T>
HIPPORT_NUMERIC unsigned short volatile_bits(const volatile T& value) {
  return reinterpret_cast<const volatile unsigned short&>(value);
}

}  // namespace numeric

#ifdef __HIPCC__
// Only HIP's own raw types can be assigned to a volatile value, so these are derived from them.
#define HIPPORT_RAW(RAW, T, NATIVE)                                                       \
  struct RAW : NATIVE {                                                                   \
    RAW() = default;                                                                      \
    HIPPORT_NUMERIC constexpr RAW(unsigned short bits) : NATIVE{.x = bits} {}             \
    HIPPORT_NUMERIC RAW(const T& value) : RAW(numeric::bit_cast<unsigned short>(value)) {} \
    HIPPORT_NUMERIC RAW(const volatile T& value) : RAW(numeric::volatile_bits(value)) {}  \
  };
#else
#define HIPPORT_RAW(RAW, T, NATIVE)                                         \
  struct RAW {                                                              \
    unsigned short x;                                                       \
    RAW() = default;                                                        \
    constexpr RAW(unsigned short bits) : x(bits) {}                         \
    RAW(const T& value) : x(numeric::bit_cast<unsigned short>(value)) {}    \
    RAW(const volatile T& value) : x(numeric::volatile_bits(value)) {}      \
    operator T() const { return numeric::bit_cast<T>(x); }                  \
  };
#endif
HIPPORT_RAW(half_raw, __half, __half_raw)
HIPPORT_RAW(bfloat16_raw, __hip_bfloat16, __hip_bfloat16_raw)
#undef HIPPORT_RAW

#define HIPPORT_RAW_PAIR(RAW, RAW_PAIR, PAIR)                                                        \
  struct alignas(4) RAW_PAIR {                                                                       \
    unsigned short x, y;                                                                             \
    RAW_PAIR() = default;                                                                            \
    HIPPORT_NUMERIC constexpr RAW_PAIR(unsigned short low, unsigned short high = 0) : x(low), y(high) {} \
    HIPPORT_NUMERIC RAW_PAIR(const PAIR& value) : x(RAW(value.x).x), y(RAW(value.y).x) {}            \
    HIPPORT_NUMERIC operator PAIR() const { return numeric::bit_cast<PAIR>(*this); }                 \
  };
HIPPORT_RAW_PAIR(half_raw, half2_raw, __half2)
HIPPORT_RAW_PAIR(bfloat16_raw, bfloat162_raw, __hip_bfloat162)
#undef HIPPORT_RAW_PAIR

}  // namespace hipport

#endif  // HIPPORT_HAS_FLOAT16
#endif  // HIPPORT_FLOAT16_RAW_H
