// The kernels of original.cu as one would write them for AMD, with HIP's functions and AMD's builtins.
#include <hip/hip_runtime.h>

#include <hip/hip_bf16.h>

typedef int Vector4 __attribute__((ext_vector_type(4)));

extern "C" {

__global__ void shuffle_down_reduction(float* data) {
  float sum = data[threadIdx.x];
  for (int offset = 16; offset > 0; offset /= 2) sum += __shfl_down(sum, offset, 32);
  data[threadIdx.x] = sum;
}

__global__ void shuffle_xor_reduction(float* data) {
  float sum = data[threadIdx.x];
  for (int offset = 16; offset > 0; offset /= 2) sum += __shfl_xor(sum, offset, 32);
  data[threadIdx.x] = sum;
}

__global__ void tile_reduction(float* data) {
  float sum = data[threadIdx.x];
  for (int offset = 16; offset > 0; offset /= 2) sum += __shfl_xor(sum, offset, 32);
  data[threadIdx.x] = sum;
}

// The votes of the caller's own 32 lanes.
__global__ void ballot(unsigned* data) {
#ifdef __GFX9__
  data[threadIdx.x] = __ballot(data[threadIdx.x] > 7) >> (__lane_id() & 32);
#else
  data[threadIdx.x] = __ballot(data[threadIdx.x] > 7);
#endif
}

__global__ void dp4a(int* sums, const int* a, const int* b) {
#ifdef __GFX9__
  sums[threadIdx.x] = __builtin_amdgcn_sdot4(a[threadIdx.x], b[threadIdx.x], sums[threadIdx.x], false);
#else
  sums[threadIdx.x] = __builtin_amdgcn_sudot4(true, a[threadIdx.x], true, b[threadIdx.x], sums[threadIdx.x], false);
#endif
}

__global__ void streaming_float(float* out, const float* in) {
  __builtin_nontemporal_store(__builtin_nontemporal_load(in + threadIdx.x), out + threadIdx.x);
}

__global__ void streaming_int4(Vector4* out, const Vector4* in) {
  __builtin_nontemporal_store(__builtin_nontemporal_load(in + threadIdx.x), out + threadIdx.x);
}

__global__ void float_to_bf16(__hip_bfloat16* out, const float* in) {
  out[threadIdx.x] = __float2bfloat16(in[threadIdx.x]);
}

__global__ void floats_to_bf16_pair(__hip_bfloat162* out, const float2* in) {
  out[threadIdx.x] = __float22bfloat162_rn(in[threadIdx.x]);
}

__global__ void bf16_to_float(float* out, const __hip_bfloat16* in) {
  out[threadIdx.x] = __bfloat162float(in[threadIdx.x]);
}

// All 32 bits are a case of their own on AMD.
__global__ void low_bits(unsigned* data) {
  const unsigned count = data[threadIdx.x];
  data[threadIdx.x] = count >= 32 ? ~0u : (1u << count) - 1;
}

__global__ void float_to_byte(unsigned char* out, const float* in) { out[threadIdx.x] = in[threadIdx.x]; }

__global__ void float_to_nearest_int(int* out, const float* in) { out[threadIdx.x] = __float2int_rn(in[threadIdx.x]); }
}
