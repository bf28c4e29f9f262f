// The calls of cuBLASLt and hipBLASLt.
#include <cstdio>
#include <cstdlib>

#include "api/vendor.h"
#include "blas_lt/kernels.h"
#include "blas_lt/product.h"

using hipport::cpu::Access;
using hipport::cpu::check_access;
using hipport::cpu::submit;
using hipport::cpu::unsupported;
using namespace hipport::cpu::libraries;
using namespace hipport::cpu::libraries::blas;

namespace {

template <class Opaque>
Status hand_out(Opaque* result, const Descriptor& descriptor) {
  if (!result) return kInvalidValue;
  *result = reinterpret_cast<Opaque>(new Descriptor*(new Descriptor(descriptor)));
  return kSuccess;
}

Status destroy_descriptor(void* opaque) {
  if (opaque) delete &Descriptor::of(opaque);
  delete static_cast<Descriptor**>(opaque);
  return kSuccess;
}

Status check_handle(void* handle) {
  if (!handle) return kNotInitialized;
  if (kIsAmd && !context_of(handle).is_lt) {
    std::fputs("hipport: a hipBLAS handle was given to hipBLASLt, which would corrupt memory on a GPU\n", stderr);
    std::abort();
  }
  return kSuccess;
}

#ifdef HIPPORT_HIP
// The real library looks for its tables at the first call that needs them, and leaves an error behind.
Status check_tables() {
  if (has_tables()) return kSuccess;
  [[maybe_unused]] static const auto once = [] {
    std::fprintf(stderr, "rocblaslt error: no tables for %s\n", hipport::cpu::target.name);
    return hipport::cpu::failure(hipErrorFileNotFound);
  }();
  return kInvalidValue;
}

// A real kernel may need its sizes to be multiples of something, so an algorithm holds only for the product that it was
// found for. A hash of that stands for the kernel's index.
BLAS(LtMatmulAlgo_t) algorithm_for(const Descriptor& product, std::initializer_list<void*> layouts) {
  std::string text;
  for (void* layout : layouts) text += Descriptor::of(layout).bytes();
  for (int attribute : {PRODUCT(TRANSA), PRODUCT(TRANSB), PRODUCT(EPILOGUE)}) {
    text += std::to_string(product.get<int32_t>(attribute)) + " ";
  }
  const uint32_t hash = std::hash<std::string>{}(text);
  BLAS(LtMatmulAlgo_t) algorithm = {};
  std::memcpy(algorithm.data, &hash, sizeof hash);
  return algorithm;
}
#else
BLAS(LtMatmulAlgo_t) algorithm_for(const Descriptor&, std::initializer_list<void*>) { return {}; }
Status check_tables() { return kSuccess; }
bool has_kernel(const Descriptor&, void*, void*, void*, void*) { return true; }
#endif

Descriptor product_of(ComputeType compute, [[maybe_unused]] DataType scale_type) {
  Descriptor product;
  product.compute = compute;
#ifdef HIPPORT_CUDA
  product.declare(PRODUCT(SCALE_TYPE), scale_type);
  product.declare(PRODUCT(SM_COUNT_TARGET), int32_t{0});
  product.declare(PRODUCT(FAST_ACCUM), int8_t{0});
  for (int stride : {PRODUCT(BIAS_BATCH_STRIDE), PRODUCT(ALPHA_VECTOR_BATCH_STRIDE)}) {
    product.declare(stride, int64_t{0});
  }
#endif
  for (int op : {PRODUCT(TRANSA), PRODUCT(TRANSB)}) product.declare(op, BLAS_CONSTANT(OP_N));
  for (int pointer : {PRODUCT(BIAS_POINTER), PRODUCT(EPILOGUE_AUX_POINTER), PRODUCT(AMAX_D_POINTER),
                      PRODUCT(A_SCALE_POINTER), PRODUCT(B_SCALE_POINTER), PRODUCT(C_SCALE_POINTER),
                      PRODUCT(D_SCALE_POINTER), PRODUCT(EPILOGUE_AUX_SCALE_POINTER)}) {
    product.declare<void*>(pointer, nullptr);
  }
  for (int size : {PRODUCT(EPILOGUE_AUX_LD), PRODUCT(EPILOGUE_AUX_BATCH_STRIDE)}) product.declare(size, int64_t{0});
  for (int type : {int{PRODUCT(BIAS_DATA_TYPE)}, kAuxiliaryType}) product.declare(type, kUnset);
  for (int mode : {kScaleModeOfA, kScaleModeOfB}) product.declare(mode, int32_t{0});
  product.declare(PRODUCT(EPILOGUE), kDefault);
  product.declare(PRODUCT(POINTER_MODE), LT(POINTER_MODE_HOST));
  return product;
}

Descriptor layout_of(DataType type, uint64_t rows, uint64_t columns, int64_t ld) {
  Descriptor layout;
  layout.declare(LAYOUT(TYPE), type);
  layout.declare(LAYOUT(ROWS), rows);
  layout.declare(LAYOUT(COLS), columns);
  layout.declare(LAYOUT(LD), ld);
  layout.declare(LAYOUT(ORDER), LT(ORDER_COL));
  layout.declare(LAYOUT(BATCH_COUNT), int32_t{1});
  layout.declare(LAYOUT(STRIDED_BATCH_OFFSET), int64_t{0});
  return layout;
}

Descriptor preference_of() {
  Descriptor preference;
  preference.declare(LT(MATMUL_PREF_SEARCH_MODE), uint32_t{0});
  preference.declare(LT(MATMUL_PREF_MAX_WORKSPACE_BYTES), uint64_t{0});
#ifdef HIPPORT_CUDA
  for (int alignment : {LT(MATMUL_PREF_MIN_ALIGNMENT_A_BYTES), LT(MATMUL_PREF_MIN_ALIGNMENT_B_BYTES),
                        LT(MATMUL_PREF_MIN_ALIGNMENT_C_BYTES), LT(MATMUL_PREF_MIN_ALIGNMENT_D_BYTES)}) {
    preference.declare(alignment, uint32_t{256});
  }
#endif
  return preference;
}

Descriptor transform_of(DataType scale_type) {
  Descriptor transform;
  transform.declare(TRANSFORM(SCALE_TYPE), scale_type);
  transform.declare(TRANSFORM(POINTER_MODE), LT(POINTER_MODE_HOST));
  for (int op : {TRANSFORM(TRANSA), TRANSFORM(TRANSB)}) transform.declare(op, BLAS_CONSTANT(OP_N));
  return transform;
}

Status queue(Stream stream, hipport::cpu::Work work) {
  return submit(stream, std::move(work)) ? BLAS_CONSTANT(STATUS_EXECUTION_FAILED) : kSuccess;
}

}  // namespace

#define DESCRIPTOR_CALLS(kind, Attribute)                                                                     \
  Status BLAS(Lt##kind##Destroy)(BLAS(Lt##kind##_t) descriptor) {                                             \
    return destroy_descriptor(descriptor);                                                                    \
  }                                                                                                           \
  Status BLAS(Lt##kind##SetAttribute)(BLAS(Lt##kind##_t) descriptor, Attribute attribute, const void* value,  \
                                      size_t bytes) {                                                         \
    return descriptor ? Descriptor::of(descriptor).write(attribute, value, bytes) : kInvalidValue;            \
  }                                                                                                           \
  Status BLAS(Lt##kind##GetAttribute)(BLAS(Lt##kind##_t) descriptor, Attribute attribute, void* value,        \
                                      size_t bytes, size_t* written) {                                        \
    return descriptor ? Descriptor::of(descriptor).read(attribute, value, bytes, written) : kInvalidValue;    \
  }

extern "C" {

DESCRIPTOR_CALLS(MatmulDesc, BLAS(LtMatmulDescAttributes_t))
DESCRIPTOR_CALLS(MatrixLayout, BLAS(LtMatrixLayoutAttribute_t))
DESCRIPTOR_CALLS(MatmulPreference, BLAS(LtMatmulPreferenceAttributes_t))
DESCRIPTOR_CALLS(MatrixTransformDesc, BLAS(LtMatrixTransformDescAttributes_t))

Status BLAS(LtCreate)(BLAS(LtHandle_t)* handle) {
  if (!handle) return kInvalidValue;
  *handle = reinterpret_cast<BLAS(LtHandle_t)>(new Context{true});
  return kSuccess;
}

Status BLAS(LtDestroy)(BLAS(LtHandle_t) handle) {
  Status status = check_handle(handle);
  destroy<Context>(handle);
  return status;
}

Status BLAS(LtMatmulDescCreate)(BLAS(LtMatmulDesc_t)* result, ComputeType compute, DataType scale_type) {
#ifdef HIPPORT_HIP
  for (ComputeType refused : {HIPBLAS_COMPUTE_16F, HIPBLAS_COMPUTE_16F_PEDANTIC, HIPBLAS_COMPUTE_32F_PEDANTIC,
                              HIPBLAS_COMPUTE_64F_PEDANTIC, HIPBLAS_COMPUTE_32I_PEDANTIC}) {
    if (compute == refused) return kInvalidValue;
  }
  if (scale_type != HIP_R_32F && scale_type != HIP_R_64F && scale_type != HIP_R_32I) return kInvalidValue;
#endif
  return hand_out(result, product_of(compute, scale_type));
}

Status BLAS(LtMatrixLayoutCreate)(BLAS(LtMatrixLayout_t)* result, DataType type, uint64_t rows, uint64_t columns,
                                  int64_t ld) {
  return hand_out(result, layout_of(type, rows, columns, ld));
}

Status BLAS(LtMatmulPreferenceCreate)(BLAS(LtMatmulPreference_t)* result) { return hand_out(result, preference_of()); }

Status BLAS(LtMatrixTransformDescCreate)(BLAS(LtMatrixTransformDesc_t)* result, DataType scale_type) {
  return hand_out(result, transform_of(scale_type));
}

#ifdef HIPPORT_CUDA
// No call ends the life of such a descriptor, so it is never freed.
static Status place(void* storage, const Descriptor& descriptor) {
  if (!storage) return kInvalidValue;
  *static_cast<Descriptor**>(storage) = new Descriptor(descriptor);
  return kSuccess;
}

Status cublasLtMatmulDescInit_internal(cublasLtMatmulDesc_t storage, size_t, ComputeType compute, DataType scale_type) {
  return place(storage, product_of(compute, scale_type));
}

Status cublasLtMatrixLayoutInit_internal(cublasLtMatrixLayout_t storage, size_t, DataType type, uint64_t rows,
                                         uint64_t columns, int64_t ld) {
  return place(storage, layout_of(type, rows, columns, ld));
}

Status cublasLtMatmulPreferenceInit_internal(cublasLtMatmulPreference_t storage, size_t) {
  return place(storage, preference_of());
}

Status cublasLtMatrixTransformDescInit_internal(cublasLtMatrixTransformDesc_t storage, size_t, DataType scale_type) {
  return place(storage, transform_of(scale_type));
}
#endif

Status BLAS(LtMatmulAlgoGetHeuristic)(BLAS(LtHandle_t) handle, BLAS(LtMatmulDesc_t) product, BLAS(LtMatrixLayout_t) a,
                                      BLAS(LtMatrixLayout_t) b, BLAS(LtMatrixLayout_t) c, BLAS(LtMatrixLayout_t) d,
                                      BLAS(LtMatmulPreference_t) preference, int wanted,
                                      BLAS(LtMatmulHeuristicResult_t) results[], int* found) {
  if (Status status = check_handle(handle)) return status;
  if (!product || !a || !b || !c || !d || !preference || wanted < 1 || !results || !found) return kInvalidValue;
  *found = 0;
  if (Status status = check_tables()) return status;
  if (!has_kernel(Descriptor::of(product), a, b, c, d)) return kSuccess;
  if (Status status = Product(product, a, b, c, d).check()) return status;
  results[0] = {algorithm_for(Descriptor::of(product), {a, b, c, d})};
  *found = 1;
  return kSuccess;
}

Status BLAS(LtMatmul)(BLAS(LtHandle_t) handle, BLAS(LtMatmulDesc_t) product, const void* alpha, const void* a,
                      BLAS(LtMatrixLayout_t) layout_a, const void* b, BLAS(LtMatrixLayout_t) layout_b, const void* beta,
                      const void* c, BLAS(LtMatrixLayout_t) layout_c, void* d, BLAS(LtMatrixLayout_t) layout_d,
                      const BLAS(LtMatmulAlgo_t)* algorithm, void* workspace, size_t workspace_bytes, Stream stream) {
  if (Status status = check_handle(handle)) return status;
  if (!kIsAmd && !c && !layout_c) layout_c = layout_d;
  if (!product || !layout_a || !layout_b || !layout_c || !layout_d) return kInvalidValue;
  if (workspace && workspace_bytes) check_access(workspace, workspace_bytes, Access::write);
  if (Status status = check_tables()) return status;
  const bool is_served = has_kernel(Descriptor::of(product), layout_a, layout_b, layout_c, layout_d);
  if (kIsAmd && algorithm) {
    // The real library would run that algorithm's kernel without a check.
    const auto own = algorithm_for(Descriptor::of(product), {layout_a, layout_b, layout_c, layout_d});
    if (!is_served || std::memcmp(own.data, algorithm->data, sizeof own.data)) {
      unsupported("an algorithm of hipBLASLt that was chosen for another shape or kind of product");
    }
  }
  if (!is_served) return BLAS_CONSTANT(STATUS_INTERNAL_ERROR);
  Product checked(product, layout_a, layout_b, layout_c, layout_d);
  if (Status status = checked.check()) return status;
  if (Status status = checked.take(alpha, beta, c, d)) return status;
  return queue(stream, [=] { checked.run(a, b, c, d); });
}

Status BLAS(LtMatrixTransform)(BLAS(LtHandle_t) handle, BLAS(LtMatrixTransformDesc_t) transform, const void* alpha,
                               const void* a, BLAS(LtMatrixLayout_t) layout_a, const void* beta, const void* b,
                               BLAS(LtMatrixLayout_t) layout_b, void* c, BLAS(LtMatrixLayout_t) layout_c,
                               Stream stream) {
  if (Status status = check_handle(handle)) return status;
  if (!transform || !c || !layout_c || (a && !layout_a) || (b && !layout_b)) return kInvalidValue;
  if (Status status = check_tables()) return status;
  const Descriptor& given = Descriptor::of(transform);
  Element scalars = element_of(given.get<DataType>(TRANSFORM(SCALE_TYPE)));
  bool is_on_host = given.get<int32_t>(TRANSFORM(POINTER_MODE)) == LT(POINTER_MODE_HOST);
  Layout result(Descriptor::of(layout_c), true);
  std::vector<std::tuple<Factor, const void*, Layout>> terms;
  for (auto [factor, data, described, op] :
       {std::tuple(alpha, a, layout_a, TRANSFORM(TRANSA)), std::tuple(beta, b, layout_b, TRANSFORM(TRANSB))}) {
    if (!data) continue;
    Layout layout(Descriptor::of(described), true);
    layout.view = apply(given.get<Operation>(op), layout.view);
    if (!layout.is_valid || layout.batches != result.batches) return kInvalidValue;
    if (layout.view.rows != result.view.rows || layout.view.columns != result.view.columns) return kInvalidValue;
    terms.emplace_back(Factor(factor, scalars, is_on_host), data, layout);
  }
  if (!result.is_valid) return kInvalidValue;
  return queue(stream, [=] {
    for (int batch = 0; batch < result.batches; ++batch) {
      Matrix<double> sum(result.view.rows, result.view.columns);
      for (auto& [factor, data, layout] : terms) add_scaled(sum, factor.by_row(sum.rows, 0), layout.at(data, batch));
      store(result.at(c, batch), sum);
    }
  });
}

}  // extern "C"
