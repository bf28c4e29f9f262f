// Lets a recorder see what passes none of its wrappers: the work of a graph, and a library's copies and results.
#ifndef HIPPORT_CPU_OBSERVER_H
#define HIPPORT_CPU_OBSERVER_H

#include <stddef.h>

#include <functional>
#include <string_view>

#include "device.h"

namespace hipport::cpu {

struct ObservedLaunch {
  const void* function;
  Dim3 grid, block;
  void* const* arguments;
  size_t shared_bytes;
  bool is_cooperative;
};

// Memory as a copy walks it.
struct Box {
  const void* start;
  size_t row_pitch = 0, slice_pitch = 0;

  char* row(size_t y, size_t z) const {
    return static_cast<char*>(const_cast<void*>(start)) + y * row_pitch + z * slice_pitch;
  }
};

struct Extent {
  size_t width, height = 1, depth = 1;
  bool is_empty() const { return !width || !height || !depth; }
};

struct NumberType {
  const char* name;  // NumPy's.
  size_t size;

  bool operator==(const NumberType& other) const { return std::string_view(name) == other.name; }
};

struct Observer {
  void (*launch)(const ObservedLaunch& launch, const std::function<void()>& run);
  void (*copied)(Box to, Box from, Extent extent);
  void (*writes)(const void* start, size_t size, NumberType type);
};

// Null until a recorder sets it. A real GPU's runtime has no such variable.
extern "C" {
extern __attribute__((weak)) const Observer* hipport_cpu_observer;
}

}  // namespace hipport::cpu

#endif
