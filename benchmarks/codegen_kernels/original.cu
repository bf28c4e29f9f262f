// The kernels that benchmarks/codegen.py ports. native.hip has their twins, under the same names.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuda_bf16.h>

namespace cg = cooperative_groups;

extern "C" {

__global__ void shuffle_down_reduction(float* data) {
  float sum = data[threadIdx.x];
  for (int offset = 16; offset > 0; offset /= 2) sum += __shfl_down_sync(0xffffffff, sum, offset);
  data[threadIdx.x] = sum;
}

__global__ void shuffle_xor_reduction(float* data) {
  float sum = data[threadIdx.x];
  for (int offset = 16; offset > 0; offset /= 2) sum += __shfl_xor_sync(0xffffffff, sum, offset);
  data[threadIdx.x] = sum;
}

__global__ void tile_reduction(float* data) {
  auto tile = cg::tiled_partition<32>(cg::this_thread_block());
  data[threadIdx.x] = cg::reduce(tile, data[threadIdx.x], cg::plus<float>());
}

__global__ void ballot(unsigned* data) { data[threadIdx.x] = __ballot_sync(0xffffffff, data[threadIdx.x] > 7); }

__global__ void dp4a(int* sums, const int* a, const int* b) {
  sums[threadIdx.x] = __dp4a(a[threadIdx.x], b[threadIdx.x], sums[threadIdx.x]);
}

__global__ void streaming_float(float* out, const float* in) { __stcs(out + threadIdx.x, __ldcs(in + threadIdx.x)); }

__global__ void streaming_int4(int4* out, const int4* in) { __stcs(out + threadIdx.x, __ldcs(in + threadIdx.x)); }

__global__ void float_to_bf16(__nv_bfloat16* out, const float* in) {
  out[threadIdx.x] = __float2bfloat16_rn(in[threadIdx.x]);
}

__global__ void floats_to_bf16_pair(__nv_bfloat162* out, const float2* in) {
  out[threadIdx.x] = __floats2bfloat162_rn(in[threadIdx.x].x, in[threadIdx.x].y);
}

__global__ void bf16_to_float(float* out, const __nv_bfloat16* in) {
  out[threadIdx.x] = __bfloat162float(in[threadIdx.x]);
}

__global__ void low_bits(unsigned* data) { data[threadIdx.x] = (1u << data[threadIdx.x]) - 1; }

__global__ void float_to_byte(unsigned char* out, const float* in) { out[threadIdx.x] = in[threadIdx.x]; }

__global__ void float_to_nearest_int(int* out, const float* in) { out[threadIdx.x] = __float2int_rn(in[threadIdx.x]); }
}
