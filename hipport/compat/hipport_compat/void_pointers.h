// Arithmetic on pointers to void, which steps in bytes as in GNU C and gives a pointer to void again.
#ifndef HIPPORT_VOID_POINTERS_H
#define HIPPORT_VOID_POINTERS_H

#include <stddef.h>

namespace hipport {

// `p + n` is written `p + in_bytes() + n`, and `p += n` is written `p += in_bytes(n)`.
struct in_bytes {
  ptrdiff_t count;
  constexpr explicit in_bytes(ptrdiff_t count = 0) : count(count) {}
};

#ifdef __HIP__
#pragma clang force_cuda_host_device begin
#endif

template <class Void>
struct byte_address {
  char *byte;
  Void *operator+(ptrdiff_t count) const { return byte + count; }
  Void *operator-(ptrdiff_t count) const { return byte - count; }
  template <class Other>
  ptrdiff_t operator-(Other *other) const {
    return byte - (char *)other;
  }
};

inline byte_address<void> operator+(void *pointer, in_bytes) { return {(char *)pointer}; }
inline byte_address<const void> operator+(const void *pointer, in_bytes) { return {(char *)pointer}; }

// A template or a macro may bring other pointers to the same place, and those step as before.
template <class T>
T *operator+(T *pointer, in_bytes) {
  return pointer;
}

template <class T>
T *&operator+=(T *&pointer, in_bytes step) {
  return pointer = pointer + in_bytes() + step.count;
}

template <class T>
T *&operator-=(T *&pointer, in_bytes step) {
  return pointer = pointer + in_bytes() - step.count;
}

#ifdef __HIP__
#pragma clang force_cuda_host_device end
#endif

}  // namespace hipport

#endif  // HIPPORT_VOID_POINTERS_H
