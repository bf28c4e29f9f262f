// CUB takes any int for the number of valid items, as in `n - offset`. hipCUB reads a negative one as huge, and with
// one above the size of the block it adds up lanes that hold no item.
#ifndef HIPPORT_CUB_COUNTS_H
#define HIPPORT_CUB_COUNTS_H
#include "base.h"

#ifdef __HIPCC__
namespace hipport {
namespace detail {

__device__ __forceinline__ int usable_count(int valid, int most = __INT_MAX__) {
  return valid < 0 ? 0 : valid > most ? most : valid;
}

template <class Base, class T, int Items>
struct counted_load : Base {
  using Base::Base;

  template <class Iterator>
  __device__ __forceinline__ void Load(Iterator tile, T (&items)[Items]) {
    Base::Load(tile, items);
  }

  template <class Iterator, class... Default>
  __device__ __forceinline__ void Load(Iterator tile, T (&items)[Items], int valid, Default... otherwise) {
    Base::Load(tile, items, usable_count(valid), otherwise...);
  }
};

template <class Base, class T, int Items>
struct counted_store : Base {
  using Base::Base;

  template <class Iterator>
  __device__ __forceinline__ void Store(Iterator tile, T (&items)[Items]) {
    Base::Store(tile, items);
  }

  template <class Iterator>
  __device__ __forceinline__ void Store(Iterator tile, T (&items)[Items], int valid) {
    Base::Store(tile, items, usable_count(valid));
  }
};

}  // namespace detail
}  // namespace hipport
#endif
#endif  // HIPPORT_CUB_COUNTS_H
