// What the runtime says of the device on which the other programs will run.
#include <cuda_runtime.h>

#include <cstdio>

int main() {
  cudaDeviceProp device;
  int count = 0, runtime = 0, driver = 0;
  cudaError_t error = cudaGetDeviceCount(&count);
  if (error == cudaSuccess) error = cudaGetDeviceProperties(&device, 0);
#ifdef __HIP__  // The port of CUDA's calls would give the release of CUDA that it stands for.
  if (error == cudaSuccess) error = hipRuntimeGetVersion(&runtime);
  if (error == cudaSuccess) error = hipDriverGetVersion(&driver);
#else
  if (error == cudaSuccess) error = cudaRuntimeGetVersion(&runtime);
  if (error == cudaSuccess) error = cudaDriverGetVersion(&driver);
#endif
  if (error != cudaSuccess) {
    std::fprintf(stderr, "%s\n", cudaGetErrorString(error));
    return 1;
  }
#ifdef __HIP__
  std::printf("%s, %s", device.name, device.gcnArchName);
#else
  std::printf("%s, sm_%d%d", device.name, device.major, device.minor);
#endif
  std::printf(", %d multiprocessors; devices %d, runtime %d, driver %d\n", device.multiProcessorCount, count, runtime,
              driver);
}
