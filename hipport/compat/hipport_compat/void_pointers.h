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
  ptrdiff_t operator-(const void *other) const { return byte - static_cast<const char *>(other); }
};

template <class Void>
byte_address<Void> operator+(Void *pointer, in_bytes) {
  return {(char *)pointer};
}

template <class Void>
Void *&operator+=(Void *&pointer, in_bytes step) {
  return pointer = pointer + in_bytes() + step.count;
}

template <class Void>
Void *&operator-=(Void *&pointer, in_bytes step) {
  return pointer = pointer + in_bytes() - step.count;
}

#ifdef __HIP__
#pragma clang force_cuda_host_device end
#endif

}  // namespace hipport

#endif  // HIPPORT_VOID_POINTERS_H
