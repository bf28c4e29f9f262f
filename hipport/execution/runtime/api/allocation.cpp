// Allocating memory, and asking about it.
#include <algorithm>

#include "api/vendor.h"
#include "core/report.h"

namespace hipport::cpu {
namespace {

constexpr size_t kPitchAlignment = 512;

Error release(void* pointer, std::initializer_list<Memory> kinds, Error otherwise = kInvalidValue) {
  if (!pointer) return kSuccess;
  std::optional<Region> region = find_region(pointer);
  if (!region || region->start != pointer || !std::count(kinds.begin(), kinds.end(), region->kind)) {
    return failure(otherwise);
  }
  remove_region(pointer);
  return synchronize();
}

Error release_device_memory(void* pointer) {
  return release(pointer, {Memory::device, Memory::managed, Memory::imported});
}

Error check_known(const void* pointer) { return find_region(pointer) ? kSuccess : failure(kInvalidValue); }

Error allocate_on_host(void** pointer, size_t size, Memory kind, bool is_fine_grained = true) {
  if (Error error = allocate_into(pointer, size, kind)) return error;
  set_fine_grained(*pointer, is_fine_grained);
  return kSuccess;
}

// HIP 6.4's choice. A portable allocation that is not also mapped is coarse-grained, oddly.
bool asks_for_fine_grain([[maybe_unused]] unsigned flags) {
#ifdef HIPPORT_HIP
  constexpr unsigned kFineGrained = hipHostMallocCoherent | hipHostMallocMapped | hipHostMallocNumaUser;
  return !(flags & hipHostMallocNonCoherent) && (flags == 0 || flags & kFineGrained);
#else
  return true;
#endif
}

}  // namespace

Error allocate_into(void** pointer, size_t size, Memory kind) {
  if (size > free_memory() && size <= free_card_memory()) {
    unsupported(format_text("an allocation of %zu MiB, which fits the %s and not the %zu MiB that the engine has left",
                            size >> 20, card().title, free_memory() >> 20)
                    .c_str());
  }
  void* start = size && pointer ? allocate(size, kind) : nullptr;
  if (Error error = give(pointer, start)) return error;
  return start || !size ? kSuccess : failure(GPU(ErrorMemoryAllocation));
}

extern "C" {

Error GPU(Malloc)(void** pointer, size_t size) { return allocate_into(pointer, size, Memory::device); }
Error GPU(MallocManaged)(void** pointer, size_t size, unsigned) {
  return allocate_on_host(pointer, size, Memory::managed);
}
Error GPU(MallocHost)(void** pointer, size_t size) { return allocate_on_host(pointer, size, Memory::pinned); }
Error GPU(HostAlloc)(void** pointer, size_t size, unsigned flags) {
  return allocate_on_host(pointer, size, Memory::pinned, asks_for_fine_grain(flags));
}
Error GPU(MallocAsync)(void** pointer, size_t size, Stream) { return allocate_into(pointer, size, Memory::device); }
Error GPU(Free)(void* pointer) { return release_device_memory(pointer); }
Error GPU(FreeHost)(void* pointer) { return release(pointer, {Memory::pinned}); }

Error GPU(FreeAsync)(void* pointer, Stream stream) {
  // A graph may use the memory again each time it runs.
  return is_capturing(stream) ? kSuccess : release_device_memory(pointer);
}

#ifdef HIPPORT_HIP
Error hipHostMalloc(void** pointer, size_t size, unsigned flags) {
  return allocate_on_host(pointer, size, Memory::pinned, asks_for_fine_grain(flags));
}
Error hipHostFree(void* pointer) { return release(pointer, {Memory::pinned}); }
#endif

Error GPU(MallocPitch)(void** pointer, size_t* pitch, size_t width, size_t height) {
  if (Error error = give(pitch, round_up(width, kPitchAlignment))) return error;
  return allocate_into(pointer, *pitch * height, Memory::device);
}

Error GPU(Malloc3D)(GPU(PitchedPtr)* pitched, GPU(Extent) extent) {
  GPU(PitchedPtr) shape = {nullptr, round_up(extent.width, kPitchAlignment), extent.width, extent.height};
  if (Error error = give(pitched, shape)) return error;
  return allocate_into(&pitched->ptr, shape.pitch * extent.height * extent.depth, Memory::device);
}

Error GPU(HostRegister)(void* pointer, size_t size, unsigned) {
  if (!pointer || !size) return failure(kInvalidValue);
  bool is_new = add_region({static_cast<char*>(pointer), size, Memory::registered, nullptr});
  if (is_new) set_fine_grained(pointer, true);
  return is_new ? kSuccess : failure(GPU(ErrorHostMemoryAlreadyRegistered));
}

Error GPU(HostUnregister)(void* pointer) {
  return release(pointer, {Memory::registered}, GPU(ErrorHostMemoryNotRegistered));
}

Error GPU(HostGetDevicePointer)(void** device_pointer, void* host_pointer, unsigned) {
  if (Error error = check_known(host_pointer)) return error;
  return give(device_pointer, host_pointer);
}

Error GPU(MemGetInfo)(size_t* free, size_t* total) {
  if (free) *free = free_card_memory();
  if (total) *total = card().memory_bytes;
  return kSuccess;
}

Error GPU(PointerGetAttributes)(CUDA_OR_HIP(cudaPointerAttributes, hipPointerAttribute_t)* out, const void* pointer) {
  std::remove_pointer_t<decltype(out)> attributes = {};
  std::optional<Region> region = find_region(pointer);
  bool is_on_device = region && region->kind != Memory::managed && region->kind != Memory::pinned &&
                      region->kind != Memory::registered;
  attributes.type = !region                           ? GPU(MemoryTypeUnregistered)
                    : is_on_device                    ? GPU(MemoryTypeDevice)
                    : region->kind == Memory::managed ? GPU(MemoryTypeManaged)
                                                      : GPU(MemoryTypeHost);
  attributes.device = region ? 0 : GPU(InvalidDeviceId);
  attributes.devicePointer = region ? const_cast<void*>(pointer) : nullptr;
  attributes.hostPointer = is_on_device ? nullptr : const_cast<void*>(pointer);
#ifdef HIPPORT_HIP
  attributes.isManaged = attributes.type == hipMemoryTypeManaged;
#endif
  return give(out, attributes);
}

// Hints about where managed memory should live change nothing here.
#if CUDART_VERSION >= 13000
Error cudaMemAdvise(const void* pointer, size_t, cudaMemoryAdvise, cudaMemLocation) { return check_known(pointer); }
Error cudaMemPrefetchAsync(const void* pointer, size_t, cudaMemLocation, unsigned, Stream) {
  return check_known(pointer);
}
#else
Error GPU(MemAdvise)(const void* pointer, [[maybe_unused]] size_t size, [[maybe_unused]] GPU(MemoryAdvise) advice,
                     int) {
#ifdef HIPPORT_HIP
  // The grain is kept for whole allocations, so one stays fine-grained as long as a part of it may be.
  if (std::optional<Region> region = find_region(pointer); region && region->kind == Memory::managed) {
    if (advice == hipMemAdviseUnsetCoarseGrain) set_fine_grained(region->start, true);
    if (advice == hipMemAdviseSetCoarseGrain && size >= region->size) set_fine_grained(pointer, false);
  }
#endif
  return check_known(pointer);
}
Error GPU(MemPrefetchAsync)(const void* pointer, size_t, int, Stream) { return check_known(pointer); }
#endif

Error GPU(StreamAttachMemAsync)(Stream, void* pointer, size_t, unsigned) { return check_known(pointer); }

}  // extern "C"
}  // namespace hipport::cpu
