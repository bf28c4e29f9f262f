// CUDA's __launch_bounds__, for sources that keep CUDA's spelling.
//
// HIP takes the second argument for waves on each execution unit, and has no third. Only the block size is kept. It is
// picked by a template, since a macro would split `Tile<16, 8>::threads` at its comma.
#ifndef HIPPORT_LAUNCH_BOUNDS_H
#define HIPPORT_LAUNCH_BOUNDS_H

#include "base.h"

#ifdef __HIPCC__
namespace hipport {

template <class... Hints>
__host__ __device__ constexpr unsigned block_size_bound(unsigned threads, Hints...) {
  return threads;
}

}  // namespace hipport

#undef __launch_bounds__
#define __launch_bounds__(...) __attribute__((amdgpu_flat_work_group_size(1, hipport::block_size_bound(__VA_ARGS__))))
#endif

#endif  // HIPPORT_LAUNCH_BOUNDS_H
