// Matrices of any of cuBLASLt's real types, as the fallback reads and writes them.
#ifndef HIPPORT_BLAS_LT_VIEWS_H
#define HIPPORT_BLAS_LT_VIEWS_H

#include "blas_lt_records.h"

#if defined(__cplusplus) && __has_include(<hipblaslt/hipblaslt.h>)
#include <cstdint>

HIPPORT_HOST_BEGIN

// A place in a batch of matrices, or their size.
struct LtIndex {
  int64_t row, column, batch;

  __host__ __device__ int64_t count() const { return row * column * batch; }
  __host__ __device__ LtIndex nth(int64_t n) const { return {n % row, n / row % column, n / row / column}; }
};

// By number, since ROCm 6.4's header lacks some.
enum LtNarrowType { ltE4M3 = 28, ltE5M2 = 29, ltE8M0 = 30, ltE2M1 = 33 };

// Zero for a type that the fallback does not serve.
inline int ltBitsOf(int type) {
  switch (type) {
    case HIP_R_64F: return 64;
    case HIP_R_32F:
    case HIP_R_32I: return 32;
    case HIP_R_16F:
    case HIP_R_16BF: return 16;
    case HIP_R_8I:
    case HIP_R_8U:
    case ltE4M3:
    case ltE5M2:
    case ltE8M0: return 8;
    default: return type == ltE2M1 ? 4 : 0;
  }
}

// A floating format narrower than float, by its bits: host compilers have no types for these.
// Codes above `top` are NaN. It stands for infinity in a format that has one.
template <int exponent_bits, int fraction_bits, uint32_t top>
struct LtFormat {
  enum : uint32_t { kSign = 1u << (exponent_bits + fraction_bits), kOne = 1u << fraction_bits };
  enum : int { kBias = (1 << (exponent_bits - 1)) - 1, kDropped = 23 - fraction_bits };

  __host__ __device__ static float widen(uint32_t code) {
    uint32_t size = code & (kSign - 1), bits = (size << kDropped) + (uint32_t(127 - kBias) << 23);
    if (size >= top + (top % kOne != 0)) bits = size == top ? 0x7f800000 : 0x7fc00000;
    float value;
    __builtin_memcpy(&value, &bits, sizeof value);
    if (kBias != 127 && size < kOne) value = __builtin_ldexpf(float(size), 1 - kBias - fraction_bits);
    return code & kSign ? -value : value;
  }

  // To the nearest, with ties to even. What is too large becomes `limit`.
  __host__ __device__ static uint32_t narrow(float value, uint32_t limit = top) {
    uint32_t bits;
    __builtin_memcpy(&bits, &value, sizeof bits);
    uint32_t size = bits & 0x7fffffff, sign = bits >> 31 ? uint32_t(kSign) : 0;
    if (size > 0x7f800000) return kSign - 1;
    if (kBias != 127 && size < uint32_t(128 - kBias) << 23) {
      return sign | uint32_t(__builtin_rintf(__builtin_ldexpf(__builtin_fabsf(value), kBias - 1 + fraction_bits)));
    }
    size += (1u << (kDropped - 1)) - 1 + (size >> kDropped & 1);
    size = (size >> kDropped) - (uint32_t(127 - kBias) << fraction_bits);
    return sign | (size < limit ? size : limit);
  }
};

struct LtView {
  void* data;  // If null, every element is `constant`.
  int type;
  LtIndex size, step;  // Steps count elements. One of zero repeats an element.
  double constant;

  static LtView filled(double value) { return {nullptr, HIP_R_64F, {}, {}, value}; }
  static LtView packed(const void* data, int type, LtIndex size) {
    return {const_cast<void*>(data), type, size, {1, size.row, size.row * size.column}, 0};
  }

  LtView transposed() const {
    return {data, type, {size.column, size.row, size.batch}, {step.column, step.row, step.batch}, constant};
  }
  LtView part(LtIndex first, LtIndex extent) const {
    return {data ? static_cast<char*>(data) + offset(first) * ltBitsOf(type) / 8 : data, type, extent, step, constant};
  }
  // From the first element to the last.
  size_t bytes() const {
    return size_t((offset({size.row - 1, size.column - 1, size.batch - 1}) + 1) * ltBitsOf(type) + 7) / 8;
  }

  __host__ __device__ int64_t offset(LtIndex at) const {
    return at.row * step.row + at.column * step.column + at.batch * step.batch;
  }

  template <class Real>
  __host__ __device__ Real get(LtIndex at) const {
    if (!data) return Real(constant);
    int64_t n = offset(at);
    switch (type) {
      case HIP_R_64F: return Real(element<double>(n));
      case HIP_R_32F: return element<float>(n);
      case HIP_R_32I: return Real(element<int32_t>(n));
      case HIP_R_16BF: return Brain::widen(element<uint16_t>(n));
      default: return getRare(data, type, n);
    }
  }

  // Integers and 8-bit floats saturate.
  template <class Real>
  __host__ __device__ void put(LtIndex at, Real value) const {
    int64_t n = offset(at);
    switch (type) {
      case HIP_R_64F: element<double>(n) = value; break;
      case HIP_R_32F: element<float>(n) = float(value); break;
      case HIP_R_32I: element<int32_t>(n) = int32_t(clamped(__builtin_rint(value), 2147483647.0)); break;
      case HIP_R_8I: element<int8_t>(n) = int8_t(clamped(__builtin_rintf(float(value)), 127.0f)); break;
      case HIP_R_16BF: element<uint16_t>(n) = uint16_t(Brain::narrow(float(value))); break;
      case HIP_R_16F: element<uint16_t>(n) = uint16_t(Half::narrow(float(value))); break;
      case ltE4M3: element<uint8_t>(n) = uint8_t(E4M3::narrow(float(value))); break;
      default: element<uint8_t>(n) = uint8_t(E5M2::narrow(float(value), 0x7b));
    }
  }

  template <class T>
  __host__ __device__ T& element(int64_t n) const {
    return static_cast<T*>(data)[n];
  }

 private:
  using Brain = LtFormat<8, 7, 0x7f80>;
  using Half = LtFormat<5, 10, 0x7c00>;
  using E5M2 = LtFormat<5, 2, 0x7c>;
  using E4M3 = LtFormat<4, 3, 0x7e>;
  using E2M1 = LtFormat<2, 1, 0x7>;

  // Out of line, or each use would carry all these formats.
  __attribute__((noinline)) __host__ __device__ static float getRare(const void* start, int kind, int64_t n) {
    if (kind == HIP_R_16F) return Half::widen(static_cast<const uint16_t*>(start)[n]);
    uint32_t code = static_cast<const uint8_t*>(start)[kind == ltE2M1 ? n / 2 : n];
    switch (kind) {
      case ltE4M3: return E4M3::widen(code);
      case ltE5M2: return E5M2::widen(code);
      case ltE8M0: return code == 255 ? Brain::widen(0x7fff) : __builtin_ldexpf(1, int(code) - 127);
      case ltE2M1: return E2M1::widen(n % 2 ? code >> 4 : code);
      default: return int8_t(code);
    }
  }

  template <class Real>
  __host__ __device__ static Real clamped(Real value, Real most) {
    return value > most ? most : value >= -most - 1 ? value : value < 0 ? -most - 1 : 0;
  }
};

HIPPORT_HOST_END
#endif

#endif  // HIPPORT_BLAS_LT_VIEWS_H
