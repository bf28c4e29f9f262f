// A launch, as the stand-in runtime hands it to the scheduler.
#ifndef HIPPORT_CPU_LAUNCH_H
#define HIPPORT_CPU_LAUNCH_H

#include <memory>
#include <vector>

#include "device.h"

namespace hipport::cpu {

constexpr uint32_t kMaxBlockThreads = 1024;
constexpr uint32_t kUsualResidentBlocks = 256;

inline uint64_t volume(Dim3 size) { return uint64_t{size.x} * size.y * size.z; }

inline Dim3 unflatten(uint64_t index, Dim3 size) {
  return {uint32_t(index % size.x), uint32_t(index / size.x % size.y), uint32_t(index / size.x / size.y)};
}

constexpr size_t round_up(size_t size, size_t unit) { return (size + unit - 1) / unit * unit; }

struct Launch {
  // The start of `constants` is kept for what a GPU's driver would tell the kernel.
  static constexpr size_t kDriverBytes = 512;
  static constexpr size_t kWorkspaceBytes = 256;

  // Copies the arguments, as a graph may run the launch after they are gone.
  Launch(const Kernel& kernel, Dim3 grid, Dim3 block, uint32_t dynamic_shared_bytes, void** arguments);

  const Kernel& kernel;
  Dim3 grid, block;
  uint32_t dynamic_shared_bytes;
  void* grid_workspace = nullptr;
  uint32_t resident_blocks = kUsualResidentBlocks;  // How many can wait for one another.

  std::unique_ptr<char, void (*)(void*)> constants;
  size_t constant_bytes;
  std::vector<void*> values;  // Into `constants`.
};

// How many blocks of a size this machine can keep waiting. Each holds an OS thread, and a stack for each lane.
uint32_t affordable_blocks(uint32_t threads);

// Runs every block to its end. Launches from several host threads take turns.
void run_grid(const Launch& launch);

// Writes what kernels have printed. A GPU holds that back until the host synchronises, and so does the engine.
void flush_device_output();

}  // namespace hipport::cpu

#endif
