// The algorithms that searches have handed out.
#ifndef HIPPORT_BLAS_LT_ALGORITHMS_H
#define HIPPORT_BLAS_LT_ALGORITHMS_H

#include "blas_lt_problem.h"

#if defined(__cplusplus) && __has_include(<hipblaslt/hipblaslt.h>)
#include <set>
#include <utility>

HIPPORT_HOST_BEGIN

// One of cuBLASLt's algorithms serves many kinds of product, and is checked against each. One of hipBLASLt's is a
// single kernel, which it runs unchecked: with another epilogue, type or shape, the result could be wrong.
class LtAlgorithms {
 public:
  static LtAlgorithms& all() {
    static LtAlgorithms* algorithms = new LtAlgorithms;
    return *algorithms;
  }

  // It asks for no workspace, and uses what it is given.
  static hipblasLtMatmulHeuristicResult_t fallback() {
    hipblasLtMatmulHeuristicResult_t result = hipblasLtMatmulHeuristicResult_t();
    std::memcpy(result.algo.data, mark(), sizeof result.algo.data);
    return result;
  }
  static bool isFallback(const hipblasLtMatmulAlgo_t* algorithm) {
    return algorithm && std::memcmp(algorithm->data, mark(), sizeof algorithm->data) == 0;
  }

  void remember(const hipblasLtMatmulAlgo_t& algorithm, const LtProblem& problem) {
    std::lock_guard<std::mutex> lock(mutex_);
    if (found_.size() >= mostKept) found_.clear();
    found_.insert(keyOf(algorithm, problem));
  }
  bool suits(const hipblasLtMatmulAlgo_t& algorithm, const LtProblem& problem) {
    std::lock_guard<std::mutex> lock(mutex_);
    return found_.count(keyOf(algorithm, problem)) != 0;
  }

 private:
  using Key = std::pair<int32_t, uint64_t>;

  // A server may meet new shapes for ever. For an algorithm that was forgotten, the library chooses anew.
  enum { mostKept = 1 << 16 };

  static const char* mark() { return "hipport fallback"; }

  // The kernel's index, and a hash of all that decides which kernels can serve.
  static Key keyOf(const hipblasLtMatmulAlgo_t& algorithm, const LtProblem& problem) {
    uint64_t kind = 0;
    auto add = [&](int64_t value) {
      kind = (kind ^ uint64_t(value)) * 0x9e3779b97f4a7c15 + 1;
      kind ^= kind >> 32;
    };
    for (const LtLayout* layout : {&problem.a, &problem.b, &problem.c, &problem.d}) {
      LtView view = layout->view();
      add(view.type), add(layout->order()), add(layout->leading());
      add(view.size.row), add(view.size.column), add(view.size.batch), add(view.step.batch);
    }
    add(problem.stride(HIPBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD));
    add(problem.stride(HIPBLASLT_MATMUL_DESC_EPILOGUE_AUX_BATCH_STRIDE));
    for (int number : {int(HIPBLASLT_MATMUL_DESC_TRANSA), int(HIPBLASLT_MATMUL_DESC_TRANSB), int(ltComputeType),
                       int(HIPBLASLT_MATMUL_DESC_EPILOGUE), int(HIPBLASLT_MATMUL_DESC_POINTER_MODE), int(ltAuxType),
                       int(HIPBLASLT_MATMUL_DESC_BIAS_DATA_TYPE), int(ltScaleModeOfA), int(ltScaleModeOfB)}) {
      add(problem.number(number, -1));
    }
    for (int pointer : {HIPBLASLT_MATMUL_DESC_A_SCALE_POINTER, HIPBLASLT_MATMUL_DESC_B_SCALE_POINTER,
                        HIPBLASLT_MATMUL_DESC_C_SCALE_POINTER, HIPBLASLT_MATMUL_DESC_D_SCALE_POINTER,
                        HIPBLASLT_MATMUL_DESC_AMAX_D_POINTER}) {
      add(problem.pointer(pointer) != nullptr);
    }
    return {ltNumber(algorithm.data, sizeof algorithm.data), kind};
  }

  std::mutex mutex_;
  std::set<Key> found_;
};

HIPPORT_HOST_END
#endif

#endif  // HIPPORT_BLAS_LT_ALGORITHMS_H
