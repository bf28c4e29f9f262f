// A cuBLASLt product restated in the terms that hipBLASLt computes correctly.
#ifndef HIPPORT_BLAS_LT_OPERANDS_H
#define HIPPORT_BLAS_LT_OPERANDS_H

#include "blas_lt_problem.h"
#include "blas_lt_queue.h"

#if defined(__cplusplus) && __has_include(<hipblaslt/hipblaslt.h>)
#include <cmath>
#include <utility>

HIPPORT_HOST_BEGIN

// Whether there are such terms. If so, hipBLASLt may still have no kernel.
inline bool ltCanRestate(const LtProblem& problem) {
  int epilogue = problem.epilogue(), mode = problem.pointerMode();
  if (ltUsesMask(epilogue) || mode == HIPPORT_LT_DEVICE_VECTORS || problem.c.isRowMajor() != problem.d.isRowMajor() ||
      problem.stride(HIPPORT_LT_BIAS_BATCH_STRIDE) || problem.stride(HIPPORT_LT_ALPHA_BATCH_STRIDE) ||
      ltScalesBlocks(problem.number(ltScaleModeOfA)) || ltScalesBlocks(problem.number(ltScaleModeOfB))) {
    return false;
  }
  if (ltScalesRows(mode) && problem.scaleType() != ltScalarsOf(problem.compute())) return false;
  // Before its version 1, hipBLASLt may read the first of a vector of alphas from the host.
  if (ltScalesRows(mode) && HIPBLASLT_VERSION_MAJOR < 1) return false;
  // Where the bias is not of the result's type by default, the two libraries may choose differently.
  bool has_own_bias_type = problem.number(HIPBLASLT_MATMUL_DESC_BIAS_DATA_TYPE, -1) != -1;
  if (problem.usesBias() && !has_own_bias_type && problem.biasType() != problem.d.type()) return false;
  bool treats_rows_as_columns = !problem.usesBias() && !(epilogue & ltAuxiliary) && !ltScalesRows(mode);
  return !problem.d.isRowMajor() || (treats_rows_as_columns && !problem.hasScales());
}

// The descriptors of a product, all column-major: hipBLASLt in ROCm 6.4 accepts a row-major order and ignores it.
// A row-major matrix is the column-major one transposed, and a row-major result is that of the swapped product.
class LtColumnMajor {
 public:
  enum { A, B, C, D };

  explicit LtColumnMajor(const LtProblem& given)
      : product(given.native), layouts{given.a.native, given.b.native, given.c.native, given.d.native} {
    const LtLayout* each[] = {&given.a, &given.b, &given.c, &given.d};
    for (int matrix : {A, B, C, D}) {
      if (each[matrix]->isRowMajor()) restateLayout(matrix, each[matrix]->view(nullptr, true));
    }
    if (own_layouts_[A] || own_layouts_[B] || own_layouts_[D]) restateProduct(given);
  }
  LtColumnMajor(const LtColumnMajor&) = delete;
  LtColumnMajor& operator=(const LtColumnMajor&) = delete;
  ~LtColumnMajor() {
    for (hipblasLtMatrixLayout_t layout : own_layouts_) {
      if (layout) (void)hipblasLtMatrixLayoutDestroy(layout);
    }
    if (own_product_) (void)hipblasLtMatmulDescDestroy(own_product_);
  }

  hipblasStatus_t status = HIPBLAS_STATUS_SUCCESS;
  hipblasLtMatmulDesc_t product;
  hipblasLtMatrixLayout_t layouts[4];

 private:
  bool check(hipblasStatus_t latest) {
    if (status == HIPBLAS_STATUS_SUCCESS) status = latest;
    return status == HIPBLAS_STATUS_SUCCESS;
  }

  void restateLayout(int matrix, const LtView& view) {
    hipblasLtMatrixLayout_t& own = own_layouts_[matrix];
    hipDataType type = hipDataType(view.type);
    if (!check(hipblasLtMatrixLayoutCreate(&own, type, view.size.row, view.size.column, view.step.column))) return;
    int32_t batches = int32_t(view.size.batch);
    int64_t stride = view.step.batch;
    check(hipblasLtMatrixLayoutSetAttribute(own, HIPBLASLT_MATRIX_LAYOUT_BATCH_COUNT, &batches, sizeof batches));
    check(hipblasLtMatrixLayoutSetAttribute(own, HIPBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, &stride, sizeof stride));
    layouts[matrix] = own;
  }

  void restateProduct(const LtProblem& given) {
    bool is_swapped = given.d.isRowMajor();
    bool transposed[] = {given.transposes(HIPBLASLT_MATMUL_DESC_TRANSA) != (given.a.isRowMajor() != is_swapped),
                         given.transposes(HIPBLASLT_MATMUL_DESC_TRANSB) != (given.b.isRowMajor() != is_swapped)};
    if (is_swapped) {
      std::swap(transposed[A], transposed[B]);
      std::swap(layouts[A], layouts[B]);
    }
    LtRecord record = given.record;
    record.set(HIPBLASLT_MATMUL_DESC_TRANSA, transposed[A] ? HIPBLAS_OP_T : HIPBLAS_OP_N);
    record.set(HIPBLASLT_MATMUL_DESC_TRANSB, transposed[B] ? HIPBLAS_OP_T : HIPBLAS_OP_N);
    if (!check(hipblasLtMatmulDescCreate(&own_product_, given.compute(), ltScalarsOf(given.compute())))) return;
    for (int key = 0; key < ltAttributes; ++key) {
      if (!record.size(key)) continue;
      check(ltPassOn(own_product_, hipblasLtMatmulDescAttributes_t(key), record.data(key), record.size(key)));
    }
    product = own_product_;
  }

  hipblasLtMatrixLayout_t own_layouts_[4] = {};
  hipblasLtMatmulDesc_t own_product_ = nullptr;
};

// Alpha and beta on the host and in the compute type, the only form in which hipBLASLt reads scalars.
class LtScalars {
 public:
  LtScalars(const LtProblem& problem, const LtOperands& operands, hipStream_t stream)
      : alpha(operands.alpha), beta(operands.beta), stream_(stream), given_(problem.scaleType()),
        wanted_(ltScalarsOf(problem.compute())), mode_(problem.pointerMode()) {
    if (!ltScalesRows(mode_)) alpha = convert(alpha, alpha_);
    beta = mode_ == HIPPORT_LT_ALPHA_VECTOR_BETA_ZERO ? &beta_ : convert(beta, beta_);
  }
  LtScalars(const LtScalars&) = delete;
  LtScalars& operator=(const LtScalars&) = delete;

  hipblasStatus_t status = HIPBLAS_STATUS_SUCCESS;
  const void* alpha;
  const void* beta;

 private:
  union Scalar {
    double f64;
    float f32;
    int32_t i32;
    uint16_t f16;
  };

  const void* convert(const void* from, Scalar& to) {
    if (from && mode_ == HIPBLASLT_POINTER_MODE_DEVICE) from = fetch(from, to);
    if (!from || given_ == wanted_) return from;
    bool is_known = given_ == HIP_R_16F || given_ == HIP_R_32F;
    float value = is_known ? LtView::packed(from, given_, {}).get<float>({}) : 0;
    if (is_known && wanted_ == HIP_R_32F) {
      to.f32 = value;
    } else if (is_known && wanted_ == HIP_R_32I && std::fabs(value) < 1e9f && value == std::trunc(value)) {
      to.i32 = static_cast<int32_t>(value);
    } else {
      status = HIPBLAS_STATUS_NOT_SUPPORTED;
    }
    return &to;
  }

  // That takes a wait, which a capture forbids.
  const void* fetch(const void* from, Scalar& to) {
    LtOwnCopies own;
    if (ltIsCapturing(stream_)) {
      status = HIPBLAS_STATUS_NOT_SUPPORTED;
    } else if (hipMemcpyAsync(&to, from, ltBitsOf(given_) / 8, hipMemcpyDeviceToHost, stream_) != hipSuccess ||
               hipStreamSynchronize(stream_) != hipSuccess) {
      status = HIPBLAS_STATUS_EXECUTION_FAILED;
    }
    return &to;
  }

  hipStream_t stream_;
  int given_, wanted_, mode_;
  Scalar alpha_ = {}, beta_ = {};
};

HIPPORT_HOST_END
#endif

#endif  // HIPPORT_BLAS_LT_OPERANDS_H
