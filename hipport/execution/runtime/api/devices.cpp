// The one device: choosing it, its flags and its limits.
#include <cstdio>
#include <map>

#include "api/properties.h"

namespace hipport::cpu {
namespace {

using Limit = CUDA_OR_HIP(cudaLimit, hipLimit_t);

constexpr int kRuntimeVersion = CUDA_OR_HIP(CUDART_VERSION, HIP_VERSION);

unsigned device_flags;
std::map<Limit, size_t>& limits() {
  static auto& values = *new std::map<Limit, size_t>{
      {GPU(LimitStackSize), 1024},
      {GPU(LimitMallocHeapSize), 8 << 20},
#ifndef HIPPORT_HIP
      {cudaLimitPrintfFifoSize, 1 << 20},
#endif
  };
  return values;
}

}  // namespace

extern "C" {

Error GPU(GetDeviceCount)(int* count) { return give(count, 1); }
Error GPU(GetDevice)(int* device) { return give(device, 0); }
Error GPU(SetDevice)(int device) { return check_device(device); }
Error GPU(ChooseDevice)(int* device, const Properties*) { return give(device, 0); }
Error GPU(DeviceCanAccessPeer)(int* can, int, int) { return give(can, false); }
Error GPU(DeviceEnablePeerAccess)(int, unsigned) { return failure(GPU(ErrorInvalidDevice)); }
Error GPU(DeviceSynchronize)() { return wait_for_device(); }
Error GPU(RuntimeGetVersion)(int* version) { return give(version, kRuntimeVersion); }
Error GPU(DriverGetVersion)(int* version) { return give(version, kRuntimeVersion); }
Error GPU(SetDeviceFlags)(unsigned flags) { return give(&device_flags, flags); }
Error GPU(GetDeviceFlags)(unsigned* flags) { return give(flags, device_flags); }
Error GPU(DeviceSetCacheConfig)(CUDA_OR_HIP(cudaFuncCache, hipFuncCache_t)) { return kSuccess; }
Error GPU(DeviceSetSharedMemConfig)(GPU(SharedMemConfig)) { return kSuccess; }
Error GPU(ProfilerStart)() { return kSuccess; }
Error GPU(ProfilerStop)() { return kSuccess; }

Error GPU(DeviceReset)() {
  remove_all_allocations();
  return synchronize();
}

Error GPU(DeviceGetPCIBusId)(char* text, int size, int device) {
  std::snprintf(text, size, "0000:00:00.0");
  return check_device(device);
}

Error GPU(DeviceGetStreamPriorityRange)(int* least, int* greatest) {
  if (least) *least = kIsHip ? 1 : 0;
  if (greatest) *greatest = -1;
  return kSuccess;
}

Error GPU(DeviceSetLimit)(Limit limit, size_t value) {
  return kIsHip && !limits().count(limit) ? failure(GPU(ErrorUnsupportedLimit)) : give(&limits()[limit], value);
}

Error GPU(DeviceGetLimit)(size_t* value, Limit limit) {
  return limits().count(limit) ? give(value, limits()[limit]) : failure(GPU(ErrorUnsupportedLimit));
}

#ifdef HIPPORT_HIP
Error hipInit(unsigned) { return kSuccess; }
// rocPRIM asks this before each of its algorithms.
int hipGetStreamDeviceId(Stream) { return 0; }

// Marks for a profiler.
void roctxMarkA(const char*) {}
int roctxRangePushA(const char*) { return 0; }
int roctxRangePop() { return 0; }
uint64_t roctxRangeStartA(const char*) { return 0; }
void roctxRangeStop(uint64_t) {}
#endif

}  // extern "C"
}  // namespace hipport::cpu
