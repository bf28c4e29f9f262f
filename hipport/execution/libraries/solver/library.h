// What the rows of calls.txt name.
#include "blas/lu.h"
#include "blas/options.h"

#ifdef HIPPORT_CUDA
#include <cusolverDn.h>
#define SOLVER(name) cusolver##name
#define SOLVER_CONSTANT(name) CUSOLVER_##name
#else
#include <hipsolver/hipsolver.h>
#define SOLVER(name) hipsolver##name
#define SOLVER_CONSTANT(name) HIPSOLVER_##name
#endif

namespace hipport::cpu::libraries {

template <>
inline char letter(SOLVER(EigMode_t) job) {
  return letter_among("NV", SOLVER_CONSTANT(EIG_MODE_NOVECTOR), job);
}

namespace solver {

constexpr auto kSuccess = SOLVER_CONSTANT(STATUS_SUCCESS);

inline SOLVER(Status_t) status_of(Refusal refusal) {
  if (refusal == Refusal::no_handle) return SOLVER_CONSTANT(STATUS_NOT_INITIALIZED);
#ifdef HIPPORT_CUDA
  not_served("with an invalid argument, whose number cuSOLVER puts in `info` and hipSOLVER does not");
#else
  if (refusal == Refusal::not_supported) return HIPSOLVER_STATUS_NOT_SUPPORTED;
  return refusal == Refusal::invalid_enum ? HIPSOLVER_STATUS_INVALID_ENUM : HIPSOLVER_STATUS_INVALID_VALUE;
#endif
}

// The options of the Jacobi methods say when to stop iterating. LAPACK's methods always run to full precision.
struct Options {};

// Without one, hipSOLVER allocates its own.
inline Operand workspace(Source from, int64_t size) {
  Operand work = array(from, size);
  if (kIsAmd && (!work.data || size == 0)) return work;
  if (size < kWorkspace) misused("is given less workspace than its bufferSize call asks for");
  work.check(Access::write);
  return work;
}

inline int64_t problem_number(SOLVER(EigType_t) type) {
  return letter_among("123", SOLVER_CONSTANT(EIG_TYPE_1), type) - '0';
}

// A side of the matrix of singular vectors, for a job of gesvd.
inline int64_t extent(char job, int64_t all, int64_t thin) { return job == 'A' ? all : job == 'S' ? thin : 0; }

inline char svd_job(SOLVER(EigMode_t) mode, bool is_thin) { return letter(mode) == 'N' ? 'N' : is_thin ? 'S' : 'A'; }

inline int decompose(char job_u, char job_v, const Operand& a, const Operand& values, const Operand& u,
                     const Operand& v_adjoint) {
  std::vector<double> unconverged(values.rows + 1);
  return lapack(routine_for(a.element, "gesvd"), job_u, job_v, a.rows, a.columns, a, values, u, v_adjoint,
                unconverged.data());
}

// gesvdj gives V, where gesvd gives its adjoint.
inline int decompose(char job, const Operand& a, const Operand& values, const Operand& u, const Operand& v) {
  std::vector<Complex> room(v.rows * v.columns);
  Source on_host{room.data(), v.element, Access::write, false};
  Operand adjoint = matrix(on_host, std::max<int64_t>(v.columns, 1), v.columns, v.rows);
  adjoint.is_on_host = true;
  int info = decompose(job, job, a, values, u, adjoint);
  copy(blas::apply(BLAS_CONSTANT(OP_C), adjoint), v);
  return info;
}

// Singular vectors as columns: all of them, the first `count`, or none, by the job.
inline Operand matrix(Source from, int64_t ld, char job, int64_t length, int64_t count) {
  return libraries::matrix(from, ld, extent(job, length, length), extent(job, length, count));
}

using libraries::matrix;

}  // namespace solver
}  // namespace hipport::cpu::libraries
