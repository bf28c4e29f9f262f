// cuBLASLt's handles, each with the hipBLASLt handle that serves it, if one does.
#ifndef HIPPORT_BLAS_LT_HANDLES_H
#define HIPPORT_BLAS_LT_HANDLES_H

#include "blas_lt_records.h"

#if defined(__cplusplus) && __has_include(<hipblaslt/hipblaslt.h>)
#include <utility>

HIPPORT_HOST_BEGIN

struct LtLibrary {
  hipblasLtHandle_t handle;
  const char* absence;  // Why there is none.
};

class LtHandles {
 public:
  static LtHandles& all() {
    static LtHandles* handles = new LtHandles;
    return *handles;
  }

  hipblasStatus_t create(hipblasLtHandle_t& handle) {
    int device = 0;
    if (hipGetDevice(&device) != hipSuccess) return HIPBLAS_STATUS_NOT_INITIALIZED;
    LtLibrary library = open(device);
    handle = library.handle ? library.handle : new char;
    std::lock_guard<std::mutex> lock(mutex_);
    created_[handle] = library;
    return HIPBLAS_STATUS_SUCCESS;
  }

  hipblasStatus_t destroy(hipblasLtHandle_t handle) {
    std::lock_guard<std::mutex> lock(mutex_);
    auto found = created_.find(handle);
    bool is_own = found != created_.end() && !found->second.handle;
    created_.erase(handle);
    if (!is_own) return hipblasLtDestroy(handle);
    delete static_cast<char*>(handle);
    return HIPBLAS_STATUS_SUCCESS;
  }

  // A cuBLAS handle can serve as a cuBLASLt handle. On AMD the two are unrelated structures behind the same void*, so
  // any handle that was not created here is lent one that was.
  bool find(hipblasLtHandle_t handle, LtLibrary& library) {
    std::lock_guard<std::mutex> lock(mutex_);
    auto found = created_.find(handle);
    if (found != created_.end()) return library = found->second, true;
    int device = 0;
    if (!handle || hipGetDevice(&device) != hipSuccess) return false;
    LtLibrary& lent = lent_[std::make_pair(handle, device)];
    if (!lent.handle && !lent.absence) lent = open(device);
    library = lent;
    return true;
  }

 private:
  static LtLibrary open(int device) {
    const char* forced = std::getenv("HIPPORT_LT_FALLBACK");
    if (forced && *forced && std::strcmp(forced, "0") != 0) return {nullptr, "HIPPORT_LT_FALLBACK is set"};
    if (predatesKernels(device)) return {nullptr, "hipBLASLt has no kernels for this GPU"};
    hipblasLtHandle_t handle = nullptr;
    if (hipblasLtCreate(&handle) != HIPBLAS_STATUS_SUCCESS) return {nullptr, "hipBLASLt did not start"};
    return {handle, nullptr};
  }

  // Its kernels need matrix instructions. On a GPU without them, asking it only prints errors.
  static bool predatesKernels(int device) {
    hipDeviceProp_t properties;
    if (hipGetDeviceProperties(&properties, device) != hipSuccess) return false;
    auto is = [&](const char* start) { return std::strncmp(properties.gcnArchName, start, std::strlen(start)) == 0; };
    return is("gfx8") || is("gfx10") || (is("gfx90") && !is("gfx908") && !is("gfx90a"));
  }

  std::mutex mutex_;
  std::map<hipblasLtHandle_t, LtLibrary> created_;
  std::map<std::pair<hipblasLtHandle_t, int>, LtLibrary> lent_;
};

inline hipblasStatus_t blasLtCreate(hipblasLtHandle_t* handle) {
  return handle ? LtHandles::all().create(*handle) : HIPBLAS_STATUS_INVALID_VALUE;
}

inline hipblasStatus_t blasLtDestroy(hipblasLtHandle_t handle) { return LtHandles::all().destroy(handle); }

HIPPORT_HOST_END
#endif

#endif  // HIPPORT_BLAS_LT_HANDLES_H
