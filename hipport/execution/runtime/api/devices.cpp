// The one device: its properties, attributes and limits.
#include <cstdio>
#include <map>

#include "api/unrecorded.h"
#include "api/vendor.h"

namespace hipport::cpu {
namespace {

using Properties = CUDA_OR_HIP(cudaDeviceProp, hipDeviceProp_t);
using Attribute = CUDA_OR_HIP(cudaDeviceAttr, hipDeviceAttribute_t);
using Limit = CUDA_OR_HIP(cudaLimit, hipLimit_t);

constexpr int kClockKilohertz = 1'000'000;
constexpr int kVirtualMemoryManagement = 102;  // An attribute that only CUDA's driver has a name for.
constexpr int kRuntimeVersion = CUDA_OR_HIP(CUDART_VERSION, HIP_VERSION);

unsigned device_flags;
std::map<Limit, size_t>& limits() {
  static auto& values = *new std::map<Limit, size_t>{
      {GPU(LimitStackSize), 1024}, {GPU(LimitPrintfFifoSize), 1 << 20}, {GPU(LimitMallocHeapSize), 8 << 20}};
  return values;
}

Error check_device(int device) { return device == 0 ? kSuccess : failure(GPU(ErrorInvalidDevice)); }

int shareable_handle_kinds() { return is_recording() ? 0 : GPU(MemHandleTypePosixFileDescriptor); }

Properties properties() {
  Properties device = {};
  std::snprintf(device.name, sizeof device.name, "hipport CPU engine (%s)", target.name);
  device.major = target.major;
  device.minor = target.minor;
  device.warpSize = target.warp_size;
  device.multiProcessorCount = kMultiprocessors;
  device.maxThreadsPerMultiProcessor = kThreadsPerMultiprocessor;
  device.maxBlocksPerMultiProcessor = kBlocksPerMultiprocessor;
  device.maxThreadsPerBlock = device.maxThreadsDim[0] = device.maxThreadsDim[1] = kMaxBlockThreads;
  device.maxThreadsDim[2] = kIsHip ? kMaxBlockThreads : 64;
  device.maxGridSize[0] = INT32_MAX;
  device.maxGridSize[1] = device.maxGridSize[2] = 65535;
  device.regsPerBlock = device.regsPerMultiprocessor = 65536;
  device.totalGlobalMem = total_memory();
  device.totalConstMem = 65536;
  device.sharedMemPerBlock = default_shared_bytes();
  device.sharedMemPerBlockOptin = device.sharedMemPerMultiprocessor = target.max_shared_bytes;
  device.l2CacheSize = 4 << 20;
  device.memoryBusWidth = 256;
  device.memPitch = INT32_MAX;
  device.textureAlignment = 512;
  device.asyncEngineCount = 2;
  device.canMapHostMemory = device.unifiedAddressing = device.managedMemory = device.concurrentManagedAccess = true;
  device.concurrentKernels = device.cooperativeLaunch = device.streamPrioritiesSupported = true;
  device.canUseHostPointerForRegisteredMem = true;
#if defined(HIPPORT_HIP) || CUDART_VERSION >= 12000
  device.hostRegisterSupported = device.memoryPoolsSupported = true;
  device.ipcEventSupported = !is_recording();
  device.memoryPoolSupportedHandleTypes = shareable_handle_kinds();
#endif
#if CUDART_VERSION < 13000
  device.clockRate = device.memoryClockRate = kClockKilohertz;
  device.deviceOverlap = true;
#endif
#ifdef HIPPORT_HIP
  std::snprintf(device.gcnArchName, sizeof device.gcnArchName, "%s", target.name);
  device.maxSharedMemoryPerMultiProcessor = target.max_shared_bytes;
#endif
  return device;
}

// An attribute that is not listed names a feature which the device lacks.
size_t attribute_value(Attribute attribute) {
  const Properties device = properties();
#define ATTRIBUTE(name) CUDA_OR_HIP(cudaDevAttr##name, hipDeviceAttribute##name)
  switch (int(attribute)) {
    case ATTRIBUTE(ComputeCapabilityMajor): return device.major;
    case ATTRIBUTE(ComputeCapabilityMinor): return device.minor;
    case ATTRIBUTE(WarpSize): return device.warpSize;
    case ATTRIBUTE(MaxThreadsPerMultiProcessor): return device.maxThreadsPerMultiProcessor;
    case ATTRIBUTE(MaxThreadsPerBlock): return device.maxThreadsPerBlock;
    case ATTRIBUTE(MaxBlockDimX): return device.maxThreadsDim[0];
    case ATTRIBUTE(MaxBlockDimY): return device.maxThreadsDim[1];
    case ATTRIBUTE(MaxBlockDimZ): return device.maxThreadsDim[2];
    case ATTRIBUTE(MaxGridDimX): return device.maxGridSize[0];
    case ATTRIBUTE(MaxGridDimY): return device.maxGridSize[1];
    case ATTRIBUTE(MaxGridDimZ): return device.maxGridSize[2];
    case ATTRIBUTE(MaxRegistersPerBlock): return device.regsPerBlock;
    case ATTRIBUTE(MaxRegistersPerMultiprocessor): return device.regsPerMultiprocessor;
    case ATTRIBUTE(TotalConstantMemory): return device.totalConstMem;
    case ATTRIBUTE(MaxSharedMemoryPerBlock): return device.sharedMemPerBlock;
    case ATTRIBUTE(MaxSharedMemoryPerMultiprocessor): return device.sharedMemPerMultiprocessor;
    case ATTRIBUTE(L2CacheSize): return device.l2CacheSize;
    case ATTRIBUTE(MaxPitch): return device.memPitch;
    case ATTRIBUTE(TextureAlignment): return device.textureAlignment;
    case ATTRIBUTE(AsyncEngineCount): return device.asyncEngineCount;
    case CUDA_OR_HIP(cudaDevAttrMultiProcessorCount, hipDeviceAttributeMultiprocessorCount):
      return device.multiProcessorCount;
    case CUDA_OR_HIP(cudaDevAttrMaxBlocksPerMultiprocessor, hipDeviceAttributeMaxBlocksPerMultiProcessor):
      return device.maxBlocksPerMultiProcessor;
    case CUDA_OR_HIP(cudaDevAttrMaxSharedMemoryPerBlockOptin, hipDeviceAttributeSharedMemPerBlockOptin):
      return device.sharedMemPerBlockOptin;
    case CUDA_OR_HIP(cudaDevAttrGlobalMemoryBusWidth, hipDeviceAttributeMemoryBusWidth): return device.memoryBusWidth;
#ifdef HIPPORT_HIP
    case hipDeviceAttributeSharedMemPerMultiprocessor: return device.sharedMemPerMultiprocessor;
    case hipDeviceAttributeWallClockRate:
#endif
    case ATTRIBUTE(ClockRate):
    case ATTRIBUTE(MemoryClockRate): return kClockKilohertz;
    case ATTRIBUTE(MemoryPoolSupportedHandleTypes): return shareable_handle_kinds();
    case CUDA_OR_HIP(kVirtualMemoryManagement, hipDeviceAttributeVirtualMemoryManagementSupported):
#if CUDART_VERSION >= 12000
    case cudaDevAttrIpcEventSupport:
#endif
      return !is_recording();
    case CUDA_OR_HIP(cudaDevAttrGpuOverlap, hipDeviceAttributeDeviceOverlap):
    case ATTRIBUTE(CanMapHostMemory):
    case ATTRIBUTE(UnifiedAddressing):
    case ATTRIBUTE(ManagedMemory):
    case ATTRIBUTE(ConcurrentManagedAccess):
    case ATTRIBUTE(ConcurrentKernels):
    case ATTRIBUTE(CooperativeLaunch):
    case ATTRIBUTE(StreamPrioritiesSupported):
    case ATTRIBUTE(HostRegisterSupported):
    case ATTRIBUTE(MemoryPoolsSupported):
    case ATTRIBUTE(CanUseHostPointerForRegisteredMem): return true;
    default: return 0;
  }
#undef ATTRIBUTE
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

Error GPU(GetDeviceProperties)(Properties* out, int device) {
  if (Error error = check_device(device)) return error;
  return give(out, properties());
}

Error GPU(DeviceGetAttribute)(int* value, Attribute attribute, int device) {
  if (Error error = check_device(device)) return error;
  return give(value, attribute_value(attribute));
}

Error GPU(DeviceGetPCIBusId)(char* text, int size, int device) {
  std::snprintf(text, size, "0000:00:00.0");
  return check_device(device);
}

Error GPU(DeviceGetStreamPriorityRange)(int* least, int* greatest) {
  if (least) *least = 0;
  if (greatest) *greatest = -1;
  return kSuccess;
}

Error GPU(DeviceSetLimit)(Limit limit, size_t value) { return give(&limits()[limit], value); }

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
