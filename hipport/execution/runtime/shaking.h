// Perturbed rounding. `site` tells operations apart, so that equal results of two do not move together.
#ifndef HIPPORT_CPU_SHAKING_H
#define HIPPORT_CPU_SHAKING_H

#include <stdint.h>

namespace hipport::cpu {

bool is_shaking();
// Moved by a few units in the last of `fraction_bits` places.
double shaken(double value, int fraction_bits, uint32_t site);
// The same for the result of the operation just done. An exact one, such as a count or an index, stays.
double shaken_if_inexact(double value, int fraction_bits, uint32_t site);
// Before a block, whose first result would otherwise answer for what the host has rounded.
void forget_rounding();

}  // namespace hipport::cpu

#endif
