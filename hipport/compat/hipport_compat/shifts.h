// Shifts by the full width or more, as in `a << hipport::clamped(n)`. NVIDIA's instructions read the count as an
// unsigned 32-bit number and shift every bit out. AMD's keep only its low five or six bits.
#ifndef HIPPORT_SHIFTS_H
#define HIPPORT_SHIFTS_H
#include "operands.h"

#ifdef __cplusplus

namespace hipport {

#ifdef __HIPCC__
namespace shifting {

template <class Count>
struct count {
  Count value;
  // For an operator that is visible where the shift is written, but not from here.
  HIPPORT_NUMERIC constexpr operator Count() const { return value; }
};

// Host code shifts as its processor does.
template <class Promoted>
HIPPORT_NUMERIC constexpr bool is_too_far(unsigned n) {
  return operands::is_on_device_or_constant() && n >= 8 * sizeof(Promoted);
}

template <class Promoted>
HIPPORT_NUMERIC constexpr Promoted left(Promoted a, unsigned n) {
  return is_too_far<Promoted>(n) ? 0 : a << n;
}

template <class Promoted>
HIPPORT_NUMERIC constexpr Promoted right(Promoted a, unsigned n) {
  return Promoted(-1) < 1          ? a >> (is_too_far<Promoted>(n) ? 8 * sizeof a - 1 : n)
         : is_too_far<Promoted>(n) ? 0
                                   : a >> n;
}

// Whether `Left OPERATOR Count` is the language's own shift. With an enum on either side it can be the project's.
#define HIPPORT_IS_BUILT_IN(NAME, OPERATOR)                                                                   \
  template <class Left, class Count, class = void>                                                            \
  struct NAME : operands::both<operands::promotes_to_integer<Left>, operands::promotes_to_integer<Count>> {}; \
  template <class Left, class Count>                                                                          \
  struct NAME<Left, Count, decltype(void(operator OPERATOR(std::declval<Left>(), std::declval<Count>())))>    \
      : operands::both<operands::is_integer<operands::bare<Left>>, operands::is_integer<Count>> {};

// Any other left operand gets the plain count. The attribute wins against a class's template that takes anything.
#define HIPPORT_PASS_ON(OPERATOR, IS_BUILT_IN)                                                 \
  template <class Left, class Count, operands::when<!IS_BUILT_IN<Left, Count>::value> = 0>     \
  HIPPORT_PREFERRED HIPPORT_NUMERIC constexpr auto operator OPERATOR(Left&& a, count<Count> n) \
      ->decltype(static_cast<Left&&>(a) OPERATOR static_cast<Count>(n.value)) {                \
    return static_cast<Left&&>(a) OPERATOR static_cast<Count>(n.value);                        \
  }

#define HIPPORT_SHIFT(DIRECTION, OPERATOR, ASSIGNING)                                                            \
  HIPPORT_IS_BUILT_IN(is_built_in_##DIRECTION, OPERATOR)                                                         \
  HIPPORT_PASS_ON(OPERATOR, is_built_in_##DIRECTION)                                                             \
  template <class Left, class Count, operands::when<is_built_in_##DIRECTION<Left, Count>::value> = 0>            \
  HIPPORT_NUMERIC constexpr auto operator OPERATOR(Left a, count<Count> n)->decltype(a OPERATOR 0) {             \
    return shifting::DIRECTION<decltype(a OPERATOR 0)>(a, static_cast<unsigned>(n.value));                       \
  }                                                                                                              \
  HIPPORT_IS_BUILT_IN(is_built_in_assigning_##DIRECTION, ASSIGNING)                                              \
  HIPPORT_PASS_ON(ASSIGNING, is_built_in_assigning_##DIRECTION)                                                  \
  template <class Left, class Count, operands::when<is_built_in_assigning_##DIRECTION<Left&, Count>::value> = 0> \
  HIPPORT_NUMERIC constexpr Left& operator ASSIGNING(Left& a, count<Count> n) {                                  \
    return void(a = static_cast<operands::bare<Left>>(a OPERATOR n)), a;                                         \
  }
HIPPORT_SHIFT(left, <<, <<=)
HIPPORT_SHIFT(right, >>, >>=)
#undef HIPPORT_SHIFT
#undef HIPPORT_PASS_ON
#undef HIPPORT_IS_BUILT_IN

}  // namespace shifting

template <class Count, operands::when<operands::promotes_to_integer<Count>::value> = 0>
HIPPORT_NUMERIC constexpr shifting::count<Count> clamped(Count n) {
  return {n};
}
#else
template <class Count, operands::when<operands::promotes_to_integer<Count>::value> = 0>
constexpr Count clamped(Count n) {
  return n;
}
#endif

template <class Count, operands::when<!operands::promotes_to_integer<Count>::value> = 0>
HIPPORT_NUMERIC constexpr Count&& clamped(Count&& n) {
  return static_cast<Count&&>(n);
}

}  // namespace hipport

// For a header that C sources may include.
#define HIPPORT_CLAMPED(n) ::hipport::clamped(n)
#else
#define HIPPORT_CLAMPED(n) (n)
#endif  // __cplusplus
#endif  // HIPPORT_SHIFTS_H
