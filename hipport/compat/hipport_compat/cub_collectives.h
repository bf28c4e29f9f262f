// CUB's reductions and scans over a block. Each member here hides hipCUB's of the same signature.
#ifndef HIPPORT_CUB_COLLECTIVES_H
#define HIPPORT_CUB_COLLECTIVES_H
#include "cub_counts.h"

#if defined(__HIPCC__) && __has_include(<hipcub/hipcub.hpp>)
#include <hipcub/hipcub.hpp>

namespace hipport {

template <class T, int DimX, hipcub::BlockReduceAlgorithm How = hipcub::BLOCK_REDUCE_WARP_REDUCTIONS, int DimY = 1,
          int DimZ = 1, int = 0>
class BlockReduce : public hipcub::BlockReduce<T, DimX, How, DimY, DimZ> {
  using Base = hipcub::BlockReduce<T, DimX, How, DimY, DimZ>;

 public:
  using Base::Base;
  using Base::Reduce;
  using Base::Sum;

  __device__ __forceinline__ T Sum(T item, int valid) {
    return Base::Sum(item, detail::usable_count(valid, DimX * DimY * DimZ));
  }

  template <class Operator>
  __device__ __forceinline__ T Reduce(T item, Operator op, int valid) {
    return Base::Reduce(item, op, detail::usable_count(valid, DimX * DimY * DimZ));
  }
};

// The first 32 threads call a prefix callback. hipCUB has the first wavefront call it.
template <class T, int DimX, hipcub::BlockScanAlgorithm How = hipcub::BLOCK_SCAN_RAKING, int DimY = 1, int DimZ = 1,
          int = 0>
class BlockScan : public hipcub::BlockScan<T, DimX, How, DimY, DimZ> {
  using Base = hipcub::BlockScan<T, DimX, How, DimY, DimZ>;

  template <class Callback>
  struct InFirstWarp {
    Callback& callback;

    __device__ __forceinline__ T operator()(T total) {
      constexpr int lanes = 32;
      rocprim::wave_barrier();  // The prefix will go where other lanes of the wavefront read their results.
      if (hipcub::RowMajorTid(DimX, DimY, DimZ) < lanes) return callback(total);
      return total;
    }
  };

 public:
  using Base::Base;

#define HIPPORT_WITH_CALLBACK(Sum, Scan)                                                                            \
  using Base::Sum;                                                                                                  \
  using Base::Scan;                                                                                                 \
  template <class Callback>                                                                                         \
  __device__ __forceinline__ void Sum(T in, T& out, Callback& callback) {                                           \
    InFirstWarp<Callback> first{callback};                                                                          \
    Base::Sum(in, out, first);                                                                                      \
  }                                                                                                                 \
  template <int Items, class Callback>                                                                              \
  __device__ __forceinline__ void Sum(T(&in)[Items], T(&out)[Items], Callback& callback) {                          \
    InFirstWarp<Callback> first{callback};                                                                          \
    Base::Sum(in, out, first);                                                                                      \
  }                                                                                                                 \
  template <class Operator, class Callback>                                                                         \
  __device__ __forceinline__ void Scan(T in, T& out, Operator op, Callback& callback) {                             \
    InFirstWarp<Callback> first{callback};                                                                          \
    Base::Scan(in, out, op, first);                                                                                 \
  }                                                                                                                 \
  template <int Items, class Operator, class Callback>                                                              \
  __device__ __forceinline__ void Scan(T(&in)[Items], T(&out)[Items], Operator op, Callback& callback) {            \
    InFirstWarp<Callback> first{callback};                                                                          \
    Base::Scan(in, out, op, first);                                                                                 \
  }
  HIPPORT_WITH_CALLBACK(InclusiveSum, InclusiveScan)
  HIPPORT_WITH_CALLBACK(ExclusiveSum, ExclusiveScan)
#undef HIPPORT_WITH_CALLBACK
};

}  // namespace hipport
#endif
#endif  // HIPPORT_CUB_COLLECTIVES_H
