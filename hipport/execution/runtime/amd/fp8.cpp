// The hardware's 8-bit float conversions. gfx94x has AMD's own "fnuz" formats; later targets have the OCP ones.
#include <algorithm>
#include <cmath>
#include <optional>

#include "amd/intrinsic.h"
#include "target.h"

namespace hipport::cpu {
namespace {

class Float8 {
 public:
  explicit Float8(int mantissa_bits)
      : mantissa_bits_(mantissa_bits),
        is_fnuz_(target.has_fnuz_fp8),
        has_infinity_(!is_fnuz_ && mantissa_bits == 2),
        lowest_exponent_((mantissa_bits == 3 ? -6 : -14) - is_fnuz_),
        largest_(is_fnuz_        ? 0x7f
                 : has_infinity_ ? 0x7b
                                 : 0x7e) {}

  float decode(uint8_t bits) const {
    int magnitude = bits & 0x7f, exponent = magnitude >> mantissa_bits_;
    if (is_fnuz_ && bits == 0x80) return NAN;
    float value = has_infinity_ && magnitude == largest_ + 1 ? INFINITY : NAN;
    if (magnitude <= largest_) {
      int steps = std::max(exponent - 1, 0);
      value = std::ldexp(magnitude - (steps << mantissa_bits_), lowest_exponent_ + steps - mantissa_bits_);
    }
    return bits & 0x80 ? -value : value;
  }

  // Rounds to nearest even, or with `noise` stochastically. Nothing saturates: callers clamp first if they want that.
  uint32_t encode(float value, std::optional<uint32_t> noise = std::nullopt) const {
    uint32_t sign = std::signbit(value) ? 0x80 : 0;
    if (std::isnan(value)) return is_fnuz_ ? 0x80 : sign | 0x7f;
    int magnitude = largest_ + 1;
    if (std::isfinite(value)) {
      int exponent = std::max(value == 0 ? lowest_exponent_ : std::ilogb(value), lowest_exponent_);
      double units = std::ldexp(double{std::fabs(value)}, mantissa_bits_ - exponent);
      units = noise ? std::floor(units + std::ldexp(*noise, -32)) : std::nearbyint(units);
      magnitude = std::min(((exponent - lowest_exponent_) << mantissa_bits_) + int(units), magnitude);
    }
    if (is_fnuz_ && magnitude % 0x80 == 0) return magnitude;  // There is one zero, and 0x80 is the NaN.
    return sign | magnitude;
  }

  uint64_t decode_pair(uint32_t word, bool high) const {
    const float pair[] = {decode(word >> 16 * high), decode(word >> (16 * high + 8))};
    return uint64_t{bits_as<uint32_t>(pair[1])} << 32 | bits_as<uint32_t>(pair[0]);
  }

  uint32_t encode_pair(float first, float second, uint32_t old, bool high) const {
    return (old & ~(0xffffu << 16 * high)) | (encode(second) << 8 | encode(first)) << 16 * high;
  }

  uint32_t encode_into(float value, uint32_t noise, uint32_t old, uint32_t byte) const {
    return (old & ~(0xffu << 8 * byte)) | encode(value, noise) << 8 * byte;
  }

 private:
  int mantissa_bits_;
  bool is_fnuz_, has_infinity_;
  int lowest_exponent_, largest_;
};

Float8 fp8() { return Float8(3); }
Float8 bf8() { return Float8(2); }

}  // namespace

extern "C" {

float AMDGCN(cvt_f32_fp8)(uint32_t word, uint32_t byte) { return fp8().decode(word >> 8 * byte); }
float AMDGCN(cvt_f32_bf8)(uint32_t word, uint32_t byte) { return bf8().decode(word >> 8 * byte); }
uint64_t AMDGCN(cvt_pk_f32_fp8)(uint32_t word, uint32_t high) { return fp8().decode_pair(word, high); }
uint64_t AMDGCN(cvt_pk_f32_bf8)(uint32_t word, uint32_t high) { return bf8().decode_pair(word, high); }

uint32_t AMDGCN(cvt_pk_fp8_f32)(float first, float second, uint32_t old, uint32_t high) {
  return fp8().encode_pair(first, second, old, high);
}

uint32_t AMDGCN(cvt_pk_bf8_f32)(float first, float second, uint32_t old, uint32_t high) {
  return bf8().encode_pair(first, second, old, high);
}

uint32_t AMDGCN(cvt_sr_fp8_f32)(float value, uint32_t noise, uint32_t old, uint32_t byte) {
  return fp8().encode_into(value, noise, old, byte);
}

uint32_t AMDGCN(cvt_sr_bf8_f32)(float value, uint32_t noise, uint32_t old, uint32_t byte) {
  return bf8().encode_into(value, noise, old, byte);
}

}  // extern "C"
}  // namespace hipport::cpu
