// The device properties that PyTorch keeps, with the warp size of the ported kernels.
#ifndef HIPPORT_TORCH_PROPERTIES_H
#define HIPPORT_TORCH_PROPERTIES_H
#include "lanes.h"

#ifdef __cplusplus
#include <map>
#include <mutex>

namespace hipport {

// PyTorch's own kernels read the original, so this gives a copy. Like the original, it lasts as long as the program.
template <class Properties>
Properties* withPortedWarp(const Properties* original) {
  static std::mutex lock;
  static auto& copies = *new std::map<const Properties*, Properties>;
  const std::lock_guard<std::mutex> held(lock);
  auto copy = copies.find(original);
  if (copy == copies.end()) {
    copy = copies.emplace(original, *original).first;
    copy->second.warpSize = warp_size;
    // Before ROCm 7.2 the first is the sum over all units.
    copy->second.sharedMemPerMultiprocessor = original->maxSharedMemoryPerMultiProcessor;
  }
  return &copy->second;
}

}  // namespace hipport
#endif
#endif  // HIPPORT_TORCH_PROPERTIES_H
