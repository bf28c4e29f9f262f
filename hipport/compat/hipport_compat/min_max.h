// CUDA's global min and max, for host and device code.
//
// On the host HIP has only the int overload, which silently truncates floats and sizes; on the device it turns mixed
// types into double. The overloads here are templates with nothing to deduce. So they lose to a plain function, be it
// the project's or a later ROCm's, and still win over a generic template such as std::max, as CUDA's overloads do.
#ifndef HIPPORT_MIN_MAX_H
#define HIPPORT_MIN_MAX_H
#include "base.h"

#ifdef __HIPCC__
#include <type_traits>

#pragma push_macro("min")
#pragma push_macro("max")
#undef min
#undef max

#define HIPPORT_CHOICE(name, Result, A, B, chosen)                     \
  template <int = 0>                                                   \
  __host__ __device__ __forceinline__ Result name(A first, B second) { \
    const Result a = first, b = second;                                \
    return chosen;                                                     \
  }
#define HIPPORT_INTEGER_CHOICES(lesser, greater, Result, A, B) \
  HIPPORT_CHOICE(lesser, Result, A, B, a < b ? a : b)          \
  HIPPORT_CHOICE(greater, Result, A, B, a > b ? a : b)
// Mixed signs compare as unsigned.
#define HIPPORT_EITHER_SIGN(Signed)                                                    \
  HIPPORT_INTEGER_CHOICES(min, max, Signed, Signed, Signed)                            \
  HIPPORT_INTEGER_CHOICES(min, max, unsigned Signed, unsigned Signed, unsigned Signed) \
  HIPPORT_INTEGER_CHOICES(min, max, unsigned Signed, unsigned Signed, Signed)          \
  HIPPORT_INTEGER_CHOICES(min, max, unsigned Signed, Signed, unsigned Signed)
// A NaN loses to a number.
#define HIPPORT_FLOAT_CHOICES(Result, A, B, suffix)               \
  HIPPORT_CHOICE(min, Result, A, B, __builtin_fmin##suffix(a, b)) \
  HIPPORT_CHOICE(max, Result, A, B, __builtin_fmax##suffix(a, b))

HIPPORT_EITHER_SIGN(int)
HIPPORT_EITHER_SIGN(long)
HIPPORT_EITHER_SIGN(long long)
HIPPORT_FLOAT_CHOICES(float, float, float, f)
HIPPORT_FLOAT_CHOICES(double, double, double, )
HIPPORT_FLOAT_CHOICES(double, float, double, )
HIPPORT_FLOAT_CHOICES(double, double, float, )
HIPPORT_INTEGER_CHOICES(umin, umax, unsigned, unsigned, unsigned)
HIPPORT_INTEGER_CHOICES(llmin, llmax, long long, long long, long long)
HIPPORT_INTEGER_CHOICES(ullmin, ullmax, unsigned long long, unsigned long long, unsigned long long)

// On the device HIP takes two different types to double, even a short and an int, and gives a short for two shorts.
// CUDA promotes a short. The attribute is always true: it only makes these templates win against HIP's.
#define HIPPORT_PROMOTING(name)                                                                                       \
  template <class First, class Second, class Result = decltype(First() + Second()),                                   \
            class = typename std::enable_if<std::is_integral<Result>::value && !std::is_same<First, Second>::value && \
                                            (sizeof(First) < sizeof(int) || sizeof(Second) < sizeof(int))>::type>     \
  __device__ __forceinline__ Result name(First a, Second b) __attribute__((enable_if(true, ""))) {                    \
    return name(static_cast<Result>(a), static_cast<Result>(b));                                                      \
  }                                                                                                                   \
  template <class Small, class = typename std::enable_if<std::is_integral<Small>::value &&                            \
                                                         (sizeof(Small) < sizeof(int))>::type>                        \
  __device__ __forceinline__ int name(Small a, Small b) __attribute__((enable_if(true, ""))) {                        \
    return name(static_cast<int>(a), static_cast<int>(b));                                                            \
  }
HIPPORT_PROMOTING(min)
HIPPORT_PROMOTING(max)

#undef HIPPORT_PROMOTING
#undef HIPPORT_FLOAT_CHOICES
#undef HIPPORT_EITHER_SIGN
#undef HIPPORT_INTEGER_CHOICES
#undef HIPPORT_CHOICE
#pragma pop_macro("max")
#pragma pop_macro("min")
#endif
#endif  // HIPPORT_MIN_MAX_H
