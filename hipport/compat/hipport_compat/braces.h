// What one value in braces means to CUDA's vectors: it sets x and leaves the rest zero. HIP's may copy it to all.
// A template that a host compiler reads without ROCm's headers can use this too.
#ifndef HIPPORT_BRACES_H
#define HIPPORT_BRACES_H

#include "base.h"

#ifdef __cplusplus
#include <type_traits>

#ifdef __HIPCC__
#define HIPPORT_BRACES_FUNCTION __host__ __device__ constexpr
#else
#define HIPPORT_BRACES_FUNCTION constexpr
#endif

template <typename T, unsigned int rank>
struct HIP_vector_type;

namespace hipport {
namespace braces {

// For any other type, and for a value that is a vector already, the value is passed on as it is.
template <class Type, class Value, class = void>
struct Content {
  using Result = Value &&;
  static HIPPORT_BRACES_FUNCTION Result of(Value &&value) { return static_cast<Value &&>(value); }
};

template <class T, unsigned N, class Value>
struct Content<HIP_vector_type<T, N>, Value,
               typename std::enable_if<std::is_convertible<Value, T>::value &&
                                       !std::is_convertible<Value, HIP_vector_type<T, N>>::value>::type> {
  using Result = HIP_vector_type<T, N>;
  static HIPPORT_BRACES_FUNCTION Result of(T x) { return padded(std::integral_constant<bool, N == 1>(), x); }

  template <class... Values>
  static HIPPORT_BRACES_FUNCTION Result padded(std::true_type, Values... values) {
    return Result(values...);
  }
  template <class... Values>
  static HIPPORT_BRACES_FUNCTION Result padded(std::false_type, Values... values) {
    return padded(std::integral_constant<bool, sizeof...(Values) + 1 == N>(), values..., T());
  }
};

}  // namespace braces

// `Type{braced<Type>(value)}` means what `Type{value}` does in CUDA.
template <class Type, class Value, class Content = braces::Content<typename std::remove_cv<Type>::type, Value>>
HIPPORT_BRACES_FUNCTION typename Content::Result braced(Value &&value) {
  return Content::of(static_cast<Value &&>(value));
}

}  // namespace hipport

#undef HIPPORT_BRACES_FUNCTION
#endif
#endif  // HIPPORT_BRACES_H
