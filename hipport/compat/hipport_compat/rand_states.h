// cuRAND's generator states, which are plain structs. hipRAND's have constructors, so clang refuses them in __device__,
// __constant__ and __shared__ variables and in unions. Each state here is the storage of one of hipRAND's.
#ifndef HIPPORT_RAND_STATES_H
#define HIPPORT_RAND_STATES_H
#include "numeric.h"

#if defined(__cplusplus) && __has_include(<hiprand/hiprand_kernel.h>)
#include <stdio.h>  // ROCm 7's generators call printf without it

// A project may define this to call the generators on the host too, and would do so after this header.
#pragma push_macro("QUALIFIERS")
#undef QUALIFIERS
#define QUALIFIERS __forceinline__ __host__ __device__
#include <hiprand/hiprand_kernel.h>
#include <hiprand/hiprand_mtgp32_host.h>
#pragma pop_macro("QUALIFIERS")

// The names are global because projects declare the states ahead, as in `struct curandStateXORWOW;`.
#define HIPPORT_STATE(name, State)                                                \
  struct name {                                                                   \
    typedef State Native;                                                         \
    alignas(State) unsigned char bytes[sizeof(State)];                            \
    HIPPORT_NUMERIC State* native() { return reinterpret_cast<State*>(bytes); }   \
  }
HIPPORT_STATE(hipport_StateXORWOW, hiprandStateXORWOW);
HIPPORT_STATE(hipport_StatePhilox4_32_10, hiprandStatePhilox4_32_10);
HIPPORT_STATE(hipport_StateMRG32k3a, hiprandStateMRG32k3a);
HIPPORT_STATE(hipport_StateMtgp32, hiprandStateMtgp32);
HIPPORT_STATE(hipport_StateSobol32, hiprandStateSobol32);
HIPPORT_STATE(hipport_StateScrambledSobol32, hiprandStateScrambledSobol32);
HIPPORT_STATE(hipport_StateSobol64, hiprandStateSobol64);
HIPPORT_STATE(hipport_StateScrambledSobol64, hiprandStateScrambledSobol64);
#undef HIPPORT_STATE

// A template, so that a literal null goes to hipRAND's own.
template <class = void>
hiprandStatus_t hiprandMakeMTGP32KernelState(hipport_StateMtgp32* states, mtgp32_params_fast_t parameters[],
                                             mtgp32_kernel_params_t* constants, int count, unsigned long long seed) {
  hiprandStateMtgp32* native = reinterpret_cast<hiprandStateMtgp32*>(states);
  return hiprandMakeMTGP32KernelState(native, parameters, constants, count, seed);
}

#ifdef __HIPCC__
// hipRAND's functions take a pointer to any type, and refuse it in their bodies. These win for the states above.
#define HIPPORT_FOR_STATES(name, parameters, arguments)                                \
  template <class State, class = typename State::Native>                               \
  HIPPORT_PREFERRED HIPPORT_NUMERIC auto name parameters -> decltype(name arguments) { \
    return name arguments;                                                             \
  }
#define HIPPORT_DRAW(name) HIPPORT_FOR_STATES(name, (State * state), (state->native()))
#define HIPPORT_DRAW_WITH(name, T) HIPPORT_FOR_STATES(name, (State * state, T shape), (state->native(), shape))
#define HIPPORT_DRAW_AROUND(name, T) \
  HIPPORT_FOR_STATES(name, (State * state, T mean, T deviation), (state->native(), mean, deviation))
#define HIPPORT_SKIP(name) HIPPORT_FOR_STATES(name, (unsigned long long count, State* state), (count, state->native()))

HIPPORT_FOR_STATES(hiprand_init,
                   (unsigned long long seed, unsigned long long sequence, unsigned long long offset, State* state),
                   (seed, sequence, offset, state->native()))
HIPPORT_FOR_STATES(hiprand_init, (unsigned* directions, unsigned offset, State* state),
                   (directions, offset, state->native()))
HIPPORT_FOR_STATES(hiprand_init, (unsigned* directions, unsigned scramble, unsigned offset, State* state),
                   (directions, scramble, offset, state->native()))
HIPPORT_SKIP(skipahead)
HIPPORT_SKIP(skipahead_sequence)
HIPPORT_SKIP(skipahead_subsequence)
HIPPORT_DRAW(hiprand)
HIPPORT_DRAW(hiprand4)
HIPPORT_DRAW(hiprand_uniform)
HIPPORT_DRAW(hiprand_uniform4)
HIPPORT_DRAW(hiprand_uniform_double)
HIPPORT_DRAW(hiprand_uniform2_double)
HIPPORT_DRAW(hiprand_uniform4_double)
HIPPORT_DRAW(hiprand_normal)
HIPPORT_DRAW(hiprand_normal2)
HIPPORT_DRAW(hiprand_normal4)
HIPPORT_DRAW(hiprand_normal_double)
HIPPORT_DRAW(hiprand_normal2_double)
HIPPORT_DRAW(hiprand_normal4_double)
HIPPORT_DRAW_AROUND(hiprand_log_normal, float)
HIPPORT_DRAW_AROUND(hiprand_log_normal2, float)
HIPPORT_DRAW_AROUND(hiprand_log_normal4, float)
HIPPORT_DRAW_AROUND(hiprand_log_normal_double, double)
HIPPORT_DRAW_AROUND(hiprand_log_normal2_double, double)
HIPPORT_DRAW_AROUND(hiprand_log_normal4_double, double)
HIPPORT_DRAW_WITH(hiprand_poisson, double)
HIPPORT_DRAW_WITH(hiprand_poisson4, double)
HIPPORT_DRAW_WITH(hiprand_discrete, hiprandDiscreteDistribution_t)
HIPPORT_DRAW_WITH(hiprand_discrete4, hiprandDiscreteDistribution_t)

// hipRAND starts the 64-bit sequences at a 32-bit offset, and its plain draw drops their upper half.
HIPPORT_NUMERIC void hiprand_init(unsigned long long* directions, unsigned long long offset,
                                  hipport_StateSobol64* state) {
  hiprand_init(directions, 0, state->native());
  skipahead(offset, state->native());
}

HIPPORT_NUMERIC void hiprand_init(unsigned long long* directions, unsigned long long scramble,
                                  unsigned long long offset, hipport_StateScrambledSobol64* state) {
  hiprand_init(directions, scramble, 0, state->native());
  skipahead(offset, state->native());
}

HIPPORT_NUMERIC unsigned long long hiprand(hipport_StateSobol64* state) { return rocrand(state->native()); }
HIPPORT_NUMERIC unsigned long long hiprand(hipport_StateScrambledSobol64* state) { return rocrand(state->native()); }

#undef HIPPORT_SKIP
#undef HIPPORT_DRAW_AROUND
#undef HIPPORT_DRAW_WITH
#undef HIPPORT_DRAW
#undef HIPPORT_FOR_STATES
#endif  // __HIPCC__

#endif
#endif  // HIPPORT_RAND_STATES_H
