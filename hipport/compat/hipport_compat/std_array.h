// An array that device code can fill, swap and compare. Before C++20 the standard library does that on the host only.
#ifndef HIPPORT_STD_ARRAY_H
#define HIPPORT_STD_ARRAY_H
#include "utility.h"

#ifdef __HIPCC__
#include <array>

#if __cplusplus == 201703L
namespace hipport {

template <class T, size_t Count>
struct array : std::array<T, Count> {
  constexpr void fill(const T& value) {
    for (T& element : *this) element = value;
  }
  constexpr void swap(array& other) {
    for (size_t i = 0; i < Count; ++i) hipport::swap_values((*this)[i], other[i]);
  }

  friend constexpr bool operator==(const array& a, const array& b) {
    for (size_t i = 0; i < Count; ++i) {
      if (!(a[i] == b[i])) return false;
    }
    return true;
  }
  friend constexpr bool operator!=(const array& a, const array& b) { return !(a == b); }
};

template <class T, class... Rest>
HIPPORT_GUIDE array(T, Rest...) -> array<T, 1 + sizeof...(Rest)>;

}  // namespace hipport

template <class T, size_t Count>
struct std::tuple_size<hipport::array<T, Count>> : std::integral_constant<size_t, Count> {};
template <size_t Index, class T, size_t Count>
struct std::tuple_element<Index, hipport::array<T, Count>> : std::tuple_element<Index, std::array<T, Count>> {};

#else
// C++20 needs no help, and in C++14 a class with a base cannot be initialised like an array.
namespace hipport {
using std::array;
}
#endif
#endif
#endif  // HIPPORT_STD_ARRAY_H
