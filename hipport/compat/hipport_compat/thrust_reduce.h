// Thrust's reductions of items whose type is not that of the initial value. rocThrust would sum ints in an int although
// the initial value is a long, or cut transformed floats down to an initial int. Thrust finds these overloads through
// the execution policy.
#ifndef HIPPORT_THRUST_REDUCE_H
#define HIPPORT_THRUST_REDUCE_H
#include "accumulator.h"
#include "numeric.h"

#if defined(__HIPCC__) && __has_include(<thrust/system/hip/execution_policy.h>)
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/reduce.h>

#if THRUST_DEVICE_SYSTEM == THRUST_DEVICE_SYSTEM_HIP
namespace hipport {
namespace detail {

template <class Start, class Item>
using if_other_number = std::enable_if_t<
    std::is_arithmetic<Start>::value && std::is_arithmetic<Item>::value && !std::is_same<Start, Item>::value, Start>;

template <class Function, class... Iterators>
using mapped =
    std::decay_t<decltype(std::declval<Function&>()(thrust::raw_reference_cast(*std::declval<Iterators&>())...))>;

template <class Result, class Function>
struct on_pairs {
  mutable Function apply;

  template <class Pair>
  __host__ __device__ Result operator()(const Pair& pair) const {
    return apply(thrust::raw_reference_cast(thrust::get<0>(pair)), thrust::raw_reference_cast(thrust::get<1>(pair)));
  }
};

template <class Policy, class In, class Count, class Start, class Operator>
__host__ __device__ Start reduce_as_cuda(Policy& policy, In first, Count count, Start start, Operator op) {
  return thrust::hip_rocprim::reduce_n(policy, first, count, start, accumulate_with<Start, item_of<In>>(op));
}

}  // namespace detail
}  // namespace hipport

THRUST_NAMESPACE_BEGIN
namespace hip_rocprim {

template <class Derived, class In, class Start, class Operator,
          class = hipport::detail::if_other_number<Start, hipport::detail::item_of<In>>>
__host__ __device__ Start reduce(execution_policy<Derived>& policy, In first, In last, Start start,
                                 Operator op) HIPPORT_PREFERRED {
  return hipport::detail::reduce_as_cuda(policy, first, last - first, start, op);
}

template <class Derived, class In, class Map, class Start, class Operator,
          class Item = hipport::detail::mapped<Map, In>, class = hipport::detail::if_other_number<Start, Item>>
__host__ __device__ Start transform_reduce(execution_policy<Derived>& policy, In first, In last, Map map, Start start,
                                           Operator op) HIPPORT_PREFERRED {
  const thrust::transform_iterator<Map, In, Item, Item> items(first, map);
  return hipport::detail::reduce_as_cuda(policy, items, last - first, start, op);
}

template <class Derived, class In, class Other, class Start, class Operator, class Product,
          class Item = hipport::detail::mapped<Product, In, Other>,
          class = hipport::detail::if_other_number<Start, Item>>
__host__ __device__ Start inner_product(execution_policy<Derived>& policy, In first, In last, Other other, Start start,
                                        Operator op, Product product) HIPPORT_PREFERRED {
  using Map = hipport::detail::on_pairs<Item, Product>;
  auto pairs = thrust::make_zip_iterator(thrust::make_tuple(first, other));
  const thrust::transform_iterator<Map, decltype(pairs), Item, Item> items(pairs, Map{product});
  return hipport::detail::reduce_as_cuda(policy, items, last - first, start, op);
}

// Thrust keeps each key's total in the type of the values, and rocThrust in the type that the operator gives.
template <class Derived, class Keys, class In, class KeysOut, class Out, class Equal, class Operator,
          class Item = hipport::detail::item_of<In>,
          class = hipport::detail::if_other_number<hipport::detail::mapped<Operator, In, In>, Item>>
__host__ __device__ thrust::pair<KeysOut, Out> reduce_by_key(execution_policy<Derived>& policy, Keys first, Keys last,
                                                             In in, KeysOut keys_out, Out out, Equal equal,
                                                             Operator op) HIPPORT_PREFERRED {
  const hipport::detail::returning<Item, Operator> in_items(op);
  return hip_rocprim::reduce_by_key(policy, first, last, in, keys_out, out, equal, in_items);
}

template <class Derived, class Keys, class In, class KeysOut, class Out, class Equal,
          class Total = hipport::detail::if_other_number<hipport::detail::item_of<Out>, hipport::detail::item_of<In>>>
__host__ __device__ thrust::pair<KeysOut, Out> reduce_by_key(execution_policy<Derived>& policy, Keys first, Keys last,
                                                             In in, KeysOut keys_out, Out out,
                                                             Equal equal) HIPPORT_PREFERRED {
  return hip_rocprim::reduce_by_key(policy, first, last, in, keys_out, out, equal, thrust::plus<Total>());
}

template <class Derived, class Keys, class In, class KeysOut, class Out,
          class = hipport::detail::if_other_number<hipport::detail::item_of<Out>, hipport::detail::item_of<In>>>
__host__ __device__ thrust::pair<KeysOut, Out> reduce_by_key(execution_policy<Derived>& policy, Keys first, Keys last,
                                                             In in, KeysOut keys_out, Out out) HIPPORT_PREFERRED {
  const thrust::equal_to<hipport::detail::item_of<Keys>> equal{};
  return hip_rocprim::reduce_by_key(policy, first, last, in, keys_out, out, equal);
}

}  // namespace hip_rocprim
THRUST_NAMESPACE_END

#endif
#endif
#endif  // HIPPORT_THRUST_REDUCE_H
