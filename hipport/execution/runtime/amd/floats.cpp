// Floating-point instructions that the host lacks or defines differently.
//
// The hardware's approximations (rcp, rsq, exp2, log, sin) are computed exactly here, which hides their error.
#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>

#include "amd/intrinsic.h"

namespace hipport::cpu {
namespace {

double from_half(uint32_t bits) { return bits_as<_Float16>(bits); }
uint32_t to_half(double value) { return bits_as<uint16_t>(static_cast<_Float16>(value)); }

uint32_t to_half_toward_zero(float value) {
  uint32_t bits = to_half(value);
  return std::fabs(from_half(bits)) > std::fabs(value) ? bits - 1 : bits;
}

// The transcendental unit neither takes nor gives single-precision denormals.
float flushed(float value) { return std::fpclassify(value) == FP_SUBNORMAL ? std::copysign(0.0f, value) : value; }

// A NaN loses to a number, and -0 is below +0.
template <class T>
T minimum(T a, T b) {
  return std::isnan(b) || a < b || (a == b && std::signbit(a)) ? a : b;
}

template <class T>
T maximum(T a, T b) {
  return std::isnan(b) || a > b || (a == b && !std::signbit(a)) ? a : b;
}

template <class T>
T median(T a, T b, T c) {
  if (std::isnan(a) || std::isnan(b) || std::isnan(c)) return minimum(minimum(a, b), c);
  return maximum(minimum(a, b), minimum(maximum(a, b), c));
}

template <class T>
T fraction(T value) {
  return std::isfinite(value) ? std::min(value - std::floor(value), std::nextafter(T{1}, T{0})) : T{NAN};
}

template <class T>
int exponent_of(T value) {
  return std::isfinite(value) && value != 0 ? std::ilogb(value) + 1 : 0;
}

template <class Integer>
Integer saturated(double value) {
  using Limits = std::numeric_limits<Integer>;
  return std::isnan(value) ? 0 : Integer(std::clamp<double>(value, Limits::min(), Limits::max()));
}

// There is no such instruction: the compiler converts the halves one by one, and each saturates on its own.
template <class High, class T>
uint64_t to_64_bits(T value) {
  value = std::trunc(value);
  T high = std::floor(value * T{0x1p-32}), low = std::fma(high, T{-0x1p32}, value);
  return uint64_t(saturated<High>(high)) << 32 | saturated<uint32_t>(low);
}

// The binary digits of 2/pi.
constexpr uint64_t kTwoOverPi[] = {
    0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561, 0xb7246e3a424dd2e0,
    0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484, 0xe99c7026b45f7e41, 0x3991d639835339f4,
    0x9c845f8bbdf9283b, 0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
    0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab,
};

}  // namespace

extern "C" {

float AMDGCN(rcp_f32)(float x) { return flushed(1 / flushed(x)); }
double AMDGCN(rcp_f64)(double x) { return 1 / x; }
uint32_t AMDGCN(rcp_f16)(uint32_t x) { return to_half(1 / from_half(x)); }
float AMDGCN(rsq_f32)(float x) { return 1 / std::sqrt(double{flushed(x)}); }
double AMDGCN(rsq_f64)(double x) { return 1 / std::sqrt(x); }
uint32_t AMDGCN(rsq_f16)(uint32_t x) { return to_half(1 / std::sqrt(from_half(x))); }
float AMDGCN(sqrt_f32)(float x) { return std::sqrt(flushed(x)); }
double AMDGCN(sqrt_f64)(double x) { return std::sqrt(x); }
uint32_t AMDGCN(sqrt_f16)(uint32_t x) { return to_half(std::sqrt(from_half(x))); }
float AMDGCN(exp2_f32)(float x) { return flushed(std::exp2(x)); }
uint32_t AMDGCN(exp2_f16)(uint32_t x) { return to_half(std::exp2(from_half(x))); }
float AMDGCN(log_f32)(float x) { return std::log2(flushed(x)); }
uint32_t AMDGCN(log_f16)(uint32_t x) { return to_half(std::log2(from_half(x))); }
// The angle is in turns.
float AMDGCN(sin_f32)(float x) { return std::sin(2 * M_PI * std::remainder(x, 1.0)); }
float AMDGCN(cos_f32)(float x) { return std::cos(2 * M_PI * std::remainder(x, 1.0)); }

float AMDGCN(fmed3_f32)(float a, float b, float c) { return median(a, b, c); }
uint32_t AMDGCN(fmed3_f16)(uint32_t a, uint32_t b, uint32_t c) {
  return to_half(median(from_half(a), from_half(b), from_half(c)));
}
float AMDGCN(fract_f32)(float x) { return fraction(x); }
double AMDGCN(fract_f64)(double x) { return fraction(x); }
float AMDGCN(frexp_mant_f32)(float x) { return std::ldexp(x, -exponent_of(x)); }
double AMDGCN(frexp_mant_f64)(double x) { return std::ldexp(x, -exponent_of(x)); }
int AMDGCN(frexp_exp_i32_f32)(float x) { return exponent_of(x); }
int AMDGCN(frexp_exp_i32_f64)(double x) { return exponent_of(x); }
float AMDGCN(fmul_legacy)(float a, float b) { return a == 0 || b == 0 ? 0 : a * b; }
uint32_t AMDGCN(cvt_pkrtz)(float low, float high) { return to_half_toward_zero(high) << 16 | to_half_toward_zero(low); }

float AMDGCN(fdot2)(uint32_t a, uint32_t b, float sum, uint32_t clamp) {
  float result = from_half(a) * from_half(b) + from_half(a >> 16) * from_half(b >> 16) + sum;
  return clamp ? minimum(maximum(result, 0.0f), 1.0f) : result;
}

// 53 digits of 2/pi for reducing a large angle, starting at the first that matters for it.
double AMDGCN(trig_preop_f64)(double angle, uint32_t segment) {
  int exponent = bits_as<uint64_t>(angle) >> 52 & 0x7ff;
  size_t first = segment % 32 * 53 + std::max(exponent - 1077, 0);
  uint64_t digits = 0;
  for (size_t bit = first; bit < first + 53; bit++) {
    digits = digits << 1 | (bit / 64 < std::size(kTwoOverPi) ? kTwoOverPi[bit / 64] >> (63 - bit % 64) & 1 : 0);
  }
  return std::ldexp(double(digits), (exponent >= 1968 ? 128 : 0) - 53 - int(first));
}

float hipport_llvm_minnum_f32(float a, float b) { return minimum(a, b); }
double hipport_llvm_minnum_f64(double a, double b) { return minimum(a, b); }
uint32_t hipport_llvm_minnum_f16(uint32_t a, uint32_t b) { return to_half(minimum(from_half(a), from_half(b))); }
float hipport_llvm_maxnum_f32(float a, float b) { return maximum(a, b); }
double hipport_llvm_maxnum_f64(double a, double b) { return maximum(a, b); }
uint32_t hipport_llvm_maxnum_f16(uint32_t a, uint32_t b) { return to_half(maximum(from_half(a), from_half(b))); }

// ROCm 7 widens with a cast, so the optimiser takes the extreme of two such floats in bf16 itself.
uint32_t hipport_llvm_minnum_bf16(uint32_t a, uint32_t b) {
  return bits_as<uint32_t>(minimum(bits_as<float>(a << 16), bits_as<float>(b << 16))) >> 16;
}
uint32_t hipport_llvm_maxnum_bf16(uint32_t a, uint32_t b) {
  return bits_as<uint32_t>(maximum(bits_as<float>(a << 16), bits_as<float>(b << 16))) >> 16;
}

// Through float, as the host would do it, this would round twice.
uint32_t hipport_llvm_fma_f16(uint32_t a, uint32_t b, uint32_t c) {
  return to_half(from_half(a) * from_half(b) + from_half(c));
}

uint64_t hipport_amd_fptoui_float(float x) { return to_64_bits<uint32_t>(x); }
uint64_t hipport_amd_fptoui_double(double x) { return to_64_bits<uint32_t>(x); }
uint64_t hipport_amd_fptosi_double(double x) { return to_64_bits<int32_t>(x); }
uint64_t hipport_amd_fptosi_float(float x) {
  uint64_t magnitude = to_64_bits<uint32_t>(std::fabs(x));
  return std::signbit(x) ? -magnitude : magnitude;
}

// The compiler calls these two for bf16, and libgcc has them only since GCC 13.
__bf16 __truncsfbf2(float value) {
  uint32_t bits = bits_as<uint32_t>(value);
  return bits_as<__bf16>(std::isnan(value) ? bits >> 16 | 0x40 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16);
}

__bf16 __truncdfbf2(double value) {
  // Rounding to odd first keeps the second rounding right.
  float nearest = value;
  uint32_t bits = bits_as<uint32_t>(nearest);
  if (nearest != value && !std::isnan(value)) bits = (bits - (std::fabs(nearest) > std::fabs(value))) | 1;
  return __truncsfbf2(bits_as<float>(bits));
}

}  // extern "C"
}  // namespace hipport::cpu
