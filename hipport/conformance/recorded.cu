// What has tripped the recorder, or could on a real GPU. It is built with a default stream for each thread.
#include <cuda_runtime.h>

#include <cstdio>
#include <cstdlib>

#define CHECK(call) check(call, #call)

static void check(cudaError_t error, const char* call) {
  if (error == cudaSuccess) return;
  std::fprintf(stderr, "%s: %s\n", call, cudaGetErrorString(error));
  std::exit(1);
}

constexpr int kCount = 64;

struct Cell {
  int value;
  __host__ __device__ Cell() {}
};

// clang registers this with HIP and does not export it.
static __device__ Cell scratch[kCount];
__constant__ int step;
__device__ int total;

__global__ void number(int* values) { values[threadIdx.x] = step * threadIdx.x; }

// The scratch is left as it was, so that nothing is written where the recorder cannot look.
__global__ void reverse(int* values) {
  scratch[threadIdx.x].value = values[threadIdx.x];
  __syncthreads();
  values[threadIdx.x] = scratch[kCount - 1 - threadIdx.x].value;
  __syncthreads();
  scratch[threadIdx.x].value = 0;
}

__global__ void increment(int* values) { values[threadIdx.x] += 1; }
__global__ void add_up(const int* values) { atomicAdd(&total, values[threadIdx.x]); }

int main() {
  const int three = 3;
  int *values, result[kCount], sum;
  CHECK(cudaMalloc(&values, sizeof result));
  CHECK(cudaMemcpyToSymbol(step, &three, sizeof three));
  number<<<1, kCount>>>(values);
  reverse<<<1, kCount>>>(values);
  CHECK(cudaGetLastError());

  cudaGraph_t graph;
  cudaGraphExec_t executable;
  CHECK(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal));
  increment<<<1, kCount>>>(values);
  CHECK(cudaStreamEndCapture(cudaStreamPerThread, &graph));
  CHECK(cudaGraphInstantiateWithFlags(&executable, graph, 0));
  for (int round = 0; round < 2; round++) CHECK(cudaGraphLaunch(executable, cudaStreamPerThread));

  add_up<<<1, kCount>>>(values);
  CHECK(cudaGetLastError());
  CHECK(cudaMemcpy(result, values, sizeof result, cudaMemcpyDeviceToHost));
  CHECK(cudaMemcpyFromSymbol(&sum, total, sizeof sum));
  CHECK(cudaFree(values));
  std::printf("%d %d %d\n", result[0], result[kCount - 1], sum);
}
