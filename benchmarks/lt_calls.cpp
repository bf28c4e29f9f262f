// The host's time for one cuBLASLt product that hipBLASLt serves, with a library that does nothing: what is left is the
// helper's own. docs/cublaslt.md has the command.
#include <chrono>
#include <cstdio>

#include <hipport_compat/blas_lt.h>

using Status = hipblasStatus_t;
using Product = hipblasLtMatmulDesc_t;
using Layout = hipblasLtMatrixLayout_t;

static long library_calls, runtime_calls;

static Status counted() { return ++library_calls, HIPBLAS_STATUS_SUCCESS; }

template <class Opaque>
static Status made(Opaque** result) {
  return *result = new Opaque(), counted();
}

extern "C" {
Status hipblasLtCreate(hipblasLtHandle_t* handle) { return *handle = &library_calls, counted(); }
Status hipblasLtMatmulDescCreate(Product* product, hipblasComputeType_t, hipDataType) { return made(product); }
Status hipblasLtMatrixLayoutCreate(Layout* layout, hipDataType, uint64_t, uint64_t, int64_t) { return made(layout); }
Status hipblasLtMatmulDescDestroy(Product product) { return delete product, counted(); }
Status hipblasLtMatrixLayoutDestroy(Layout layout) { return delete layout, counted(); }
Status hipblasLtMatmulDescSetAttribute(Product, hipblasLtMatmulDescAttributes_t, const void*, size_t) {
  return counted();
}
Status hipblasLtMatmulAlgoGetHeuristic(hipblasLtHandle_t, Product, Layout, Layout, Layout, Layout,
                                       hipblasLtMatmulPreference_t, int, hipblasLtMatmulHeuristicResult_t*,
                                       int* found) {
  return *found = 1, counted();
}
Status hipblasLtMatmul(hipblasLtHandle_t, Product, const void*, const void*, Layout, const void*, Layout, const void*,
                       const void*, Layout, void*, Layout, const hipblasLtMatmulAlgo_t*, void*, size_t, hipStream_t) {
  return counted();
}
// Any other call stays unresolved, and would crash.
hipError_t hipGetDevice(int* device) { return ++runtime_calls, *device = 0, hipSuccess; }
hipError_t hipGetDeviceProperties(hipDeviceProp_t* properties, int) {
  return ++runtime_calls, std::strcpy(properties->gcnArchName, "gfx942"), hipSuccess;
}
}

struct Call {
  explicit Call(hipblasLtHandle_t handle) : handle(handle) {
    hipblasLtEpilogue_t epilogue = HIPBLASLT_EPILOGUE_BIAS;
    hipblasLtMatmulPreferenceOpaque_t preference = {};
    void* bias = &one;
    int found;
    hipport::blasLtMatmulDescCreate(&product, HIPBLAS_COMPUTE_32F, HIP_R_32F);
    hipport::blasLtMatmulDescSetAttribute(product, HIPBLASLT_MATMUL_DESC_EPILOGUE, &epilogue, sizeof epilogue);
    hipport::blasLtMatmulDescSetAttribute(product, HIPBLASLT_MATMUL_DESC_BIAS_POINTER, &bias, sizeof bias);
    for (Layout& layout : layouts) hipport::blasLtMatrixLayoutCreate(&layout, HIP_R_16BF, 64, 64, 64);
    hipport::blasLtMatmulAlgoGetHeuristic(handle, product, layouts[0], layouts[1], layouts[2], layouts[3], &preference,
                                          1, &best, &found);
  }
  ~Call() {
    hipport::blasLtMatmulDescDestroy(product);
    for (Layout layout : layouts) hipport::blasLtMatrixLayoutDestroy(layout);
  }
  void run() {
    hipport::blasLtMatmul(handle, product, &one, &one, layouts[0], &one, layouts[1], &one, &one, layouts[2], &one,
                          layouts[3], &best.algo, nullptr, 0, nullptr);
  }

  hipblasLtHandle_t handle;
  Product product;
  Layout layouts[4];
  hipblasLtMatmulHeuristicResult_t best;
  float one = 1;
};

template <class Work>
static void measure(const char* name, Work work) {
  const int rounds = 50, repeats = 2000;
  double least = 1e9;
  library_calls = runtime_calls = 0;
  for (int round = 0; round < rounds; ++round) {
    auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < repeats; ++i) work();
    least = std::min(least, std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count());
  }
  std::printf("%s: %.0f ns, %ld calls of hipBLASLt, %ld of HIP\n", name, least / repeats,
              library_calls / (rounds * repeats), runtime_calls / (rounds * repeats));
}

int main() {
  hipblasLtHandle_t handle;
  hipport::blasLtCreate(&handle);
  Call kept(handle);
  measure("the product alone", [&] { kept.run(); });
  measure("with its descriptors and search", [&] { Call(handle).run(); });
}
