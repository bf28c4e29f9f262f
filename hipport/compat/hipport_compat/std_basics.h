// The standard headers that come with libcu++ and cooperative groups, and not with their ports.
#ifndef HIPPORT_STD_BASICS_H
#define HIPPORT_STD_BASICS_H

#include "base.h"

#ifdef __cplusplus
#include <cfloat>
#include <chrono>
#include <cstring>
#include <iterator>
#endif

#endif  // HIPPORT_STD_BASICS_H
