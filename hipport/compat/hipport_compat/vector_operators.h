// Makes calls reach a project's own operators on vectors. CUDA's vectors have none; HIP's have most, and may win.
#ifndef HIPPORT_VECTOR_OPERATORS_H
#define HIPPORT_VECTOR_OPERATORS_H

#include "dialect.h"

#ifdef __cplusplus
#if __has_include(<hip/hip_runtime.h>)
#include <hip/hip_runtime.h>
#endif

#include <type_traits>
#include <utility>

namespace hipport {
namespace operators {

template <class From, bool = std::is_convertible<From, int>::value && std::is_scalar<From>::value>
struct Promoted {
  using type = From;
};
template <class From>
struct Promoted<From, true> {
  using type = typename std::conditional<std::is_same<From, float>::value, double, decltype(+From())>::type;
};

// Whether an operand becomes a Scalar by a promotion, or by another conversion, which ranks lower.
template <class From, class Scalar, bool by_promotion>
using If = typename std::enable_if<std::is_convertible<From, Scalar>::value && !std::is_same<From, Scalar>::value &&
                                       std::is_same<typename Promoted<From>::type, Scalar>::value == by_promotion,
                                   int>::type;

}  // namespace operators
}  // namespace hipport

#define HIPPORT_OPERATOR_RANK(where, rank, by_promotion, op, Scalar, parameters, call)                 \
  template <class HipportValue, ::hipport::operators::If<HipportValue, Scalar, by_promotion> = 0>      \
  rank where static constexpr decltype(auto) operator op parameters {                                  \
    return call;                                                                                       \
  }
#define HIPPORT_OPERATOR_RANKS(where, op, Scalar, parameters, call)                                    \
  HIPPORT_OPERATOR_RANK(where, HIPPORT_PREFERRED, false, op, Scalar, parameters, call)                 \
  HIPPORT_OPERATOR_RANK(where, HIPPORT_PREFERRED HIPPORT_PREFERRED, true, op, Scalar, parameters, call) \
  static_assert(true, "")

// These follow an operator that has a scalar operand. HIP's template takes any scalar as it is, so it would win
// whenever the project's needs a conversion.
#define HIPPORT_CONVERT_RIGHT(where, op, Vector, Scalar)                                               \
  HIPPORT_OPERATOR_RANKS(where, op, Scalar, (Vector hipport_vector, HipportValue hipport_value),       \
                         hipport_vector op static_cast<Scalar>(hipport_value))
#define HIPPORT_CONVERT_LEFT(where, op, Scalar, Vector)                                                \
  HIPPORT_OPERATOR_RANKS(where, op, Scalar, (HipportValue hipport_value, Vector hipport_vector),       \
                         static_cast<Scalar>(hipport_value) op hipport_vector)

// This follows an operator that is a template for any type, which loses to HIP's. It declares a plain function that
// calls the template. As the friend of a class template, that is compiled only if it is used.
#define HIPPORT_OPERATOR_FOR(Vector, name, where, Result, op, Left, Right)                             \
  HIPPORT_PREFERRED where inline Result operator op(Left, Right);                                      \
  template <class HipportVector>                                                                       \
  struct hipport_##Vector##_##name {                                                                   \
    HIPPORT_PREFERRED friend where Result operator op(Left hipport_left, Right hipport_right) {        \
      return operator op<HipportVector>(hipport_left, hipport_right);                                  \
    }                                                                                                  \
  };                                                                                                   \
  static_assert(sizeof(hipport_##Vector##_##name<Vector>) > 0, "")

#endif
#endif  // HIPPORT_VECTOR_OPERATORS_H
