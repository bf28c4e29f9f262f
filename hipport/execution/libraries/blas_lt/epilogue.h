// What an Lt product does to its result before it is stored.
#ifndef HIPPORT_CPU_BLAS_EPILOGUE_H
#define HIPPORT_CPU_BLAS_EPILOGUE_H

#include <algorithm>
#include <cmath>

#include "common/matrix.h"
#include "shaking.h"

namespace hipport::cpu::libraries::blas {

// Both vendors build their epilogues' numbers from these bits.
enum EpilogueBit : uint32_t {
  kDefault = 1,
  kRelu = 2,
  kBias = 4,
  kReluGradient = 8,
  kBiasGradient = 16,
  kGelu = 32,
  kGeluGradient = 64,
  kAuxiliary = 128,
  kSumOfA = 256,
  kSumOfB = 512,
};

inline double relu(double x) { return std::max(x, 0.0); }

// Both libraries use the approximation by tanh.
constexpr double kGeluScale = 0.7978845608028654, kGeluCubic = 0.044715;

// Its rounding is all that is left of GELU far below zero, so `verify` has to perturb it.
inline double gelu_tanh(double x, int precision) {
  const double t = std::tanh(kGeluScale * (x + kGeluCubic * x * x * x));
  return std::fabs(t) == 1 ? t : shaken(t, precision, 0);
}

inline double gelu(double x, int precision) { return 0.5 * x * (1 + gelu_tanh(x, precision)); }

inline double gelu_slope(double x, int precision) {
  double t = gelu_tanh(x, precision);
  return 0.5 * (1 + t) + 0.5 * x * (1 - t * t) * kGeluScale * (1 + 3 * kGeluCubic * x * x);
}

inline Matrix<double> row_sums(const Matrix<double>& matrix) {
  Matrix<double> sums(matrix.rows, 1);
  for (size_t i = 0; i < matrix.values.size(); ++i) sums.values[i % matrix.rows] += matrix.values[i];
  return sums;
}

struct Epilogue {
  uint32_t bits;
  const void* bias;
  Element bias_element;
  View auxiliary;

  bool uses_bias() const { return bits & (kBias | kBiasGradient | kSumOfA | kSumOfB); }

  bool uses_mask() const { return bits & kAuxiliary && bits & (kRelu | kReluGradient); }

  // ReLU's auxiliary matrix is a bit mask on NVIDIA. On AMD it has whole values, which no port asks for.
  bool is_modelled() const { return bits <= kSumOfB && !(kIsAmd && uses_mask()); }

  // `a` and `b` are the operands as they were multiplied. A GPU would work with `precision` bits of fraction.
  void apply(Matrix<double>& result, const View& a, const View& b, int precision) const {
    std::vector<double>& values = result.values;
    if (bits & kBias) {
      Matrix<double> added = load<double>(vector(bias, bias_element, result.rows));
      for (size_t i = 0; i < values.size(); ++i) values[i] += added.values[i % result.rows];
    }
    if (uses_mask()) {
      bits & kRelu ? store_mask(result) : apply_mask(result);
    } else if (bits & kGeluGradient) {
      Matrix<double> inputs = load<double>(auxiliary);
      for (size_t i = 0; i < values.size(); ++i) values[i] *= gelu_slope(inputs.values[i], precision);
    } else if (bits & kAuxiliary) {
      store(auxiliary, result);
    }
    if (bits & kRelu) std::transform(values.begin(), values.end(), values.begin(), relu);
    if (bits & kGelu) {
      for (double& value : values) value = gelu(value, precision);
    }
    if (bits & kBiasGradient) store_sums(result);
    if (bits & kSumOfA) store_sums(load<double>(a));
    if (bits & kSumOfB) store_sums(load<double>(b.transposed()));
  }

  // The elements of `auxiliary` are then bytes.
  View mask() const {
    View bytes = auxiliary;
    bytes.rows = (auxiliary.rows + 7) / 8;
    return bytes;
  }

  void store_mask(Matrix<double>& result) const {
    Matrix<double> bytes(mask().rows, result.columns);
    for (int64_t column = 0; column < result.columns; ++column) {
      for (int64_t row = 0; row < result.rows; ++row) {
        if (result.at(row, column) > 0) bytes.at(row / 8, column) += int8_t(1 << row % 8);
      }
    }
    store(mask(), bytes);
  }

  void apply_mask(Matrix<double>& result) const {
    Matrix<double> bytes = load<double>(mask());
    for (int64_t column = 0; column < result.columns; ++column) {
      for (int64_t row = 0; row < result.rows; ++row) {
        if (!(int(bytes.at(row / 8, column)) >> row % 8 & 1)) result.at(row, column) = 0;
      }
    }
  }

  void store_sums(const Matrix<double>& matrix) const {
    store(vector(bias, bias_element, matrix.rows), row_sums(matrix));
  }
};

}  // namespace hipport::cpu::libraries::blas

#endif
