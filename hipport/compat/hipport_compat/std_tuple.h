// Pairs and tuples that device code can assign. It may call only the constexpr members of the standard library's, and
// before C++20 assignment is not one of them.
#ifndef HIPPORT_STD_TUPLE_H
#define HIPPORT_STD_TUPLE_H
#include "utility.h"

#ifdef __HIPCC__
#include <tuple>
#include <utility>

namespace hipport {
namespace detail {

template <class Target, class Source, size_t... Index>
constexpr Target& assign_each(Target& target, const Source& source, std::index_sequence<Index...>) {
  const bool in_order[] = {true, (void(std::get<Index>(target) = std::get<Index>(source)), true)...};
  return void(in_order), target;
}

}  // namespace detail

// clang takes inherited constructors for host functions, so these classes spell theirs out.

template <class First, class Second>
struct pair : std::pair<First, Second> {
  pair() = default;
  pair(const pair&) = default;
  pair(pair&&) = default;
  template <class Left = First, class Right = Second>
  constexpr pair(Left&& left, Right&& right)
      : std::pair<First, Second>(std::forward<Left>(left), std::forward<Right>(right)) {}
  template <class Left, class Right>
  constexpr pair(const std::pair<Left, Right>& other) : std::pair<First, Second>(other) {}

  constexpr pair& operator=(const pair& other) {
    return detail::assign_each(*this, other, std::make_index_sequence<2>());
  }
};

template <class... Types>
struct tuple : std::tuple<Types...> {
  tuple() = default;
  tuple(const tuple&) = default;
  tuple(tuple&&) = default;
  template <class... Values, class = std::enable_if_t<std::is_constructible<std::tuple<Types...>, Values...>::value>>
  constexpr tuple(Values&&... values) : std::tuple<Types...>(std::forward<Values>(values)...) {}

  constexpr tuple& operator=(const tuple& other) { return operator= <tuple>(other); }
  template <class Other, class = std::enable_if_t<std::tuple_size<Other>::value == sizeof...(Types)>>
  constexpr tuple& operator=(const Other& other) {
    return detail::assign_each(*this, other, std::index_sequence_for<Types...>());
  }
};

#if __cpp_deduction_guides
template <class First, class Second>
HIPPORT_GUIDE pair(First, Second) -> pair<First, Second>;
template <class... Types>
HIPPORT_GUIDE tuple(Types...) -> tuple<Types...>;
#endif

template <class First, class Second>
constexpr pair<std::decay_t<First>, std::decay_t<Second>> make_pair(First&& first, Second&& second) {
  return {std::forward<First>(first), std::forward<Second>(second)};
}

template <class... Types>
constexpr tuple<std::decay_t<Types>...> make_tuple(Types&&... values) {
  return tuple<std::decay_t<Types>...>(std::forward<Types>(values)...);
}

template <class... Types>
constexpr tuple<Types&...> tie(Types&... variables) {
  return tuple<Types&...>(variables...);
}

namespace detail {

// std::tuple_cat accepts the standard classes only, and not those derived from them.
template <class... Types>
constexpr std::tuple<Types...> as_standard(const std::tuple<Types...>& values) {
  return values;
}
template <class First, class Second>
constexpr std::tuple<First, Second> as_standard(const std::pair<First, Second>& values) {
  return values;
}
template <class... Types>
constexpr tuple<Types...> as_assignable(const std::tuple<Types...>& values) {
  return values;
}

}  // namespace detail

template <class... Tuples>
constexpr auto tuple_cat(const Tuples&... tuples) {
  return detail::as_assignable(std::tuple_cat(detail::as_standard(tuples)...));
}

}  // namespace hipport

namespace std {

template <class First, class Second>
struct tuple_size<hipport::pair<First, Second>> : tuple_size<pair<First, Second>> {};
template <size_t Index, class First, class Second>
struct tuple_element<Index, hipport::pair<First, Second>> : tuple_element<Index, pair<First, Second>> {};

template <class... Types>
struct tuple_size<hipport::tuple<Types...>> : tuple_size<tuple<Types...>> {};
template <size_t Index, class... Types>
struct tuple_element<Index, hipport::tuple<Types...>> : tuple_element<Index, tuple<Types...>> {};

}  // namespace std
#endif
#endif  // HIPPORT_STD_TUPLE_H
