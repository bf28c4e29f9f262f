// The CUB block classes and functions that move items.
#ifndef HIPPORT_CUB_BLOCK_H
#define HIPPORT_CUB_BLOCK_H
#include "cub_counts.h"
#include "lanes.h"

#if defined(__HIPCC__) && __has_include(<hipcub/hipcub.hpp>)
#include <hipcub/hipcub.hpp>

namespace hipport {
namespace detail {

// hipCUB transposes by warps only in blocks of whole wavefronts. A transpose by the block gives the same arrangement.
// The choice ignores the target, so that the host and every device agree on the type.
template <class Algorithm>
constexpr Algorithm usable_algorithm(Algorithm wanted, int threads, Algorithm by_warps, Algorithm by_block) {
  constexpr int widest_wavefront = 64;
  return wanted == by_warps && threads % widest_wavefront != 0 ? by_block : wanted;
}
constexpr auto usable_algorithm(hipcub::BlockLoadAlgorithm wanted, int threads) {
  return usable_algorithm(wanted, threads, hipcub::BLOCK_LOAD_WARP_TRANSPOSE, hipcub::BLOCK_LOAD_TRANSPOSE);
}
constexpr auto usable_algorithm(hipcub::BlockStoreAlgorithm wanted, int threads) {
  return usable_algorithm(wanted, threads, hipcub::BLOCK_STORE_WARP_TRANSPOSE, hipcub::BLOCK_STORE_TRANSPOSE);
}

// Where an item of a warp-striped arrangement stands in the block's tile.
template <int Items, int Width = warp_size>
__device__ __forceinline__ int warp_striped_index(int thread, int item) {
  return (thread / Width * Items + item) * Width + thread % Width;
}

}  // namespace detail

template <class T, int DimX, int Items, hipcub::BlockLoadAlgorithm How = hipcub::BLOCK_LOAD_DIRECT, int DimY = 1,
          int DimZ = 1, int = 0>
using BlockLoad = detail::counted_load<
    hipcub::BlockLoad<T, DimX, Items, detail::usable_algorithm(How, DimX * DimY * DimZ), DimY, DimZ>, T, Items>;

template <class T, int DimX, int Items, hipcub::BlockStoreAlgorithm How = hipcub::BLOCK_STORE_DIRECT, int DimY = 1,
          int DimZ = 1, int = 0>
using BlockStore = detail::counted_store<
    hipcub::BlockStore<T, DimX, Items, detail::usable_algorithm(How, DimX * DimY * DimZ), DimY, DimZ>, T, Items>;

template <class T, int DimX, int Items, bool TimeSliced = false, int DimY = 1, int DimZ = 1, int = 0>
class BlockExchange : public hipcub::BlockExchange<T, DimX, Items, TimeSliced, DimY, DimZ> {
  using Base = hipcub::BlockExchange<T, DimX, Items, TimeSliced, DimY, DimZ>;
  static constexpr int width = DimX * DimY * DimZ < warp_size ? DimX * DimY * DimZ : warp_size;

 public:
  __device__ __forceinline__ BlockExchange() {}
  __device__ __forceinline__ BlockExchange(typename Base::TempStorage& storage) : Base(storage) {}

  template <class Output>
  __device__ __forceinline__ void WarpStripedToBlocked(const T (&input)[Items], Output (&output)[Items]) {
    const int thread = hipcub::RowMajorTid(DimX, DimY, DimZ);
    scatter(input, output, [=](int item) { return detail::warp_striped_index<Items, width>(thread, item); });
  }

  template <class Output>
  __device__ __forceinline__ void BlockedToWarpStriped(const T (&input)[Items], Output (&output)[Items]) {
    const int thread = hipcub::RowMajorTid(DimX, DimY, DimZ);
    scatter(input, output, [=](int item) {
      const int in_warp = thread % width * Items + item;
      const int receiver = thread / width * width + in_warp % width;
      return receiver * Items + in_warp / width;
    });
  }

  __device__ __forceinline__ void WarpStripedToBlocked(T (&items)[Items]) { WarpStripedToBlocked(items, items); }
  __device__ __forceinline__ void BlockedToWarpStriped(T (&items)[Items]) { BlockedToWarpStriped(items, items); }

 private:
  template <class Output, class RankOf>
  __device__ __forceinline__ void scatter(const T (&input)[Items], Output (&output)[Items], RankOf rank_of) {
    T items[Items];
    int ranks[Items];
#pragma unroll
    for (int i = 0; i < Items; ++i) {
      items[i] = input[i];
      ranks[i] = rank_of(i);
    }
    this->ScatterToBlocked(items, output, ranks);
  }
};

template <class T, int Items, class Iterator>
__device__ __forceinline__ void LoadDirectWarpStriped(int thread, Iterator tile, T (&items)[Items],
                                                      int valid = __INT_MAX__) {
#pragma unroll
  for (int i = 0; i < Items; ++i) {
    const int index = detail::warp_striped_index<Items>(thread, i);
    if (index < valid) items[i] = tile[index];
  }
}

template <class T, class Default, int Items, class Iterator>
__device__ __forceinline__ void LoadDirectWarpStriped(int thread, Iterator tile, T (&items)[Items], int valid,
                                                      Default otherwise) {
#pragma unroll
  for (T& item : items) item = otherwise;
  hipport::LoadDirectWarpStriped(thread, tile, items, valid);
}

template <class T, int Items, class Iterator>
__device__ __forceinline__ void StoreDirectWarpStriped(int thread, Iterator tile, T (&items)[Items],
                                                       int valid = __INT_MAX__) {
#pragma unroll
  for (int i = 0; i < Items; ++i) {
    const int index = detail::warp_striped_index<Items>(thread, i);
    if (index < valid) tile[index] = items[i];
  }
}

#define HIPPORT_COUNTED(Name, Parameter, ...)                                                                         \
  template <Parameter, class T, int Items, class Iterator>                                                            \
  __device__ __forceinline__ void Name(int thread, Iterator tile, T(&items)[Items]) {                                 \
    hipcub::Name<__VA_ARGS__>(thread, tile, items);                                                                   \
  }                                                                                                                   \
  template <Parameter, class T, int Items, class Iterator, class... Default>                                          \
  __device__ __forceinline__ void Name(int thread, Iterator tile, T(&items)[Items], int valid, Default... otherwise) { \
    hipcub::Name<__VA_ARGS__>(thread, tile, items, detail::usable_count(valid), otherwise...);                        \
  }
HIPPORT_COUNTED(LoadDirectBlocked, class = void, )
HIPPORT_COUNTED(StoreDirectBlocked, class = void, )
HIPPORT_COUNTED(LoadDirectStriped, int Threads, Threads)
HIPPORT_COUNTED(StoreDirectStriped, int Threads, Threads)
#undef HIPPORT_COUNTED

}  // namespace hipport
#endif
#endif  // HIPPORT_CUB_BLOCK_H
