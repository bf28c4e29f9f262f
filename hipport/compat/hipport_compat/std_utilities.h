// The standard headers that come with CUB and Thrust, and not with hipCUB and rocThrust.
#ifndef HIPPORT_STD_UTILITIES_H
#define HIPPORT_STD_UTILITIES_H

#include "std_basics.h"

#ifdef __cplusplus
#include <memory>
#if __cplusplus >= 201703L
#include <optional>
#endif
#endif

#endif  // HIPPORT_STD_UTILITIES_H
