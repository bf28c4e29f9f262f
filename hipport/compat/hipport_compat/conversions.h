// The conversions between CUDA's types for which HIP's types have no way, or two.
#ifndef HIPPORT_CONVERSIONS_H
#define HIPPORT_CONVERSIONS_H

#include "float16_convert.h"

#include <type_traits>

namespace hipport {
namespace numeric {

template <class T>
using bare = std::remove_cv_t<std::remove_reference_t<T>>;

template <class To, class From, class First, class Second>
constexpr bool is_between = (std::is_same_v<To, First> && std::is_same_v<From, Second>) ||
                            (std::is_same_v<To, Second> && std::is_same_v<From, First>);

}  // namespace numeric

// The value as a `To` for those conversions, and otherwise the value itself.
template <class To, class From>
__host__ __device__ constexpr decltype(auto) as(From &&value) {
  using T = numeric::bare<To>;
  using F = numeric::bare<From>;
  if constexpr (numeric::is_between<T, F, dim3, uint3>) {
    return T(value.x, value.y, value.z);
#ifdef HIPPORT_HAS_FLOAT16
  } else if constexpr (numeric::is_between<T, F, __half, __hip_bfloat16>) {
    return numeric::narrow<T>(numeric::widen(value));
  } else if constexpr (std::is_same_v<T, __hip_bfloat16> && std::is_integral_v<F> && sizeof(F) == 8) {
    using Wide = std::conditional_t<std::is_signed_v<F>, long long, unsigned long long>;
    return numeric::to_float16<T, numeric::rounding::nearest>(static_cast<Wide>(value));
#endif
  } else {
    return static_cast<From &&>(value);
  }
}

}  // namespace hipport

#endif  // HIPPORT_CONVERSIONS_H
