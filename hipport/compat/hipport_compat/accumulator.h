// The type in which CUB and Thrust keep a running result: what the operator gives for the initial value and an item.
// AMD's libraries ask it about two items or two initial values, so the operator is wrapped in one of that type.
#ifndef HIPPORT_ACCUMULATOR_H
#define HIPPORT_ACCUMULATOR_H
#include "base.h"

#ifdef __HIPCC__
#include <iterator>
#include <type_traits>
#include <utility>

namespace hipport {
namespace detail {

template <class Iterator>
using item_of = typename std::iterator_traits<Iterator>::value_type;

template <class Result, class Operator>
struct returning {
  mutable Operator apply;

  __host__ __device__ returning(Operator op) : apply(op) {}

  template <class First, class Second>
  __host__ __device__ Result operator()(const First& a, const Second& b) const {
    return static_cast<Result>(apply(static_cast<Result>(a), static_cast<Result>(b)));
  }
};

template <class Operator, class Start, class Item>
auto accumulated(int) -> std::decay_t<decltype(std::declval<Operator&>()(std::declval<Start>(), std::declval<Item>()))>;
// HIP finds some sums of a 16-bit type and another ambiguous.
template <class Operator, class Start, class Item>
Start accumulated(long);

template <class Operator, class Start, class Item>
struct accumulating {
  using type = returning<decltype(accumulated<Operator, Start, Item>(0)), Operator>;
};
template <class Operator, class Item>
struct accumulating<Operator, Item, Item> {
  using type = Operator;
};

template <class Start, class Item, class Operator>
__host__ __device__ typename accumulating<Operator, Start, Item>::type accumulate_with(Operator op) {
  return op;
}

}  // namespace detail
}  // namespace hipport
#endif
#endif  // HIPPORT_ACCUMULATOR_H
