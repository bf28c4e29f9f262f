// A cuBLASLt product as its descriptors state it, and whether the fallback can compute that.
#ifndef HIPPORT_BLAS_LT_PROBLEM_H
#define HIPPORT_BLAS_LT_PROBLEM_H

#include "blas_lt_descriptors.h"
#include "blas_lt_views.h"

#if defined(__cplusplus) && __has_include(<hipblaslt/hipblaslt.h>)

HIPPORT_HOST_BEGIN

struct LtLayout {
  explicit LtLayout(hipblasLtMatrixLayout_t given) : native(ltNative(given)), record(LtRecords::all().of(native)) {}

  hipblasLtMatrixLayout_t native;
  const LtRecord& record;

  int order() const { return record.get<int32_t>(HIPBLASLT_MATRIX_LAYOUT_ORDER, HIPBLASLT_ORDER_COL); }
  bool isRowMajor() const { return order() == HIPBLASLT_ORDER_ROW; }
  int type() const { return record.get<int32_t>(HIPBLASLT_MATRIX_LAYOUT_TYPE, HIP_R_32F); }
  int64_t leading() const { return record.get<int64_t>(HIPBLASLT_MATRIX_LAYOUT_LD, 0); }

  LtView view(const void* data = nullptr, bool is_transposed = false) const {
    LtIndex size = {record.get<int64_t>(HIPBLASLT_MATRIX_LAYOUT_ROWS, 0),
                    record.get<int64_t>(HIPBLASLT_MATRIX_LAYOUT_COLS, 0),
                    record.get<int32_t>(HIPBLASLT_MATRIX_LAYOUT_BATCH_COUNT, 1)};
    LtIndex step = {isRowMajor() ? leading() : 1, isRowMajor() ? 1 : leading(),
                    record.get<int64_t>(HIPBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, 0)};
    LtView stored = {const_cast<void*>(data), type(), size, step, 0};
    return is_transposed ? stored.transposed() : stored;
  }

  hipblasStatus_t check() const {
    LtView stored = view();
    if (!native || stored.size.row < 0 || stored.size.column < 0 || stored.size.batch < 1) {
      return HIPBLAS_STATUS_INVALID_VALUE;
    }
    if (!record.is_complete || order() > HIPBLASLT_ORDER_ROW || !ltBitsOf(type()) || type() == HIP_R_8U ||
        stored.step.batch < 0) {
      return HIPBLAS_STATUS_NOT_SUPPORTED;
    }
    bool fits = leading() >= (isRowMajor() ? stored.size.column : stored.size.row);
    return fits ? HIPBLAS_STATUS_SUCCESS : HIPBLAS_STATUS_INVALID_VALUE;
  }
};

inline bool ltIsSameSize(LtIndex x, LtIndex y) { return x.row == y.row && x.column == y.column && x.batch == y.batch; }
inline bool ltIsNarrowFloat(int type) { return type == ltE4M3 || type == ltE5M2 || type == ltE2M1; }

struct LtProblem {
  LtProblem(hipblasLtMatmulDesc_t product, hipblasLtMatrixLayout_t layout_a, hipblasLtMatrixLayout_t layout_b,
            hipblasLtMatrixLayout_t layout_c, hipblasLtMatrixLayout_t layout_d)
      : native(ltNative(product)), record(LtRecords::all().of(native)), a(layout_a), b(layout_b), c(layout_c),
        d(layout_d) {}

  hipblasLtMatmulDesc_t native;
  const LtRecord& record;
  LtLayout a, b, c, d;

  int number(int attribute, int unset = 0) const { return record.get<int32_t>(attribute, unset); }
  int64_t stride(int attribute) const { return record.get<int64_t>(attribute, 0); }
  void* pointer(int attribute) const { return record.get<void*>(attribute, nullptr); }

  int epilogue() const { return number(HIPBLASLT_MATMUL_DESC_EPILOGUE, HIPBLASLT_EPILOGUE_DEFAULT); }
  int pointerMode() const { return number(HIPBLASLT_MATMUL_DESC_POINTER_MODE); }
  hipblasComputeType_t compute() const { return record.get(ltComputeType, HIPBLAS_COMPUTE_32F); }
  int scaleType() const { return number(HIPPORT_LT_SCALE_TYPE, ltScalarsOf(compute())); }
  bool transposes(int attribute) const { return number(attribute, HIPBLAS_OP_N) != HIPBLAS_OP_N; }
  bool usesBias() const { return epilogue() & (ltBias | ltBiasGradient | ltSumOfA | ltSumOfB); }

  // The operands as they are multiplied.
  LtView left(const void* data = nullptr) const { return a.view(data, transposes(HIPBLASLT_MATMUL_DESC_TRANSA)); }
  LtView right(const void* data = nullptr) const { return b.view(data, transposes(HIPBLASLT_MATMUL_DESC_TRANSB)); }

  int biasType() const {
    int given = number(HIPBLASLT_MATMUL_DESC_BIAS_DATA_TYPE, -1);
    if (given != -1) return given;
    if (ltIsNarrowFloat(a.type())) return c.type() == HIP_R_16F ? HIP_R_16F : HIP_R_16BF;
    return d.type() == HIP_R_8I ? int(HIP_R_32F) : d.type();
  }
  int auxiliaryType() const { return number(ltAuxType, -1) == -1 ? d.type() : number(ltAuxType); }

  bool hasScales() const {
    return pointer(HIPBLASLT_MATMUL_DESC_A_SCALE_POINTER) || pointer(HIPBLASLT_MATMUL_DESC_B_SCALE_POINTER);
  }

  // For the fallback. Pointers may be set after the search for an algorithm, so they are left out.
  hipblasStatus_t check() const {
    if (!native) return HIPBLAS_STATUS_INVALID_VALUE;
    for (const LtLayout* layout : {&a, &b, &c, &d}) {
      hipblasStatus_t status = layout->check();
      if (status != HIPBLAS_STATUS_SUCCESS) return status;
    }
    if (!record.is_complete) return HIPBLAS_STATUS_NOT_SUPPORTED;
    if (!isConsistent()) return HIPBLAS_STATUS_INVALID_VALUE;
    return hasServedTypes() && hasServedScales() ? HIPBLAS_STATUS_SUCCESS : HIPBLAS_STATUS_NOT_SUPPORTED;
  }

 private:
  bool isConsistent() const {
    for (int attribute : {HIPBLASLT_MATMUL_DESC_TRANSA, HIPBLASLT_MATMUL_DESC_TRANSB}) {
      if (number(attribute, HIPBLAS_OP_N) < HIPBLAS_OP_N || number(attribute) > HIPBLAS_OP_C) return false;
    }
    LtIndex size = d.view().size;
    int64_t depth = left().size.column;
    return unsigned(epilogue()) <= ltSumOfB && unsigned(pointerMode()) <= 4 && ltIsSameSize(c.view().size, size) &&
           ltIsSameSize(left().size, {size.row, depth, size.batch}) &&
           ltIsSameSize(right().size, {depth, size.column, size.batch});
  }

  bool hasServedTypes() const {
    for (int written : {d.type(), biasType(), auxiliaryType(), scaleType()}) {
      if (!ltBitsOf(written) || written == ltE2M1 || written == ltE8M0 || written == HIP_R_8U) return false;
    }
    if (compute() == HIPBLAS_COMPUTE_64F && a.type() != HIP_R_64F) return false;
    if (ltIsNarrowFloat(a.type())) return ltIsNarrowFloat(b.type());
    return a.type() == b.type() && a.type() != HIP_R_32I && a.type() != ltE8M0;
  }

  // cuBLAS's manual gives no layout for the vectors and blocks of a batch.
  bool hasServedScales() const {
    for (int mode : {number(ltScaleModeOfA), number(ltScaleModeOfB)}) {
      if (mode == ltOneScale) continue;
      if (unsigned(mode) > ltScalePer128x128 || !ltIsNarrowFloat(a.type()) || d.view().size.batch > 1) return false;
    }
    return true;
  }
};

// The pointers of one call.
struct LtOperands {
  const void *alpha, *a, *b, *beta, *c;
  void* d;
};

HIPPORT_HOST_END
#endif

#endif  // HIPPORT_BLAS_LT_PROBLEM_H
