// What the helpers that wrap an operand of any type need to know about it. They take numbers by value, so that a
// bit-field, a volatile or a constant without an address will do, and pass everything else on as it came.
#ifndef HIPPORT_OPERANDS_H
#define HIPPORT_OPERANDS_H
#include "numeric.h"

#ifdef __cplusplus
#include <type_traits>
#include <utility>

namespace hipport {
namespace operands {

template <bool Condition>
using when = typename std::enable_if<Condition, int>::type;

template <class First, class Second>
using both = std::integral_constant<bool, First::value && Second::value>;

template <class T>
using bare = typename std::remove_cv<typename std::remove_reference<T>::type>::type;

// The standard's trait knows the 128-bit types only in the GNU dialects.
template <class T>
struct is_integer : std::is_integral<T> {};
template <>
struct is_integer<__int128_t> : std::true_type {};
template <>
struct is_integer<__uint128_t> : std::true_type {};

// An integer, or an enum that is not scoped.
template <class T, bool = std::is_enum<bare<T>>::value>
struct promotes_to_integer : is_integer<bare<T>> {};
template <class T>
struct promotes_to_integer<T, true> : std::is_convertible<bare<T>, int> {};

#ifdef __HIPCC__
// A constant must have one value in both of hipcc's passes.
HIPPORT_NUMERIC constexpr bool is_on_device_or_constant() {
#ifdef __HIP_DEVICE_COMPILE__
  return true;
#else
  return __builtin_is_constant_evaluated();
#endif
}
#endif

}  // namespace operands
}  // namespace hipport

#endif  // __cplusplus
#endif  // HIPPORT_OPERANDS_H
