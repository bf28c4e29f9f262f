// Perturbs rounding, so that `hipport verify` can measure how far rounding alone moves each result.
#include <fenv.h>

#include <cmath>
#include <cstring>

#include "core/options.h"
#include "shaking.h"

namespace hipport::cpu {
namespace {

// Whether an operation has rounded since the last call.
bool take_inexact_flag() {
#if defined(__x86_64__) && !defined(HIPPORT_CPU_PORTABLE)
  // The C library would also go through the x87 unit, which takes ten times as long.
  const unsigned status = __builtin_ia32_stmxcsr();
  if (status & FE_INEXACT) __builtin_ia32_ldmxcsr(status & ~FE_INEXACT);
  return status & FE_INEXACT;
#else
  return fetestexcept(FE_INEXACT) && !feclearexcept(FE_INEXACT);
#endif
}

// Between -1 and 1, and never so near 0 that it would be rounded away. Like real rounding it depends on the value
// alone, so runs repeat. Seeds s and -s are opposites.
double random_share(double value, uint32_t site) {
  uint64_t bits;
  std::memcpy(&bits, &value, sizeof bits);
  const int seed = options().shake_seed;
  bits += (uint64_t{site} << 8 | std::abs(seed)) * 0x9e3779b97f4a7c15;
  for (int round = 0; round < 2; round++) bits = (bits ^ bits >> 31) * 0xd6e8feb86659fd93;
  const double share = int32_t(bits >> 32) * (seed < 0 ? -0x1p-31 : 0x1p-31);
  return 0.75 * share + std::copysign(0.25, share);
}

// Math libraries round to a whole number by adding 1.5 times the power of two at which a ULP is 1.
bool rounds_on_purpose(double value, int fraction_bits) {
  const double power = uint64_t{1} << fraction_bits;
  return fraction_bits > 10 && std::fabs(std::fabs(value) - 1.5 * power) < power / 128;
}

}  // namespace

bool is_shaking() { return options().shake_seed; }

void forget_rounding() {
  if (is_shaking()) take_inexact_flag();
}

double shaken(double value, int fraction_bits, uint32_t site) {
  if (!is_shaking()) return value;
  // 16-bit floats have too few digits for the full amount.
  const double ulp = fraction_bits > 10 ? options().shake_ulp : std::fmin(options().shake_ulp / 4, 8);
  const double moved = value * (1 + random_share(value, site) * ulp / double(uint64_t{1} << fraction_bits));
  const volatile double result = fraction_bits == 23 ? float(moved) : moved;
  take_inexact_flag();
  return result;
}

double shaken_if_inexact(double value, int fraction_bits, uint32_t site) {
  if (!is_shaking() || !take_inexact_flag()) return value;
  if (!rounds_on_purpose(value, fraction_bits)) return shaken(value, fraction_bits, site);
  take_inexact_flag();
  return value;
}

}  // namespace hipport::cpu
