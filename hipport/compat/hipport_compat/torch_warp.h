// PyTorch's shuffles and reductions, over 32-lane warps. On ROCm its own span the wavefront.
#ifndef HIPPORT_TORCH_WARP_H
#define HIPPORT_TORCH_WARP_H
#include "warp.h"

#ifdef __HIPCC__
#include <limits>

namespace hipport {

// PyTorch gives the mask last, and keeps the value's type.

template <class T>
__device__ __forceinline__ T torchWarpShfl(HIPPORT_MAYBE_UNSET T value, int lane, int width = warp_size,
                                           unsigned = all_lanes) {
  return static_cast<T>(hipport::shfl(value, lane, width));
}

template <class T>
__device__ __forceinline__ T torchWarpShflUp(HIPPORT_MAYBE_UNSET T value, unsigned delta, int width = warp_size,
                                             unsigned = all_lanes) {
  return static_cast<T>(hipport::shfl_up(value, delta, width));
}

template <class T>
__device__ __forceinline__ T torchWarpShflDown(HIPPORT_MAYBE_UNSET T value, unsigned delta, int width = warp_size,
                                               unsigned = all_lanes) {
  return static_cast<T>(hipport::shfl_down(value, delta, width));
}

template <class T>
__device__ __forceinline__ T torchWarpShflXor(HIPPORT_MAYBE_UNSET T value, int lane_mask, int width = warp_size,
                                              unsigned = all_lanes) {
  return static_cast<T>(hipport::shfl_xor(value, lane_mask, width));
}

__device__ __forceinline__ unsigned torchWarpBallot(HIPPORT_MAYBE_UNSET int predicate, unsigned mask = all_lanes) {
  return ballot_sync(mask, predicate);
}

__device__ __forceinline__ int torchLaneId() { return static_cast<int>(lane_id()); }

// Which threads a block's reduction takes in: those of one row, or of one layer.
struct TorchBlock1D {
  __device__ __forceinline__ static int Tid() { return threadIdx.x; }
  __device__ __forceinline__ static int Warps() { return blockDim.x / warp_size; }
};
struct TorchBlock2D {
  __device__ __forceinline__ static int Tid() { return threadIdx.y * blockDim.x + threadIdx.x; }
  __device__ __forceinline__ static int Warps() { return blockDim.y * blockDim.x / warp_size; }
};

namespace detail {

struct ShuffledAsItIs {
  template <class T>
  __device__ __forceinline__ T warp_shfl_down(T value, int delta) const {
    return hipport::torchWarpShflDown(value, delta);
  }
};
struct TorchSum : ShuffledAsItIs {
  template <class T>
  __device__ __forceinline__ T combine(T own, T other) const {
    own += other;
    return own;
  }
};
// A NaN on either side wins.
struct TorchMax : ShuffledAsItIs {
  template <class T>
  __device__ __forceinline__ T combine(T own, T other) const {
    return other != other || own < other ? other : own;
  }
};

}  // namespace detail

// The first lane gets the result. PyTorch's own operations shuffle across the wavefront, which does no harm, as
// nothing from beyond the warp reaches that lane.
template <class T, class Operation>
__device__ __forceinline__ T torchWarpReduce(T value, const Operation& operation) {
#pragma unroll
  for (int delta = warp_size / 2; delta != 0; delta /= 2) {
    value = operation.combine(value, operation.warp_shfl_down(value, delta));
  }
  return value;
}

// The first thread gets the result. `partials` is shared memory with room for one value of each warp.
template <class T, class Operation, class Block = TorchBlock1D>
__device__ __forceinline__ T torchBlockReduce(T value, const Operation& operation, const T& identity, T* partials) {
  const int thread = Block::Tid();
  const T partial = hipport::torchWarpReduce(value, operation);
  __syncthreads();  // An earlier reduction may still be reading.
  if (thread % warp_size == 0) partials[thread / warp_size] = partial;
  __syncthreads();
  if (thread >= warp_size) return identity;
  return hipport::torchWarpReduce(thread < Block::Warps() ? partials[thread] : identity, operation);
}

template <class T>
__device__ __forceinline__ T torchWarpReduceSum(T value) {
  return hipport::torchWarpReduce(value, detail::TorchSum());
}

template <class T>
__device__ __forceinline__ T torchWarpReduceMax(T value) {
  return hipport::torchWarpReduce(value, detail::TorchMax());
}

template <class T, class Block = TorchBlock1D>
__device__ __forceinline__ T torchBlockReduceSum(T value, T* partials) {
  return hipport::torchBlockReduce<T, detail::TorchSum, Block>(value, {}, T(0), partials);
}

template <class T, class Block = TorchBlock1D>
__device__ __forceinline__ T torchBlockReduceMax(T value, T* partials) {
  const T lowest = std::numeric_limits<T>::lowest();
  return hipport::torchBlockReduce<T, detail::TorchMax, Block>(value, {}, lowest, partials);
}

}  // namespace hipport
#endif
#endif  // HIPPORT_TORCH_WARP_H
