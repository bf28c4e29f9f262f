// cuBLASLt's products and transforms without hipBLASLt: hipBLAS multiplies, and steps of our own do the rest.
#ifndef HIPPORT_BLAS_LT_FALLBACK_H
#define HIPPORT_BLAS_LT_FALLBACK_H

#include "blas_lt_gemm.h"
#include "blas_lt_problem.h"
#include "blas_lt_steps.h"

#if defined(__cplusplus) && __has_include(<hipblaslt/hipblaslt.h>)

HIPPORT_HOST_BEGIN

inline namespace HIPPORT_LT_RUNNER {

// Alpha or beta. A vector has an element for each row.
inline LtView ltFactor(const void* factor, int type, bool is_on_host, LtIndex size, LtIndex step = {}) {
  LtView view = {const_cast<void*>(factor), type, size, step, 0};
  return is_on_host ? LtView::filled(view.get<double>({})) : view;
}

inline bool ltIsZero(const LtView& factor) { return !factor.data && factor.constant == 0; }

// Floats hold neither doubles nor all 32-bit integers.
inline bool ltNeedsDoubles(int type) { return type == HIP_R_64F || type == HIP_R_32I; }

class LtFallback {
 public:
  LtFallback(const LtProblem& problem, const LtOperands& given, LtQueue& queue)
      : problem_(problem), queue_(queue), epilogue_(problem.epilogue()), a_(problem.left(given.a)),
        b_(problem.right(given.b)), c_(problem.c.view(given.c)), d_(problem.d.view(given.d)) {
    int mode = problem.pointerMode(), type = problem.scaleType();
    bool has_beta = mode != HIPPORT_LT_ALPHA_VECTOR_BETA_ZERO, has_betas = mode == HIPPORT_LT_DEVICE_VECTORS;
    alpha_ = ltFactor(given.alpha, type, mode == HIPBLASLT_POINTER_MODE_HOST, d_.size,
                      ltScalesRows(mode) ? LtIndex{1, 0, problem.stride(HIPPORT_LT_ALPHA_BATCH_STRIDE)} : LtIndex{});
    beta_ = ltFactor(has_beta ? given.beta : nullptr, type, !has_betas && mode != HIPBLASLT_POINTER_MODE_DEVICE,
                     d_.size, {has_betas, 0, 0});
    if (ltIsZero(beta_)) c_.data = nullptr;
    bool has_operands = (given.a && given.b) || ltIsZero(alpha_) || a_.size.column == 0;
    has_operands &= given.c || beta_.data || ltIsZero(beta_);
    if (!given.alpha || (has_beta && !given.beta) || !has_operands || !given.d || !hasEpilogueArguments()) {
      queue_.status = HIPBLAS_STATUS_INVALID_VALUE;
    }
  }

  hipblasStatus_t run() {
    if (d_.size.count() == 0) return HIPBLAS_STATUS_SUCCESS;
    if (epilogue_ & (ltSumOfA | ltSumOfB)) {
      LtView summed = epilogue_ & ltSumOfA ? a_ : b_.transposed();
      fold(LtFold::kSum, summed, bias().part({}, {summed.size.row, 1, summed.size.batch}));
    }
    if (ltIsNarrowFloat(a_.type)) {
      a_ = widened(a_.transposed(), ltScaleModeOfA, HIPBLASLT_MATMUL_DESC_A_SCALE_POINTER).transposed();
      b_ = widened(b_, ltScaleModeOfB, HIPBLASLT_MATMUL_DESC_B_SCALE_POINTER);
    }
    if (isPlain()) {
      multiply(alpha_.constant, a_, b_, beta_.constant, d_);
    } else {
      runInTiles();
    }
    return queue_.status;
  }

 private:
  // A workspace below the first size would make tiles too small to fill a GPU.
  enum : int64_t { kSmallestTile = 4 << 20, kUsualTile = 64 << 20, kFoldedColumns = 128 };

  bool hasEpilogueArguments() const {
    if (problem_.usesBias() && !bias().data) return false;
    if (!(epilogue_ & ltAuxiliary)) return true;
    int64_t ld = problem_.stride(HIPBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD);
    int64_t stride = problem_.stride(HIPBLASLT_MATMUL_DESC_EPILOGUE_AUX_BATCH_STRIDE);
    return auxiliary().data && ld >= d_.size.row && stride >= 0 && !(ltUsesMask(epilogue_) && (ld % 8 || stride % 8));
  }

  LtView bias() const {
    LtIndex step = {1, 0, problem_.stride(HIPPORT_LT_BIAS_BATCH_STRIDE)};
    return {problem_.pointer(HIPBLASLT_MATMUL_DESC_BIAS_POINTER), problem_.biasType(), d_.size, step, 0};
  }

  // The steps of a mask are given in bits.
  LtView auxiliary() const {
    if (!(epilogue_ & ltAuxiliary)) return {};
    int64_t unit = ltUsesMask(epilogue_) ? 8 : 1;
    LtIndex step = {1, problem_.stride(HIPBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD) / unit,
                    problem_.stride(HIPBLASLT_MATMUL_DESC_EPILOGUE_AUX_BATCH_STRIDE) / unit};
    int type = ltUsesMask(epilogue_) ? int(HIP_R_8U) : problem_.auxiliaryType();
    return {problem_.pointer(HIPBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER), type, d_.size, step, 0};
  }

  LtView oneFloat(int attribute, int mode = ltOneScale) const {
    return LtView::packed(mode == ltOneScale ? problem_.pointer(attribute) : nullptr, HIP_R_32F, {1, 1, 1});
  }

  // Whether hipBLAS can do it all, in place.
  bool isPlain() const {
    for (int attribute : {HIPBLASLT_MATMUL_DESC_C_SCALE_POINTER, HIPBLASLT_MATMUL_DESC_D_SCALE_POINTER,
                          HIPBLASLT_MATMUL_DESC_AMAX_D_POINTER}) {
      if (problem_.pointer(attribute)) return false;
    }
    bool is_in_place = ltIsZero(beta_) || (c_.data == d_.data && c_.type == d_.type && ltIsSameSize(c_.step, d_.step));
    return (epilogue_ == HIPBLASLT_EPILOGUE_DEFAULT || (epilogue_ & (ltSumOfA | ltSumOfB))) && is_in_place &&
           !problem_.hasScales() && !alpha_.data && !beta_.data && LtGemm::takes(a_.type, d_.type) &&
           (d_.type != HIP_R_32I || problem_.scaleType() == HIP_R_32I);
  }

  void multiply(double alpha, const LtView& a, const LtView& b, double beta, const LtView& c) {
    if (queue_.ok()) queue_.status = LtGemm::shared().multiply(alpha, a, b, beta, c, queue_.stream);
  }

  // Halves hold every 8-bit and 4-bit float, but not once it is scaled.
  LtView widened(const LtView& narrow, int mode_attribute, int scales_attribute) {
    bool is_scaled = problem_.number(ltScaleModeOfA) != ltOneScale || problem_.number(ltScaleModeOfB) != ltOneScale;
    LtWiden step = {problem_.number(mode_attribute), narrow, LtView::filled(1),
                    queue_.scratch(is_scaled ? HIP_R_32F : HIP_R_16F, narrow.size)};
    if (step.scale_mode != ltOneScale && problem_.pointer(scales_attribute)) {
      int type = step.scale_mode == ltScalePer16 ? ltE4M3 : step.scale_mode == ltScalePer32 ? ltE8M0 : int(HIP_R_32F);
      step.scales = LtView::packed(problem_.pointer(scales_attribute), type, {step.scalesUsed(), 1, 1});
    }
    queue_.run(step, narrow.size);
    return step.wide;
  }

  void fold(LtFold::Kind kind, LtView values, const LtView& result) {
    while (values.size.column > kFoldedColumns) {
      LtIndex fewer = {values.size.row, (values.size.column - 1) / kFoldedColumns + 1, values.size.batch};
      LtFold step = {kind == LtFold::kSum ? kind : LtFold::kLargest, values, queue_.scratch(HIP_R_64F, fewer)};
      queue_.run(step, fewer);
      values = step.result;
    }
    queue_.run(LtFold{kind, values, result}, result.size);
  }

  // Tiles begin on a mask's bytes, and hold whole rows if those are to be summed.
  LtIndex tileSize(int type) const {
    int64_t left = int64_t(queue_.workspaceLeft());
    int64_t room = (left >= kSmallestTile ? left : int64_t(kUsualTile)) * 8 / ltBitsOf(type);
    LtIndex tile = {d_.size.row, d_.size.column, 1};
    while (tile.count() > room) {
      int64_t& side = tile.column > tile.row && !(epilogue_ & ltBiasGradient) ? tile.column : tile.row;
      if (side <= 8) break;
      side = (side + 15) / 16 * 8;
    }
    tile.batch = std::min(std::max<int64_t>(room / tile.count(), 1), d_.size.batch);
    return tile;
  }

  // The sums stay in their own type until the epilogue is done, so that the result is rounded once.
  void runInTiles() {
    int type = LtGemm::sumsOf(a_.type);
    LtIndex tile = tileSize(type), all = d_.size;
    void* scratch = queue_.scratch(type, tile).data;
    LtView largest = oneFloat(HIPBLASLT_MATMUL_DESC_AMAX_D_POINTER);
    if (largest.data && queue_.ok()) queue_.check(hipMemsetAsync(largest.data, 0, sizeof(float), queue_.stream));
    for (int64_t batch = 0; batch < all.batch; batch += tile.batch) {
      for (int64_t column = 0; column < all.column; column += tile.column) {
        for (int64_t row = 0; row < all.row; row += tile.row) {
          LtIndex size = {std::min(tile.row, all.row - row), std::min(tile.column, all.column - column),
                          std::min(tile.batch, all.batch - batch)};
          runTile({row, column, batch}, LtView::packed(scratch, type, size), largest);
        }
      }
    }
  }

  void runTile(LtIndex first, const LtView& sums, const LtView& largest) {
    LtIndex size = sums.size;
    int64_t depth = a_.size.column;
    multiply(!ltIsZero(alpha_), a_.part({first.row, 0, first.batch}, {size.row, depth, size.batch}),
             b_.part({0, first.column, first.batch}, {depth, size.column, size.batch}), 0, sums);
    int64_t unit = ltUsesMask(epilogue_) ? 8 : 1;
    LtView extra = auxiliary().part({first.row / unit, first.column, first.batch},
                                    {(size.row + unit - 1) / unit, size.column, size.batch});
    bool writes_mask = ltUsesMask(epilogue_) && (epilogue_ & ltRelu);
    bool is_kept = writes_mask || (epilogue_ & ltBiasGradient) || largest.data;
    LtView kept = LtView::packed(is_kept ? sums.data : nullptr, sums.type == HIP_R_64F ? HIP_R_64F : HIP_R_32F, size);
    if (sums.type == HIP_R_64F || ltNeedsDoubles(d_.type)) {
      finish<double>(first, sums, extra, kept);
    } else {
      finish<float>(first, sums, extra, kept);
    }
    if (writes_mask) queue_.run(LtMask{kept, extra}, extra.size);
    if (epilogue_ & ltBiasGradient) fold(LtFold::kSum, kept, bias().part(first, {size.row, 1, size.batch}));
    if (largest.data) fold(LtFold::kLargestSoFar, LtView::packed(kept.data, kept.type, {1, size.count(), 1}), largest);
  }

  template <class Real>
  void finish(LtIndex first, const LtView& sums, const LtView& extra, const LtView& kept) {
    LtFinish<Real> step = {};
    step.epilogue = epilogue_;
    step.sums = sums, step.auxiliary = extra, step.unrounded = kept;
    step.alpha = alpha_.part(first, sums.size), step.beta = beta_.part(first, sums.size);
    step.c = c_.part(first, sums.size), step.d = d_.part(first, sums.size);
    if (epilogue_ & ltBias) step.bias = bias().part(first, sums.size);
    step.a_scale = oneFloat(HIPBLASLT_MATMUL_DESC_A_SCALE_POINTER, problem_.number(ltScaleModeOfA));
    step.b_scale = oneFloat(HIPBLASLT_MATMUL_DESC_B_SCALE_POINTER, problem_.number(ltScaleModeOfB));
    step.c_scale = oneFloat(HIPBLASLT_MATMUL_DESC_C_SCALE_POINTER);
    step.d_scale = oneFloat(HIPBLASLT_MATMUL_DESC_D_SCALE_POINTER);
    step.auxiliary_scale = oneFloat(HIPBLASLT_MATMUL_DESC_EPILOGUE_AUX_SCALE_POINTER);
    queue_.run(step, sums.size);
  }

  const LtProblem& problem_;
  LtQueue& queue_;
  int epilogue_;
  LtView a_, b_, c_, d_, alpha_, beta_;
};

// result = alpha * a + beta * b, which is how a product is finished too.
template <class Real>
hipblasStatus_t ltAdd(LtView alpha, LtView a, LtView beta, LtView b, LtView result, hipStream_t stream) {
  LtFinish<Real> step = {};
  step.alpha = alpha, step.beta = beta, step.d = result;
  if (!ltIsZero(alpha)) step.sums = a;
  if (!ltIsZero(beta)) step.c = b;
  LtQueue queue(stream, nullptr, 0);
  queue.run(step, result.size);
  return queue.status;
}

inline hipblasStatus_t ltTransform(const LtRecord& transform, const LtOperands& given, const LtLayout& layout_a,
                                   const LtLayout& layout_b, const LtLayout& layout_d, hipStream_t stream) {
  auto transposes = [&](int attribute) { return transform.get(attribute, HIPBLAS_OP_N) != HIPBLAS_OP_N; };
  LtView a = layout_a.view(given.a, transposes(HIPBLASLT_MATRIX_TRANSFORM_DESC_TRANSA));
  LtView b = layout_b.view(given.b, transposes(HIPBLASLT_MATRIX_TRANSFORM_DESC_TRANSB)), d = layout_d.view(given.d);
  for (const LtLayout* layout : {given.a ? &layout_a : &layout_d, given.b ? &layout_b : &layout_d, &layout_d}) {
    if (layout->check() != HIPBLAS_STATUS_SUCCESS) return layout->check();
  }
  int type = transform.get<int32_t>(HIPBLASLT_MATRIX_TRANSFORM_DESC_SCALE_TYPE, HIP_R_32F);
  if (!transform.is_complete || !ltBitsOf(type) || d.type == ltE2M1 || d.type == ltE8M0) {
    return HIPBLAS_STATUS_NOT_SUPPORTED;
  }
  if (!d.data || (a.data && !ltIsSameSize(a.size, d.size)) || (b.data && !ltIsSameSize(b.size, d.size))) {
    return HIPBLAS_STATUS_INVALID_VALUE;
  }
  bool is_on_host = !transform.get<int32_t>(HIPBLASLT_MATRIX_TRANSFORM_DESC_POINTER_MODE, 0);
  LtView alpha = ltFactor(given.alpha, type, is_on_host, d.size), beta = ltFactor(given.beta, type, is_on_host, d.size);
  return (ltNeedsDoubles(type) || ltNeedsDoubles(d.type) ? ltAdd<double> : ltAdd<float>)(alpha, a, beta, b, d, stream);
}

}  // namespace HIPPORT_LT_RUNNER

HIPPORT_HOST_END
#endif

#endif  // HIPPORT_BLAS_LT_FALLBACK_H
