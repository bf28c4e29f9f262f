// Small parts of libcu++ that the standard library lacks before C++20, or that device code may not call there.
#ifndef HIPPORT_UTILITY_H
#define HIPPORT_UTILITY_H
#include "base.h"

// Begins a deduction guide. From clang 22 on one serves kernels unasked, and the attributes are deprecated.
#if defined(__HIPCC__) && __clang_major__ < 22
#define HIPPORT_GUIDE __host__ __device__
#else
#define HIPPORT_GUIDE
#endif

#ifdef __HIPCC__
#include <type_traits>

namespace hipport {

// With void, the operands may be of any types. Ties and NaNs fall as they do in libcu++.
#define HIPPORT_CHOOSER(name, takes_second)                                                                   \
  template <class T = void>                                                                                   \
  struct name {                                                                                               \
    __host__ __device__ constexpr T operator()(const T& a, const T& b) const { return takes_second ? b : a; } \
  };                                                                                                          \
  template <>                                                                                                 \
  struct name<void> {                                                                                         \
    template <class First, class Second>                                                                      \
    __host__ __device__ constexpr std::common_type_t<First, Second> operator()(const First& a,                \
                                                                               const Second& b) const {       \
      return takes_second ? b : a;                                                                            \
    }                                                                                                         \
  };
HIPPORT_CHOOSER(maximum, a < b)
HIPPORT_CHOOSER(minimum, !(a < b))
#undef HIPPORT_CHOOSER

// A temporary comes back by value. rocThrust's iterators cannot hold the rvalue reference that libcu++ returns.
struct identity {
  using is_transparent = void;
  template <class T>
  __host__ __device__ constexpr T operator()(T&& value) const noexcept {
    return static_cast<T&&>(value);
  }
};

// nvcc cannot see a device lambda's result type from the host. clang can, so only the conversion is left to do.
template <class Result, class Function>
__host__ __device__ auto proclaim_return_type(Function function) {
  return [function](auto&&... arguments) -> Result { return function(static_cast<decltype(arguments)>(arguments)...); };
}

template <class T>
__host__ __device__ constexpr void swap_values(T& a, T& b) {
  T first = static_cast<T&&>(a);
  a = static_cast<T&&>(b);
  b = static_cast<T&&>(first);
}

template <class T, size_t Count>
__host__ __device__ constexpr void swap_values(T (&a)[Count], T (&b)[Count]) {
  for (size_t i = 0; i < Count; ++i) hipport::swap_values(a[i], b[i]);
}

template <class T, class New = T>
__host__ __device__ constexpr T exchange_value(T& object, New&& value) {
  T old = static_cast<T&&>(object);
  object = static_cast<New&&>(value);
  return old;
}

// For a count that is not negative and a positive step.

template <class Count, class Step>
__host__ __device__ constexpr std::common_type_t<Count, Step> ceil_div(Count count, Step step) {
  return count / step + (count % step != 0);
}
template <class Count, class Step>
__host__ __device__ constexpr std::common_type_t<Count, Step> round_up(Count count, Step step) {
  return hipport::ceil_div(count, step) * step;
}
template <class Count, class Step>
__host__ __device__ constexpr std::common_type_t<Count, Step> round_down(Count count, Step step) {
  return count / step * step;
}

}  // namespace hipport
#endif
#endif  // HIPPORT_UTILITY_H
