// Evaluates the arguments of a call in host code from right to left, as g++ does for nvcc. clang starts from the left.
#ifndef HIPPORT_ARGUMENT_ORDER_H
#define HIPPORT_ARGUMENT_ORDER_H

#include "base.h"

#if defined(__clang__) && defined(__cplusplus)
// A lambda is given the arguments in reverse, and puts them back. Temporaries live as long as in the plain call.
// The parentheses keep a subscript from starting with two brackets, which would be an attribute.
#define HIPPORT_RIGHT_TO_LEFT(callee, ...)                                               \
  ([&](HIPPORT_REVERSED(HIPPORT_PARAMETER, __VA_ARGS__)) -> decltype(auto) {             \
    return callee(HIPPORT_COUNTED(HIPPORT_PASSED_, __VA_ARGS__));                        \
  }(HIPPORT_REVERSED(HIPPORT_ARGUMENT, __VA_ARGS__)))

#define HIPPORT_PARAMETER(number, argument) auto &&hipport_##number
#define HIPPORT_ARGUMENT(number, argument) argument
#define HIPPORT_PASS(number) static_cast<decltype(hipport_##number)>(hipport_##number)
#define HIPPORT_TENTH(a, b, c, d, e, f, g, h, i, tenth, ...) tenth
#define HIPPORT_COUNTED(name, ...) \
  HIPPORT_TENTH(__VA_ARGS__, name##9, name##8, name##7, name##6, name##5, name##4, name##3, name##2, name##1, )
#define HIPPORT_REVERSED(each, ...) HIPPORT_COUNTED(HIPPORT_REVERSED_, __VA_ARGS__)(each, __VA_ARGS__)

// An argument's number counts from the right.
#define HIPPORT_REVERSED_1(each, first) each(1, first)
#define HIPPORT_REVERSED_2(each, first, ...) HIPPORT_REVERSED_1(each, __VA_ARGS__), each(2, first)
#define HIPPORT_REVERSED_3(each, first, ...) HIPPORT_REVERSED_2(each, __VA_ARGS__), each(3, first)
#define HIPPORT_REVERSED_4(each, first, ...) HIPPORT_REVERSED_3(each, __VA_ARGS__), each(4, first)
#define HIPPORT_REVERSED_5(each, first, ...) HIPPORT_REVERSED_4(each, __VA_ARGS__), each(5, first)
#define HIPPORT_REVERSED_6(each, first, ...) HIPPORT_REVERSED_5(each, __VA_ARGS__), each(6, first)
#define HIPPORT_REVERSED_7(each, first, ...) HIPPORT_REVERSED_6(each, __VA_ARGS__), each(7, first)
#define HIPPORT_REVERSED_8(each, first, ...) HIPPORT_REVERSED_7(each, __VA_ARGS__), each(8, first)
#define HIPPORT_REVERSED_9(each, first, ...) HIPPORT_REVERSED_8(each, __VA_ARGS__), each(9, first)
#define HIPPORT_PASSED_1 HIPPORT_PASS(1)
#define HIPPORT_PASSED_2 HIPPORT_PASS(2), HIPPORT_PASSED_1
#define HIPPORT_PASSED_3 HIPPORT_PASS(3), HIPPORT_PASSED_2
#define HIPPORT_PASSED_4 HIPPORT_PASS(4), HIPPORT_PASSED_3
#define HIPPORT_PASSED_5 HIPPORT_PASS(5), HIPPORT_PASSED_4
#define HIPPORT_PASSED_6 HIPPORT_PASS(6), HIPPORT_PASSED_5
#define HIPPORT_PASSED_7 HIPPORT_PASS(7), HIPPORT_PASSED_6
#define HIPPORT_PASSED_8 HIPPORT_PASS(8), HIPPORT_PASSED_7
#define HIPPORT_PASSED_9 HIPPORT_PASS(9), HIPPORT_PASSED_8
#else
#define HIPPORT_RIGHT_TO_LEFT(callee, ...) callee(__VA_ARGS__)
#endif

#endif  // HIPPORT_ARGUMENT_ORDER_H
