// libcu++'s atomic objects and references, which carry a thread scope, for host and device code.
#ifndef HIPPORT_ATOMIC_H
#define HIPPORT_ATOMIC_H
#include "atomic_operations.h"

#ifdef __HIPCC__
#include <atomic>
#include <cstddef>
#include <type_traits>

// Nothing is left in it, but a using-directive may still name it.
namespace cuda {}

namespace hipport {

enum thread_scope {
  thread_scope_system = __HIP_MEMORY_SCOPE_SYSTEM,
  thread_scope_device = __HIP_MEMORY_SCOPE_AGENT,
  thread_scope_block = __HIP_MEMORY_SCOPE_WORKGROUP,
  thread_scope_thread = __HIP_MEMORY_SCOPE_SINGLETHREAD,
};

namespace detail {

// Lets other wavefronts run while this one polls.
__host__ __device__ __forceinline__ void pause() {
#ifdef __HIP_DEVICE_COMPILE__
  __builtin_amdgcn_s_sleep(1);
#endif
}

// What `atomic` and `atomic_ref` share. Owner::address() says where the value lives. The members are const volatile
// so that one definition serves objects of any qualification.
template <class Owner, class T, thread_scope Scope>
class AtomicOperations {
  static_assert(sizeof(T) == sizeof(atomics::bits_t<T>), "AMD GPUs have atomics of 1, 2, 4 and 8 bytes only");
  using Order = std::memory_order;
  using Step = std::conditional_t<std::is_pointer<T>::value, std::ptrdiff_t, T>;
  typedef atomics::bits_t<T> Bits __attribute__((may_alias));
  static constexpr Order strongest = std::memory_order_seq_cst;

 public:
  using value_type = T;
  using difference_type = Step;
  static constexpr bool is_always_lock_free = true;
  __host__ __device__ bool is_lock_free() const volatile { return true; }

  __host__ __device__ T load(Order order = strongest) const volatile {
    return value_of(__hip_atomic_load(bits(), int(order), Scope));
  }
  __host__ __device__ void store(T value, Order order = strongest) const volatile {
    __hip_atomic_store(bits(), bits_of(value), int(order), Scope);
  }
  __host__ __device__ T exchange(T value, Order order = strongest) const volatile {
    return value_of(__hip_atomic_exchange(bits(), bits_of(value), int(order), Scope));
  }

  __host__ __device__ bool compare_exchange_strong(T& expected, T value, Order success, Order failure) const volatile {
    Bits seen = bits_of(expected);
    if (__hip_atomic_compare_exchange_strong(bits(), &seen, bits_of(value), int(success), int(failure), Scope)) {
      return true;
    }
    expected = value_of(seen);
    return false;
  }
  __host__ __device__ bool compare_exchange_strong(T& expected, T value, Order order = strongest) const volatile {
    // A failure writes nothing, so it has nothing to release.
    const Order failure = order == std::memory_order_acq_rel   ? std::memory_order_acquire
                          : order == std::memory_order_release ? std::memory_order_relaxed
                                                               : order;
    return compare_exchange_strong(expected, value, order, failure);
  }
  template <class... Orders>
  __host__ __device__ bool compare_exchange_weak(T& expected, T value, Orders... orders) const volatile {
    return compare_exchange_strong(expected, value, orders...);
  }

  __host__ __device__ T fetch_add(Step step, Order order = strongest) const volatile {
    return add(address(), step, order);
  }
  __host__ __device__ T fetch_sub(Step step, Order order = strongest) const volatile {
    return add(address(), negated(step), order);
  }

#define HIPPORT_FETCH(name, Operation)                                              \
  __host__ __device__ T name(T value, Order order = strongest) const volatile {     \
    return atomics::fetch<atomics::Operation, Scope>(address(), value, int(order)); \
  }
  HIPPORT_FETCH(fetch_and, And)
  HIPPORT_FETCH(fetch_or, Or)
  HIPPORT_FETCH(fetch_xor, Xor)
  HIPPORT_FETCH(fetch_min, Min)
  HIPPORT_FETCH(fetch_max, Max)
#undef HIPPORT_FETCH

  __host__ __device__ operator T() const volatile { return load(); }
  __host__ __device__ T operator++(int) const volatile { return fetch_add(1); }
  __host__ __device__ T operator--(int) const volatile { return fetch_sub(1); }
  __host__ __device__ T operator++() const volatile { return *this += 1; }
  __host__ __device__ T operator--() const volatile { return *this -= 1; }
  __host__ __device__ T operator+=(Step step) const volatile { return fetch_add(step) + step; }
  __host__ __device__ T operator-=(Step step) const volatile { return fetch_sub(step) - step; }
  __host__ __device__ T operator&=(T value) const volatile { return fetch_and(value) & value; }
  __host__ __device__ T operator|=(T value) const volatile { return fetch_or(value) | value; }
  __host__ __device__ T operator^=(T value) const volatile { return fetch_xor(value) ^ value; }

  // Waiting polls, so nobody needs waking.
  __host__ __device__ void wait(T old, Order order = strongest) const volatile {
    while (bits_of(load(order)) == bits_of(old)) pause();
  }
  __host__ __device__ void notify_one() const volatile {}
  __host__ __device__ void notify_all() const volatile {}

 private:
  __host__ __device__ T* address() const volatile { return static_cast<const volatile Owner*>(this)->address(); }
  __host__ __device__ Bits* bits() const volatile { return reinterpret_cast<Bits*>(address()); }
  __host__ __device__ static Bits bits_of(T value) { return __builtin_bit_cast(Bits, value); }
  __host__ __device__ static T value_of(Bits bits) { return __builtin_bit_cast(T, bits); }

  __host__ __device__ static Step negated(Step step) {
    // The lowest integer has no signed negative.
    using Wrapping = std::conditional_t<std::is_integral<Step>::value, Bits, Step>;
    return static_cast<Step>(-static_cast<Wrapping>(step));
  }
  template <class Number>
  __host__ __device__ static T add(Number* number, Step step, Order order) {
    return atomics::fetch<atomics::Add, Scope>(number, step, int(order));
  }
  template <class Element>
  __host__ __device__ static T add(Element** pointer, Step step, Order order) {
    const Bits bytes = step * sizeof(Element);
    return value_of(atomics::fetch<atomics::Add, Scope>(reinterpret_cast<Bits*>(pointer), bytes, int(order)));
  }
};

}  // namespace detail

template <class T, thread_scope Scope = thread_scope_system>
class atomic : public detail::AtomicOperations<atomic<T, Scope>, T, Scope> {
 public:
  atomic() = default;
  __host__ __device__ constexpr atomic(T value) : value_(value) {}
  atomic(const atomic&) = delete;
  atomic& operator=(const atomic&) = delete;
  __host__ __device__ T operator=(T value) {
    this->store(value);
    return value;
  }

 private:
  friend detail::AtomicOperations<atomic, T, Scope>;
  __host__ __device__ T* address() const volatile { return const_cast<T*>(&value_); }

  alignas(sizeof(T)) T value_;
};

template <class T, thread_scope Scope = thread_scope_system>
class atomic_ref : public detail::AtomicOperations<atomic_ref<T, Scope>, std::remove_cv_t<T>, Scope> {
  using Value = std::remove_cv_t<T>;

 public:
  static constexpr size_t required_alignment = sizeof(T);

  __host__ __device__ explicit atomic_ref(T& object) : object_(const_cast<Value*>(&object)) {}
  atomic_ref(const atomic_ref&) = default;
  atomic_ref& operator=(const atomic_ref&) = delete;
  __host__ __device__ Value operator=(Value value) const {
    this->store(value);
    return value;
  }

 private:
  friend detail::AtomicOperations<atomic_ref, Value, Scope>;
  __host__ __device__ Value* address() const volatile { return const_cast<const atomic_ref*>(this)->object_; }

  Value* object_;
};

class atomic_flag {
 public:
  __host__ __device__ constexpr atomic_flag(bool is_set = false) : is_set_(is_set) {}
  __host__ __device__ bool test(std::memory_order order = std::memory_order_seq_cst) const volatile {
    return is_set_.load(order);
  }
  __host__ __device__ bool test_and_set(std::memory_order order = std::memory_order_seq_cst) volatile {
    return is_set_.exchange(true, order);
  }
  __host__ __device__ void clear(std::memory_order order = std::memory_order_seq_cst) volatile {
    is_set_.store(false, order);
  }

 private:
  atomic<unsigned> is_set_;
};

__host__ __device__ __forceinline__ void atomic_thread_fence(std::memory_order order,
                                                             thread_scope scope = thread_scope_system) {
#ifdef __HIP_DEVICE_COMPILE__
  // The builtin takes constants only, and the strongest order serves for all.
  if (order == std::memory_order_relaxed || scope == thread_scope_thread) return __atomic_signal_fence(int(order));
  if (scope == thread_scope_block) return __threadfence_block();
  if (scope == thread_scope_device) return __threadfence();
  __threadfence_system();
#else
  scope == thread_scope_thread ? __atomic_signal_fence(int(order)) : __atomic_thread_fence(int(order));
#endif
}

__host__ __device__ __forceinline__ void atomic_signal_fence(std::memory_order order) {
  __atomic_signal_fence(int(order));
}

}  // namespace hipport
#endif
#endif  // HIPPORT_ATOMIC_H
