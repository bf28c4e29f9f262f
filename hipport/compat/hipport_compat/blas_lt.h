// cuBLASLt's products and transforms: hipBLASLt's where it has them, and else the fallback's.
#ifndef HIPPORT_BLAS_LT_H
#define HIPPORT_BLAS_LT_H

#include "blas_lt_algorithms.h"
#include "blas_lt_fallback.h"
#include "blas_lt_handles.h"
#include "blas_lt_operands.h"

#if defined(__cplusplus) && __has_include(<hipblaslt/hipblaslt.h>)

HIPPORT_HOST_BEGIN

inline size_t blasLtGetVersion() { return HIPPORT_BLAS_LEVEL; }

// hipBLASLt has no one status for a missing kernel: that is an internal error, and missing tables are an invalid value.
// So the fallback gets every call that has not run, and judges the arguments itself.
inline bool ltWasRefused(hipblasStatus_t status) {
  if (status == HIPBLAS_STATUS_SUCCESS || status == HIPBLAS_STATUS_EXECUTION_FAILED) return false;
  // The library's search for its kernels leaves this behind, and the program would take it for its own.
  if (hipPeekAtLastError() == hipErrorFileNotFound) (void)hipGetLastError();
  return true;
}

inline void ltAnnounce(const LtLibrary& library) {
  ltSayOnce(ltFallsBack, library.absence ? library.absence : "hipBLASLt has no kernel for a call",
            "; such calls go through hipBLAS and a separate epilogue, which is slower");
}

inline hipblasStatus_t blasLtMatmulAlgoGetHeuristic(hipblasLtHandle_t handle, hipblasLtMatmulDesc_t product,
                                                    hipblasLtMatrixLayout_t a, hipblasLtMatrixLayout_t b,
                                                    hipblasLtMatrixLayout_t c, hipblasLtMatrixLayout_t d,
                                                    hipblasLtMatmulPreference_t preference, int wanted,
                                                    hipblasLtMatmulHeuristicResult_t results[], int* found) {
  LtLibrary library;
  if (!LtHandles::all().find(handle, library)) return HIPBLAS_STATUS_NOT_INITIALIZED;
  if (!preference || wanted < 1 || !results || !found) return HIPBLAS_STATUS_INVALID_VALUE;
  *found = 0;
  LtProblem problem(product, a, b, c, d);
  if (library.handle && ltCanRestate(problem)) {
    LtColumnMajor plain(problem);
    hipblasStatus_t status = plain.status;
    if (status == HIPBLAS_STATUS_SUCCESS) {
      status = hipblasLtMatmulAlgoGetHeuristic(library.handle, plain.product, plain.layouts[0], plain.layouts[1],
                                               plain.layouts[2], plain.layouts[3], ltNative(preference), wanted,
                                               results, found);
    }
    if (!ltWasRefused(status) && *found > 0) {
      for (int n = 0; n < *found; ++n) LtAlgorithms::all().remember(results[n].algo, problem);
      return status;
    }
  }
  hipblasStatus_t status = problem.check();
  *found = status == HIPBLAS_STATUS_SUCCESS;
  if (*found) results[0] = LtAlgorithms::fallback();
  return status;
}

inline hipblasStatus_t ltMatmulByLibrary(hipblasLtHandle_t handle, const LtProblem& problem, LtOperands given,
                                         const hipblasLtMatmulAlgo_t* algorithm, void* workspace,
                                         size_t workspace_bytes, hipStream_t stream) {
  LtColumnMajor plain(problem);
  LtScalars scalars(problem, given, stream);
  for (hipblasStatus_t status : {plain.status, scalars.status}) {
    if (status != HIPBLAS_STATUS_SUCCESS) return status;
  }
  if (problem.d.isRowMajor()) std::swap(given.a, given.b);
  // With a beta of zero cuBLASLt needs no C, but hipBLASLt refuses a null one.
  return hipblasLtMatmul(handle, plain.product, scalars.alpha, given.a, plain.layouts[0], given.b, plain.layouts[1],
                         scalars.beta, given.c ? given.c : given.d, plain.layouts[2], given.d, plain.layouts[3],
                         algorithm, workspace, workspace_bytes, stream);
}

inline namespace HIPPORT_LT_RUNNER {

inline hipblasStatus_t blasLtMatmul(hipblasLtHandle_t handle, hipblasLtMatmulDesc_t product, const void* alpha,
                                    const void* a, hipblasLtMatrixLayout_t layout_a, const void* b,
                                    hipblasLtMatrixLayout_t layout_b, const void* beta, const void* c,
                                    hipblasLtMatrixLayout_t layout_c, void* d, hipblasLtMatrixLayout_t layout_d,
                                    const hipblasLtMatmulAlgo_t* algorithm, void* workspace, size_t workspace_bytes,
                                    hipStream_t stream) {
  LtLibrary library;
  if (!LtHandles::all().find(handle, library)) return HIPBLAS_STATUS_NOT_INITIALIZED;
  LtProblem problem(product, layout_a, layout_b, c ? layout_c : layout_d, layout_d);
  LtOperands given = {alpha, a, b, beta, c, d};
  if (library.handle && !LtAlgorithms::isFallback(algorithm) && ltCanRestate(problem)) {
    if (algorithm && !LtAlgorithms::all().suits(*algorithm, problem)) algorithm = nullptr;
    hipblasStatus_t status =
        ltMatmulByLibrary(library.handle, problem, given, algorithm, workspace, workspace_bytes, stream);
    if (!ltWasRefused(status)) return status;
  }
  hipblasStatus_t status = problem.check();
  if (status == HIPBLAS_STATUS_NOT_SUPPORTED) {
    ltSayOnce(ltCannotServe, "neither hipBLASLt nor hipBLAS has a cuBLASLt product of these types and layouts");
  }
  if (status != HIPBLAS_STATUS_SUCCESS) return status;
  ltAnnounce(library);
  LtQueue queue(stream, workspace, workspace_bytes);
  return LtFallback(problem, given, queue).run();
}

inline hipblasStatus_t blasLtMatrixTransform(hipblasLtHandle_t handle, hipblasLtMatrixTransformDesc_t transform,
                                             const void* alpha, const void* a, hipblasLtMatrixLayout_t layout_a,
                                             const void* beta, const void* b, hipblasLtMatrixLayout_t layout_b, void* c,
                                             hipblasLtMatrixLayout_t layout_c, hipStream_t stream) {
  LtLibrary library;
  if (!LtHandles::all().find(handle, library)) return HIPBLAS_STATUS_NOT_INITIALIZED;
  transform = ltNative(transform);
  if (library.handle) {
    hipblasStatus_t status = hipblasLtMatrixTransform(library.handle, transform, alpha, a, ltNative(layout_a), beta, b,
                                                      ltNative(layout_b), c, ltNative(layout_c), stream);
    if (!ltWasRefused(status)) return status;
  }
  ltAnnounce(library);
  return ltTransform(LtRecords::all().of(transform), {alpha, a, b, beta, nullptr, c}, LtLayout(layout_a),
                     LtLayout(layout_b), LtLayout(layout_c), stream);
}

}  // namespace HIPPORT_LT_RUNNER

HIPPORT_HOST_END
#endif

#endif  // HIPPORT_BLAS_LT_H
