// Device memory, and the record of which addresses a kernel may touch.
#ifndef HIPPORT_CPU_HEAP_H
#define HIPPORT_CPU_HEAP_H

#include <atomic>
#include <optional>
#include <string>

#include "device.h"

namespace hipport::cpu {

// The last two are device memory outside the engine's heap: what the program maps by itself, and another process's.
enum class Memory { device, managed, pinned, registered, variable, mapped, imported };

struct Region {
  char* start;
  size_t size;
  Memory kind;
  const char* name;              // Of a variable.
  bool is_fine_grained = false;  // The host's memory, which an AMD GPU reaches past its caches.

  bool holds(const void* address, size_t bytes) const {
    size_t offset = reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(start);
    return offset < size && bytes <= size - offset;
  }
};

// Null when the device is full.
void* allocate(size_t size, Memory kind);
// Lets kernels use memory that the engine did not allocate. False if it overlaps a region.
bool add_region(const Region& region);
// Frees or forgets the region that starts there.
void remove_region(const void* start);
// Frees all that the program allocated or registered.
void remove_all_allocations();
std::optional<Region> find_region(const void* address);
// For the region that starts there, if one does.
void set_fine_grained(const void* start, bool is_fine_grained);
bool is_fine_grained(const void* address);
// Whether any region may be. Kernels read this in place, so that other programs make no calls.
extern "C" std::atomic<bool> hipport_cpu_has_fine_grained;

size_t total_memory();
size_t free_memory();

// Zeroed address space that takes up memory only where it is touched.
char* reserve_memory(size_t size, uintptr_t preferred_address = 0);

inline bool is_shared(const void* address) {
  return reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(hipport_cpu_shared) < kMaxSharedBytes;
}

// For reports: "byte 4096 of a 4096-byte allocation".
std::string describe_address(const void* address);

}  // namespace hipport::cpu

#endif
