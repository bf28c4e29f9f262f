// For C++ that nvcc accepts and clang does not, or that collides with what only HIP declares.
#ifndef HIPPORT_DIALECT_H
#define HIPPORT_DIALECT_H

#include "base.h"

#ifdef __clang__
// nvcc only warns when braces narrow a value, as in dim3{n, 1, 1} with an int.
#pragma clang diagnostic ignored "-Wc++11-narrowing"

// Of otherwise equal overloads, clang calls the one with the most enable_if attributes. The first mark is for a helper
// that replaces HIP's function, and the second for a project's function, which replaces both.
#define HIPPORT_BEFORE_HIP __attribute__((enable_if(true, "")))
#define HIPPORT_PREFERRED __attribute__((enable_if(true, ""), enable_if(true, "")))
#else
// Other compilers have no such tie-break, and report an ambiguous call.
#define HIPPORT_PREFERRED
#endif

// Marks a function for both sides that calls host code. clang compiles an inline one only if a kernel uses it.
#ifdef __HIP_DEVICE_COMPILE__
#define HIPPORT_ON_DEMAND inline
#else
#define HIPPORT_ON_DEMAND
#endif

// Follows a static device variable. Host code has to name it before any kernel does, or clang gives it two symbols.
#ifdef __CLANG_RDC__
#define HIPPORT_NAMED_BY_HOST(variable) \
  __attribute__((unused)) static auto hipport_address_of_##variable() { return __builtin_addressof(variable); }
#else
#define HIPPORT_NAMED_BY_HOST(variable)
#endif

#endif  // HIPPORT_DIALECT_H
