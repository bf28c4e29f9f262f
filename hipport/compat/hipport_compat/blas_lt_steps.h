// The fallback's arithmetic around a plain product. Each step computes one element of its result, and `visit` shows
// its matrices, each with whether it is written.
#ifndef HIPPORT_BLAS_LT_STEPS_H
#define HIPPORT_BLAS_LT_STEPS_H

#include "blas_lt_views.h"

#if defined(__cplusplus) && __has_include(<hipblaslt/hipblaslt.h>)
#include <cmath>

HIPPORT_HOST_BEGIN

// Scales a product, and applies its epilogue.
template <class Real>
struct LtFinish {
  int epilogue;
  LtView sums, alpha, beta, c, d, bias, auxiliary;
  LtView a_scale, b_scale, c_scale, d_scale, auxiliary_scale;
  LtView unrounded;  // Takes the result too, if a later step needs it.

  template <class Visit>
  void visit(Visit each) {
    for (LtView* view : {&sums, &alpha, &beta, &c, &bias, &a_scale, &b_scale, &c_scale, &d_scale, &auxiliary_scale}) {
      each(*view, false);
    }
    each(auxiliary, (epilogue & ltGelu) != 0);
    each(d, true);
    each(unrounded, true);
  }

  __host__ __device__ void operator()(LtIndex at) const {
    Real value = alpha.get<Real>(at) * scale(a_scale) * scale(b_scale) * sums.get<Real>(at);
    // With a beta of zero, C may hold anything.
    Real c_factor = beta.get<Real>(at);
    if (c_factor != 0) value += c_factor * scale(c_scale) * c.get<Real>(at);
    if (epilogue & ltBias) value += bias.get<Real>(at);
    if ((epilogue & ltRelu) && value < 0) value = 0;
    if ((epilogue & ltReluGradient) && !isInMask(at)) value = 0;
    if (epilogue & (ltGelu | ltGeluGradient)) value = throughGelu(value, at);
    if (unrounded.data) unrounded.put(at, value);
    d.put(at, value * scale(d_scale));
  }

  __host__ __device__ static Real scale(const LtView& view) { return view.data ? view.element<float>(0) : 1; }

  __host__ __device__ bool isInMask(LtIndex at) const {
    return auxiliary.element<uint8_t>(auxiliary.offset({at.row / 8, at.column, at.batch})) >> at.row % 8 & 1;
  }

  // cuBLASLt uses the approximation by tanh.
  __host__ __device__ Real throughGelu(Real value, LtIndex at) const {
    const Real factor = Real(0.7978845608028654), cubic = Real(0.044715);
    Real x = epilogue & ltGelu ? value : auxiliary.get<Real>(at);
    Real t = std::tanh(factor * (x + cubic * x * x * x));
    if (epilogue & ltGeluGradient) return value * (1 + t + x * (1 - t * t) * factor * (1 + 3 * cubic * x * x)) / 2;
    if (epilogue & ltAuxiliary) auxiliary.put(at, value * scale(auxiliary_scale));
    return x * (1 + t) / 2;
  }
};

// ReLU's mask has a bit for each row, the lowest first. One byte is one element.
struct LtMask {
  LtView values, mask;

  template <class Visit>
  void visit(Visit each) {
    each(values, false);
    each(mask, true);
  }

  __host__ __device__ void operator()(LtIndex at) const {
    unsigned bits = 0;
    for (int64_t row = at.row * 8; row < at.row * 8 + 8 && row < values.size.row; ++row) {
      bits |= unsigned(values.get<double>({row, at.column, at.batch}) > 0) << row % 8;
    }
    mask.element<uint8_t>(mask.offset(at)) = uint8_t(bits);
  }
};

// Folds each row into as many columns as the result has, in a fixed order.
struct LtFold {
  enum Kind { kSum, kLargest, kLargestSoFar };
  Kind kind;
  LtView values, result;

  template <class Visit>
  void visit(Visit each) {
    each(values, false);
    each(result, true);
  }

  __host__ __device__ void operator()(LtIndex at) const {
    double total = kind == kLargestSoFar ? result.get<double>(at) : 0;
    for (int64_t column = at.column; column < values.size.column; column += result.size.column) {
      double value = values.get<double>({at.row, column, at.batch});
      total = kind == kSum ? total + value : __builtin_fmax(total, __builtin_fabs(value));
    }
    result.put(at, total);
  }
};

// Turns an operand that hipBLAS cannot read into one that it can. Sums run along its rows' index.
struct LtWiden {
  int scale_mode;
  LtView narrow, scales, wide;

  template <class Visit>
  void visit(Visit each) {
    each(narrow, false);
    each(scales, false);
    each(wide, true);
  }

  __host__ __device__ void operator()(LtIndex at) const {
    wide.put(at, narrow.get<float>(at) * scales.get<float>({scaleOf(at.row, at.column), 0, 0}));
  }

  // The tiled layouts are padded to whole tiles, of 128 by 4 scales.
  int64_t scalesUsed() const {
    int64_t last = scaleOf(narrow.size.row - 1, narrow.size.column - 1);
    return scale_mode == ltScalePer16 || scale_mode == ltScalePer32 ? (last / 512 + 1) * 512 : last + 1;
  }

  // The layouts of cuBLAS's manual, under "Narrow Precision Data Types Usage".
  __host__ __device__ int64_t scaleOf(int64_t inner, int64_t outer) const {
    if (scale_mode == ltScalePerVector) return outer;
    int shift = scale_mode == ltScalePer16 ? 4 : scale_mode == ltScalePer32 ? 5 : 7;
    int64_t block = inner >> shift, padded_blocks = (((narrow.size.row - 1) >> shift) + 4) / 4 * 4;
    if (scale_mode == ltScalePer128) return outer + block * narrow.size.column;
    if (scale_mode == ltScalePer128x128) return block + outer / 128 * padded_blocks;
    return (outer / 128 * padded_blocks + block / 4 * 4) * 128 + outer % 32 * 16 + outer % 128 / 32 * 4 + block % 4;
  }
};

HIPPORT_HOST_END
#endif

#endif  // HIPPORT_BLAS_LT_STEPS_H
