// Whether the port's atomics take effect on managed and pinned memory. No recording stands behind this program: the
// host works out each result itself, and the exit status is 1 if the device's differs.
#include <cuda_runtime.h>

#include <cstdio>
#include <cstdlib>

constexpr int blocks = 4, threads = 64, count = blocks * threads;
constexpr unsigned wrap = 100;

struct Cells {
  int sum = 0, low = 0, high = 0;
  unsigned kept = ~0u, set = 0, flipped = 0, up = 0, down = 0, for_system = 0;
  unsigned long long wide = 0;
  float narrow_total = 0;
  double total = 0;
};

__global__ void update(Cells* cells) {
  const int id = blockIdx.x * blockDim.x + threadIdx.x;
  atomicAdd(&cells->sum, id);
  atomicMin(&cells->low, -id);
  atomicMax(&cells->high, id);
  atomicAnd(&cells->kept, ~(1u << id % 8));
  atomicOr(&cells->set, 1u << id % 20);
  atomicXor(&cells->flipped, 1u << id % 7);
  atomicInc(&cells->up, wrap);
  atomicDec(&cells->down, wrap);
  atomicOr_system(&cells->for_system, 1u << id % 20);
  atomicMax(&cells->wide, static_cast<unsigned long long>(id) << 33);
  atomicAdd(&cells->narrow_total, 0.5f);  // Exact in any order.
  atomicAdd(&cells->total, 0.25);
}

void require(cudaError_t error, const char* memory) {
  if (error == cudaSuccess) return;
  std::fprintf(stderr, "%s memory: %s\n", memory, cudaGetErrorString(error));
  std::exit(1);
}

// One line names all that are wrong, since the report shows few lines.
bool works(Cells* cells, const char* memory) {
  *cells = Cells();
  update<<<blocks, threads>>>(cells);
  require(cudaGetLastError(), memory);
  require(cudaDeviceSynchronize(), memory);
  unsigned flipped = 0;
  for (int id = 0; id < count; ++id) flipped ^= 1u << id % 7;
  const struct {
    const char* name;
    bool is_right;
  } results[] = {
      {"Add", cells->sum == count * (count - 1) / 2},
      {"Min", cells->low == 1 - count},
      {"Max", cells->high == count - 1},
      {"And", cells->kept == ~0xffu},
      {"Or", cells->set == 0xfffff},
      {"Xor", cells->flipped == flipped},
      {"Inc", cells->up == count % (wrap + 1)},
      {"Dec", cells->down == wrap + 1 - count % (wrap + 1)},
      {"Or_system", cells->for_system == 0xfffff},
      {"Max(64 bits)", cells->wide == (count - 1ull) << 33},
      {"Add(float)", cells->narrow_total == count * 0.5f},
      {"Add(double)", cells->total == count * 0.25},
  };
  bool are_right = true;
  for (const auto& result : results) {
    if (result.is_right) continue;
    if (are_right) std::fprintf(stderr, "wrong on %s memory:", memory);
    std::fprintf(stderr, " atomic%s", result.name);
    are_right = false;
  }
  if (!are_right) std::fputc('\n', stderr);
  return are_right;
}

int main() {
  Cells *managed, *pinned;
  require(cudaMallocManaged(&managed, sizeof(Cells)), "managed");
  require(cudaMallocHost(&pinned, sizeof(Cells)), "pinned");
  const bool on_managed = works(managed, "managed"), on_pinned = works(pinned, "pinned");
  return !(on_managed && on_pinned);
}
