// CUB's warp classes and lane utilities with 32-lane warps. hipCUB's default to the width of the wavefront.
#ifndef HIPPORT_CUB_WARP_H
#define HIPPORT_CUB_WARP_H
#include "cub_counts.h"
#include "warp_match.h"

#if defined(__HIPCC__) && __has_include(<hipcub/hipcub.hpp>)
#include <hipcub/hipcub.hpp>

namespace hipport {
namespace detail {

// CUB starts a logical warp of any other width afresh every 32 lanes, and hipCUB every wavefront.
template <int Width>
constexpr int checked_width() {
  static_assert(Width > 0 && Width <= warp_size && (Width & (Width - 1)) == 0,
                "on AMD the width of a logical warp must be a power of two, up to 32");
  return Width;
}

}  // namespace detail

// The unnamed int parameters stand for CUB's architecture argument, which it has long ignored.

template <class T, int Width = warp_size, int = 0>
using WarpReduce = hipcub::WarpReduce<T, detail::checked_width<Width>()>;

template <class T, int Width = warp_size, int = 0>
using WarpScan = hipcub::WarpScan<T, detail::checked_width<Width>()>;

template <class T, int Items, hipcub::WarpLoadAlgorithm How = hipcub::WARP_LOAD_DIRECT, int Width = warp_size, int = 0>
using WarpLoad = detail::counted_load<hipcub::WarpLoad<T, Items, How, Width>, T, Items>;

template <class T, int Items, hipcub::WarpStoreAlgorithm How = hipcub::WARP_STORE_DIRECT, int Width = warp_size,
          int = 0>
using WarpStore = detail::counted_store<hipcub::WarpStore<T, Items, How, Width>, T, Items>;

// CUB 2 and 3 put the algorithm in different places. Both algorithms give one result, and this one is the general one.
template <class T, int Items, int Width = warp_size, int = 0, int = 0>
using WarpExchange = hipcub::WarpExchange<T, Items, Width>;

template <class Key, int Items, int Width = warp_size, class Value = hipcub::NullType, int = 0>
using WarpMergeSort = hipcub::WarpMergeSort<Key, Items, Width, Value>;

// The lanes of the logical warp with the given number.
template <int Width, int = 0>
__host__ __device__ __forceinline__ unsigned WarpMask(unsigned logical_warp) {
  const unsigned lanes = all_lanes >> (warp_size - Width);
  return Width == warp_size || (Width & (Width - 1)) != 0 ? lanes : lanes << logical_warp * Width;
}

// hipCUB's shuffles ignore the first and last lane that they are given.

template <int Width, class T>
__device__ __forceinline__ T ShuffleUp(HIPPORT_MAYBE_UNSET T value, int delta, int first_lane, unsigned) {
  const bool has_source = static_cast<int>(lane_id() % Width) - delta >= first_lane % Width;
  return static_cast<T>(hipport::shfl_up(value, has_source ? delta : 0, Width));
}

template <int Width, class T>
__device__ __forceinline__ T ShuffleDown(HIPPORT_MAYBE_UNSET T value, int delta, int last_lane, unsigned) {
  const bool has_source = static_cast<int>(lane_id() % Width) + delta <= last_lane % Width;
  return static_cast<T>(hipport::shfl_down(value, has_source ? delta : 0, Width));
}

template <int Width, class T>
__device__ __forceinline__ T ShuffleIndex(HIPPORT_MAYBE_UNSET T value, int lane, unsigned) {
  return static_cast<T>(hipport::shfl(value, lane, Width));
}

template <int LabelBits, int Lanes = warp_size>
__device__ __forceinline__ unsigned MatchAny(unsigned label) {
  return match_any_sync(all_lanes >> (warp_size - Lanes), label << (32 - LabelBits));
}

// CUB's votes take the mask last.
__device__ __forceinline__ int warp_any(int predicate, unsigned mask) { return any_sync(mask, predicate); }
__device__ __forceinline__ int warp_all(int predicate, unsigned mask) { return all_sync(mask, predicate); }
__device__ __forceinline__ int warp_ballot(int predicate, unsigned mask) { return ballot_sync(mask, predicate); }

}  // namespace hipport
#endif
#endif  // HIPPORT_CUB_WARP_H
