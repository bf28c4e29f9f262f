// For a project that overloads, or redefines, a CUDA function that a helper serves.
//
// A qualified call such as hipport::ldcs would not see the project's overloads. So they and all calls are renamed to
// hipport_ldcs, and this forwarder makes the helper one more overload of that name.
#ifndef HIPPORT_OVERLOAD_H
#define HIPPORT_OVERLOAD_H

#include "base.h"

#ifdef __HIPCC__
#define HIPPORT_FORWARDER __host__ __device__ __forceinline__
// Without this, passing a value that only some lanes have set would be undefined.
#define HIPPORT_FORWARDED __attribute__((maybe_undef))
#else
#define HIPPORT_FORWARDER inline
#define HIPPORT_FORWARDED
#endif

#if defined(__cplusplus)
extern "C++" {
namespace hipport {
namespace forwarding {

// A literal 0 or NULL is a mere integer once it has been forwarded. This makes it a null pointer again.
template <class Integer>
struct Literal {
  Integer value;
  HIPPORT_FORWARDER operator Integer() const { return value; }
  template <class T>
  HIPPORT_FORWARDER operator T*() const {
    if (value != 0) __builtin_trap();
    return nullptr;
  }
};

template <class T>
HIPPORT_FORWARDER T restored(T argument) {
  return argument;
}
HIPPORT_FORWARDER Literal<int> restored(int argument) { return {argument}; }
HIPPORT_FORWARDER Literal<long> restored(long argument) { return {argument}; }

}  // namespace forwarding
}  // namespace hipport
}

// The arguments go to the helper as they are, or failing that, with their literals restored.
#define HIPPORT_OVERLOADABLE(alias, helper)                                                                       \
  extern "C++" {                                                                                                  \
  template <class... Arguments>                                                                                   \
  HIPPORT_FORWARDER auto alias##_call(int, HIPPORT_FORWARDED Arguments... all) -> decltype(helper(all...)) {      \
    return helper(all...);                                                                                        \
  }                                                                                                               \
  template <class... Arguments>                                                                                   \
  HIPPORT_FORWARDER auto alias##_call(long, Arguments... all)                                                     \
      -> decltype(helper(hipport::forwarding::restored(all)...)) {                                                \
    return helper(hipport::forwarding::restored(all)...);                                                         \
  }                                                                                                               \
  template <class... Arguments>                                                                                   \
  HIPPORT_FORWARDER auto alias(HIPPORT_FORWARDED Arguments... all) -> decltype(alias##_call(0, all...)) {         \
    return alias##_call(0, all...);                                                                               \
  }                                                                                                               \
  }
#else
#define HIPPORT_OVERLOADABLE(alias, helper)
#endif

#endif  // HIPPORT_OVERLOAD_H
