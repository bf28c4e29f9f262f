// Conversions of floating-point values to integers that cannot hold them, as in `(size_t)hipport::saturated(x)`.
//
// nvcc's device code takes a float or a double to a 32- or 64-bit integer of the target's signedness, saturating, and
// keeps the low bits. Half and bfloat16 saturate at the target's own range, in host code too.
#ifndef HIPPORT_SATURATION_H
#define HIPPORT_SATURATION_H
#include "operands.h"
#include "to_integer.h"

#ifdef __cplusplus

struct __half;
struct __hip_bfloat16;

namespace hipport {
namespace saturation {

using operands::bare;
using operands::when;

template <class T>
using is_float16 =
    std::integral_constant<bool, std::is_same<T, __half>::value || std::is_same<T, __hip_bfloat16>::value>;
template <class T>
using is_real = std::integral_constant<bool, std::is_same<T, float>::value || std::is_same<T, double>::value>;

// The integer type that a conversion to T fills, or void if it has nothing to saturate.
template <class T, bool = std::is_enum<T>::value>
struct integer_of
    : std::conditional<std::is_integral<T>::value && !std::is_same<T, bool>::value && sizeof(T) <= 8, T, void> {};
template <class T>
struct integer_of<T, true> : integer_of<typename std::underlying_type<T>::type> {};
template <class T, bool = std::is_scalar<T>::value>
struct saturates : std::false_type {};
template <class T>
struct saturates<T, true> : std::is_integral<typename integer_of<T>::type> {};

template <class Real, when<is_real<Real>::value> = 0>
HIPPORT_NUMERIC constexpr Real widen(Real x) {
  return x;
}
template <class Half, when<std::is_same<Half, __half>::value> = 0>
HIPPORT_NUMERIC float widen(const Half& x) {
#ifdef __HIPCC__
  return numeric::bit_cast<_Float16>(x);
#else
  return x;
#endif
}
template <class Half, when<std::is_same<Half, __hip_bfloat16>::value> = 0>
HIPPORT_NUMERIC float widen(const Half& x) {
  return numeric::bit_cast<float>(static_cast<unsigned>(numeric::bit_cast<unsigned short>(x)) << 16);
}

template <class Integer, class Real, when<is_real<Real>::value> = 0>
HIPPORT_NUMERIC constexpr Integer convert(Real x) {
#ifdef __HIP_DEVICE_COMPILE__
  using Word = typename std::conditional<std::is_signed<Integer>::value, int, unsigned>::type;
  using Filled = typename std::conditional<sizeof(Integer) < 4, Word, Integer>::type;
  return __builtin_is_constant_evaluated()
             ? static_cast<Integer>(x)
             : static_cast<Integer>(numeric::to_integer<Filled, numeric::rounding::zero>(x));
#else
  return static_cast<Integer>(x);
#endif
}
template <class Integer, class Half, when<is_float16<Half>::value> = 0>
HIPPORT_NUMERIC Integer convert(const Half& x) {
  return numeric::to_integer<Integer, numeric::rounding::zero>(saturation::widen(x));
}

template <class Real>
struct value {
  Real x;

  template <class T, when<saturates<T>::value> = 0>
  HIPPORT_NUMERIC constexpr operator T() const {
    return static_cast<T>(saturation::convert<typename integer_of<T>::type>(x));
  }

  template <class T, when<!saturates<T>::value && (std::is_arithmetic<T>::value || operands::is_integer<T>::value)> = 0>
  HIPPORT_NUMERIC constexpr operator T() const {
    return static_cast<T>(saturation::widen(x));
  }

  template <class T, when<is_float16<T>::value> = 0>
  HIPPORT_NUMERIC operator T() const {
    return static_cast<T>(saturation::widen(x));
  }
};

// An integer gets the saturated result. Any other left operand gets the plain value.
#define HIPPORT_COMPOUND(OPERATOR, ASSIGNING)                                                                   \
  template <class Left, class Real, when<saturates<bare<Left>>::value && std::is_integral<Left>::value> = 0>    \
  HIPPORT_NUMERIC constexpr Left& operator ASSIGNING(Left& n, value<Real> other) {                              \
    return void(n = saturation::convert<bare<Left>>(n OPERATOR saturation::widen(other.x))), n;                 \
  }                                                                                                             \
  template <class Left, class Real, when<!saturates<bare<Left>>::value || std::is_enum<bare<Left>>::value> = 0> \
  HIPPORT_PREFERRED HIPPORT_NUMERIC constexpr auto operator ASSIGNING(Left&& n, value<Real> other)              \
      ->decltype(static_cast<Left&&>(n) ASSIGNING other.x) {                                                    \
    return static_cast<Left&&>(n) ASSIGNING other.x;                                                            \
  }
HIPPORT_COMPOUND(+, +=)
HIPPORT_COMPOUND(-, -=)
HIPPORT_COMPOUND(*, *=)
HIPPORT_COMPOUND(/, /=)
#undef HIPPORT_COMPOUND

#ifdef __HIPCC__
template <class Source>
using needs_help = std::integral_constant<bool, is_float16<Source>::value || is_real<Source>::value>;
#else
template <class Source>
using needs_help = is_float16<Source>;
#endif

// How a Source on its way to a T is handed back.
enum class form { wrapped, copied, forwarded };

template <class T, class Source>
HIPPORT_NUMERIC constexpr form form_of() {
  return saturates<bare<T>>::value && needs_help<Source>::value             ? form::wrapped
         : std::is_arithmetic<Source>::value || std::is_enum<Source>::value ? form::copied
                                                                            : form::forwarded;
}

}  // namespace saturation

// saturated_for<T>(x) is for generic code: unless T is an integer it is x. saturated(x) is on its way to an integer.
#define HIPPORT_DEFINE_SATURATED(NAME, TARGET)                                                                              \
  template <TARGET, class Source, operands::when<saturation::form_of<T, Source>() == saturation::form::wrapped> = 0> \
  HIPPORT_NUMERIC constexpr saturation::value<Source> NAME(Source x) {                                               \
    return {x};                                                                                                      \
  }                                                                                                                  \
  template <TARGET, class Source, operands::when<saturation::form_of<T, Source>() == saturation::form::copied> = 0>  \
  HIPPORT_NUMERIC constexpr Source NAME(Source x) {                                                                  \
    return x;                                                                                                        \
  }                                                                                                                  \
  template <TARGET, class Source,                                                                                    \
            operands::when<saturation::form_of<T, operands::bare<Source>>() == saturation::form::forwarded> = 0>     \
  HIPPORT_NUMERIC constexpr Source NAME(Source&& x) {                                                                \
    return static_cast<Source&&>(x);                                                                                 \
  }
HIPPORT_DEFINE_SATURATED(saturated_for, class T)
HIPPORT_DEFINE_SATURATED(saturated, class T = int)
#undef HIPPORT_DEFINE_SATURATED

}  // namespace hipport

// For a header that C sources may include.
#define HIPPORT_SATURATED(x) ::hipport::saturated(x)
#else
#define HIPPORT_SATURATED(x) (x)
#endif  // __cplusplus
#endif  // HIPPORT_SATURATION_H
