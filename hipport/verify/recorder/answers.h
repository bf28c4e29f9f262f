// What the program asks about its device. Part of recorder.cpp.
//
// The reference can be given the answers that the port got. What it then prints differently is a property of the
// device, and not a result.
#ifndef HIPPORT_RECORDER_ANSWERS_H
#define HIPPORT_RECORDER_ANSWERS_H

#include "session.h"

#ifdef HIPPORT_HIP
#define ATTRIBUTE(cuda, hip) hipDeviceAttribute##hip
#else
#define ATTRIBUTE(cuda, hip) cudaDevAttr##cuda
#endif

// A field of the device's properties, with the two vendors' attributes for it.
#define DEVICE_FIELDS(X)                                                                            \
  X(major, ComputeCapabilityMajor, ComputeCapabilityMajor)                                          \
  X(minor, ComputeCapabilityMinor, ComputeCapabilityMinor)                                          \
  X(warpSize, WarpSize, WarpSize)                                                                   \
  X(multiProcessorCount, MultiProcessorCount, MultiprocessorCount)                                  \
  X(maxThreadsPerMultiProcessor, MaxThreadsPerMultiProcessor, MaxThreadsPerMultiProcessor)          \
  X(maxBlocksPerMultiProcessor, MaxBlocksPerMultiprocessor, MaxBlocksPerMultiProcessor)             \
  X(maxThreadsDim[2], MaxBlockDimZ, MaxBlockDimZ)                                                   \
  X(maxGridSize[1], MaxGridDimY, MaxGridDimY)                                                       \
  X(maxGridSize[2], MaxGridDimZ, MaxGridDimZ)                                                       \
  X(regsPerBlock, MaxRegistersPerBlock, MaxRegistersPerBlock)                                       \
  X(regsPerMultiprocessor, MaxRegistersPerMultiprocessor, MaxRegistersPerMultiprocessor)            \
  X(totalConstMem, TotalConstantMemory, TotalConstantMemory)                                        \
  X(sharedMemPerBlock, MaxSharedMemoryPerBlock, MaxSharedMemoryPerBlock)                            \
  X(sharedMemPerBlockOptin, MaxSharedMemoryPerBlockOptin, SharedMemPerBlockOptin)                   \
  X(sharedMemPerMultiprocessor, MaxSharedMemoryPerMultiprocessor, MaxSharedMemoryPerMultiprocessor) \
  X(l2CacheSize, L2CacheSize, L2CacheSize)                                                          \
  X(memoryBusWidth, GlobalMemoryBusWidth, MemoryBusWidth)                                           \
  X(memPitch, MaxPitch, MaxPitch)                                                                   \
  X(textureAlignment, TextureAlignment, TextureAlignment)                                           \
  X(texturePitchAlignment, TexturePitchAlignment, TexturePitchAlignment)                            \
  X(surfaceAlignment, SurfaceAlignment, SurfaceAlignment)                                           \
  X(persistingL2CacheMaxSize, MaxPersistingL2CacheSize, PersistingL2CacheMaxSize)                   \
  X(canUseHostPointerForRegisteredMem, CanUseHostPointerForRegisteredMem,                           \
    CanUseHostPointerForRegisteredMem)                                                              \
  X(asyncEngineCount, AsyncEngineCount, AsyncEngineCount)                                           \
  X(ECCEnabled, EccEnabled, EccEnabled)                                                             \
  X(pciBusID, PciBusId, PciBusId)                                                                   \
  X(pciDeviceID, PciDeviceId, PciDeviceId)

namespace hipport::recorder {

template <typename Number>
Error answered(Error error, const char* property, Number* value) {
  if (error == kSuccess && value) *value = std::stoll(Locked()->answer(property, std::to_string(*value)));
  return error;
}

template <typename Properties>
Error answered(Error error, Properties* device) {
  if (error != kSuccess) return error;
  std::snprintf(device->name, sizeof device->name, "%s", Locked()->answer("name", device->name).c_str());
#define FIELD(field, cuda, hip) static_cast<void>(answered(error, #field, &device->field));
  DEVICE_FIELDS(FIELD)
#undef FIELD
  return answered(error, "totalGlobalMem", &device->totalGlobalMem);
}

WRAP(DeviceGetAttribute, int* value, decltype(ATTRIBUTE(WarpSize, WarpSize)) attribute, int device) {
  const Error error = REAL(DeviceGetAttribute)(value, attribute, device);
  switch (attribute) {
#define FIELD(field, cuda, hip) case ATTRIBUTE(cuda, hip): return answered(error, #field, value);
    DEVICE_FIELDS(FIELD)
    FIELD(clockRate, ClockRate, ClockRate)
    FIELD(memoryClockRate, MemoryClockRate, MemoryClockRate)
#undef FIELD
    default: return error;
  }
}

inline Error answered_occupancy(Error error, int* blocks, int threads, size_t shared_bytes) {
  const std::string property = "blocksOf" + std::to_string(threads) + "With" + std::to_string(shared_bytes);
  return answered(error, property.c_str(), blocks);
}

WRAP(OccupancyMaxActiveBlocksPerMultiprocessor, int* blocks, const void* kernel, int threads, size_t shared) {
  const Error error = REAL(OccupancyMaxActiveBlocksPerMultiprocessor)(blocks, kernel, threads, shared);
  return answered_occupancy(error, blocks, threads, shared);
}

WRAP(OccupancyMaxActiveBlocksPerMultiprocessorWithFlags, int* blocks, const void* kernel, int threads, size_t shared,
     unsigned flags) {
  const Error error = REAL(OccupancyMaxActiveBlocksPerMultiprocessorWithFlags)(blocks, kernel, threads, shared, flags);
  return answered_occupancy(error, blocks, threads, shared);
}

WRAP(MemGetInfo, size_t* free, size_t* total) {
  return answered(answered(REAL(MemGetInfo)(free, total), "freeGlobalMem", free), "totalGlobalMem", total);
}

WRAP(DeviceGetStreamPriorityRange, int* least, int* greatest) {
  const Error error = answered(REAL(DeviceGetStreamPriorityRange)(least, greatest), "leastPriority", least);
  return answered(error, "greatestPriority", greatest);
}

WRAP(RuntimeGetVersion, int* version) { return answered(REAL(RuntimeGetVersion)(version), "runtimeVersion", version); }
WRAP(DriverGetVersion, int* version) { return answered(REAL(DriverGetVersion)(version), "driverVersion", version); }

}  // namespace hipport::recorder

#endif
