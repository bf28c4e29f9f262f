// PTX's loads, stores, atomics, fences and copies.
#ifndef HIPPORT_PTX_MEMORY_H
#define HIPPORT_PTX_MEMORY_H
#include "address_spaces.h"
#include "async_copy.h"
#include "atomic_operations.h"
#include "cache_hints.h"
#include "ptx.h"

#ifdef __HIPCC__
namespace hipport {
namespace ptx {

// The pointer for an address in each state space. Constant memory is global memory on AMD.
HIPPORT_PTX void* generic(In<uint64_t> address, In<int64_t> offset = 0) {
  return reinterpret_cast<char*>(address.value) + offset.value;
}
HIPPORT_PTX void* global(In<uint64_t> address, In<int64_t> offset = 0) {
  typedef __attribute__((address_space(1))) char* GlobalPointer;
  return (char*)reinterpret_cast<GlobalPointer>(address.value) + offset.value;
}
HIPPORT_PTX void* shared(In<uint32_t> address, In<int32_t> offset = 0) {
  return cvta_shared_to_generic(address.value + offset.value);
}
HIPPORT_PTX void* local(In<uint32_t> address, In<int32_t> offset = 0) {
  return cvta_local_to_generic(address.value + offset.value);
}

namespace inner {

template <Modifier... M>
constexpr int scope = has<cta, M...> ? __HIP_MEMORY_SCOPE_WORKGROUP
                      : has<sys, M...> ? __HIP_MEMORY_SCOPE_SYSTEM
                                       : __HIP_MEMORY_SCOPE_AGENT;

template <Modifier... M>
constexpr int order = has<acq_rel, M...>   ? __ATOMIC_ACQ_REL
                      : has<acquire, M...> ? __ATOMIC_ACQUIRE
                      : has<release, M...> ? __ATOMIC_RELEASE
                                           : __ATOMIC_RELAXED;

template <Modifier... M>
constexpr bool is_ordered = has<relaxed, M...> || order<M...> != __ATOMIC_RELAXED;

// PTX wants every access aligned to its whole size, so it can move as that many bytes at once.
template <class T>
struct alignas(sizeof(T)) Aligned {
  T value;
};

template <class T>
using Word = typename detail::Unit<sizeof(T)>::type;

}  // namespace inner

template <class T, int Count, Modifier... M>
HIPPORT_PTX Vector<T, Count> ld(const void* address) {
  using Whole = inner::Aligned<Vector<T, Count>>;
  const Whole* whole = static_cast<const Whole*>(address);
  if constexpr (has<cs, M...> || has<lu, M...>) return ldcs(whole).value;
  if constexpr (has<cg, M...>) return ldcg(whole).value;
  if constexpr (has<cv, M...>) return ldcv(whole).value;
  Vector<T, Count> result;
  if constexpr (inner::is_ordered<M...> || has<volatile_, M...>) {
    typedef inner::Word<T> Word __attribute__((may_alias));
    const Word* words = static_cast<const Word*>(address);
    for (int i = 0; i < Count; ++i) {
      result.item[i] = as<T>(has<volatile_, M...>
                                 ? Word{static_cast<const volatile Word*>(words)[i]}
                                 : __hip_atomic_load(words + i, inner::order<M...>, inner::scope<M...>));
    }
  } else {
    __builtin_memcpy(&result, whole, sizeof result);
  }
  return result;
}

template <class T, int Count, Modifier... M>
HIPPORT_PTX void st(void* address, const Vector<T, Count>& values) {
  using Whole = inner::Aligned<Vector<T, Count>>;
  Whole* whole = static_cast<Whole*>(address);
  if constexpr (has<cs, M...>) return stcs(whole, {values});
  if constexpr (has<cg, M...>) return stcg(whole, {values});
  if constexpr (has<wt, M...>) return stwt(whole, {values});
  if constexpr (inner::is_ordered<M...> || has<volatile_, M...>) {
    typedef inner::Word<T> Word __attribute__((may_alias));
    Word* words = static_cast<Word*>(address);
    for (int i = 0; i < Count; ++i) {
      if (has<volatile_, M...>) {
        static_cast<volatile Word*>(words)[i] = as<Word>(values.item[i]);
      } else {
        __hip_atomic_store(words + i, as<Word>(values.item[i]), inner::order<M...>, inner::scope<M...>);
      }
    }
  } else {
    __builtin_memcpy(whole, &values, sizeof values);
  }
}

template <class T, Modifier... M>
HIPPORT_PTX void st(void* address, In<T> value) {
  st<T, 1, M...>(address, Vector<T, 1>{{value}});
}

template <class T, Modifier... M>
HIPPORT_PTX T atom_cas(void* address, In<T> expected, In<T> desired) {
  constexpr int on_failure = has<acquire, M...> || has<acq_rel, M...> ? __ATOMIC_ACQUIRE : __ATOMIC_RELAXED;
  __hip_atomic_compare_exchange_strong(static_cast<T*>(address), &expected.value, desired.value, inner::order<M...>,
                                       on_failure, inner::scope<M...>);
  return expected;
}

// Any other update, as a loop: the value at `address` becomes update(old value, operand). Returns the old value.
template <class T, Modifier... M, class Update>
HIPPORT_PTX T atom_with(void* address, In<T> operand, Update update) {
  using Bits = std::conditional_t<sizeof(T) == 2, uint16_t, uint32_t>;
  Bits seen = ld<Bits, 1, relaxed>(address).item[0], expected;
  do {
    expected = seen;
    seen = atom_cas<Bits, M...>(address, expected, update(as<T>(expected), operand.value));
  } while (seen != expected);
  return as<T>(seen);
}

template <class T, Modifier... M>
HIPPORT_PTX T atom(void* address, In<T> operand) {
  constexpr int order = inner::order<M...>, scope = inner::scope<M...>;
  T* const target = static_cast<T*>(address);
  if constexpr (has<add_, M...>) return atomics::fetch<atomics::Add, scope>(target, operand.value, order);
  if constexpr (has<min_, M...>) return atomics::fetch<atomics::Min, scope>(target, operand.value, order);
  if constexpr (has<max_, M...>) return atomics::fetch<atomics::Max, scope>(target, operand.value, order);
  if constexpr (has<and_, M...>) return atomics::fetch<atomics::And, scope>(target, operand.value, order);
  if constexpr (has<or_, M...>) return atomics::fetch<atomics::Or, scope>(target, operand.value, order);
  if constexpr (has<xor_, M...>) return atomics::fetch<atomics::Xor, scope>(target, operand.value, order);
  if constexpr (has<exch, M...>) return __hip_atomic_exchange(target, operand.value, order, scope);
  if constexpr (has<inc, M...>) {
    return atom_with<T, M...>(target, operand, [](T old, T top) { return old >= top ? 0 : old + 1; });
  }
  if constexpr (has<dec, M...>) {
    return atom_with<T, M...>(target, operand, [](T old, T top) { return old == 0 || old > top ? top : old - 1; });
  }
}

// Always the strongest order, which serves for the others.
template <Modifier Scope>
HIPPORT_PTX void fence() {
  if (Scope == cta) return __threadfence_block();
  if (Scope == sys) return __threadfence_system();
  __threadfence();
}

// cp.async as a plain copy. Only `present` bytes are read, and the rest become zero.
HIPPORT_PTX void cp_async(void* to, const void* from, In<uint32_t> size, In<uint32_t> present = ~0u) {
  pipeline_memcpy_async(to, from, size.value, present.value < size.value ? size.value - present.value : 0);
}

// The form whose last operand is a predicate that asks for zeros only.
HIPPORT_PTX void cp_async_unless(void* to, const void* from, In<uint32_t> size, In<bool> zeros) {
  cp_async(to, from, size, zeros.value ? 0 : size.value);
}

}  // namespace ptx
}  // namespace hipport
#endif
#endif
