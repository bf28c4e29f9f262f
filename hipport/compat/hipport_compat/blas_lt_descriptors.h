// The calls that make, change and read cuBLASLt's descriptors.
#ifndef HIPPORT_BLAS_LT_DESCRIPTORS_H
#define HIPPORT_BLAS_LT_DESCRIPTORS_H

#include "blas_lt_records.h"

#if defined(__cplusplus) && __has_include(<hipblaslt/hipblaslt.h>)

HIPPORT_HOST_BEGIN

// hipBLASLt has no Init calls, and its descriptors outgrow the caller's storage. So that holds the way to one.
template <class Opaque>
struct LtInPlace {
  enum : uint64_t { kMark = 0x2174726f70706968 };
  uint64_t mark;
  Opaque *self, *created;
};

// hipBLASLt's descriptor for one that the program holds.
template <class Opaque>
Opaque* ltNative(Opaque* descriptor) {
  LtInPlace<Opaque> held = {};
  if (descriptor) std::memcpy(&held.mark, descriptor, sizeof held.mark);
  if (held.mark != held.kMark) return descriptor;
  std::memcpy(&held, descriptor, sizeof held);
  if (held.self != descriptor) ltStop("a cuBLASLt descriptor was copied after its Init call; call Init on the copy");
  return held.created;
}

// Nothing ends the life of such a descriptor, so it is destroyed when its storage gets another.
template <class Opaque, class... Arguments>
hipblasStatus_t ltInit(Opaque* storage, hipblasStatus_t (*create)(Opaque**, Arguments...),
                       hipblasStatus_t (*destroy)(Opaque*), Arguments... arguments) {
  static auto* mutex = new std::mutex;
  static auto* latest = new std::map<Opaque*, Opaque*>;
  LtInPlace<Opaque> held = {LtInPlace<Opaque>::kMark, storage, nullptr};
  static_assert(sizeof held <= sizeof *storage, "the storage is too small");
  hipblasStatus_t status = storage ? create(&held.created, arguments...) : HIPBLAS_STATUS_INVALID_VALUE;
  if (status != HIPBLAS_STATUS_SUCCESS) return status;
  std::memcpy(storage, &held, sizeof held);
  std::lock_guard<std::mutex> lock(*mutex);
  std::swap((*latest)[storage], held.created);
  return held.created ? destroy(held.created) : status;
}

template <class Opaque, class Attribute>
hipblasStatus_t ltSet(hipblasStatus_t (*set)(Opaque*, Attribute, const void*, size_t), Opaque* descriptor,
                      int attribute, const void* value, size_t bytes) {
  descriptor = ltNative(descriptor);
  hipblasStatus_t status = set(descriptor, Attribute(attribute), value, bytes);
  if (status == HIPBLAS_STATUS_SUCCESS) LtRecords::all().set(descriptor, attribute, value, bytes);
  return status;
}

template <class Opaque, class Attribute>
hipblasStatus_t ltGet(hipblasStatus_t (*get)(Opaque*, Attribute, void*, size_t, size_t*), Opaque* descriptor,
                      int attribute, void* value, size_t bytes, size_t* written) {
  descriptor = ltNative(descriptor);
  const LtRecord& record = LtRecords::all().of(descriptor);
  size_t size = record.size(attribute);
  if (!size || (bytes && (!value || bytes < size))) return get(descriptor, Attribute(attribute), value, bytes, written);
  if (bytes) std::memcpy(value, record.data(attribute), size);
  if (written) *written = size;
  return HIPBLAS_STATUS_SUCCESS;
}

inline int32_t ltNumber(const void* value, size_t bytes) {
  int32_t number = 0;
  if (value) std::memcpy(&number, value, std::min(bytes, sizeof number));
  return number;
}

// ---- Products ----

// The only type in which hipBLASLt and hipBLAS read alpha and beta, whatever the scale type says.
inline hipDataType ltScalarsOf(hipblasComputeType_t compute) {
  return compute == HIPBLAS_COMPUTE_64F ? HIP_R_64F : compute == HIPBLAS_COMPUTE_32I ? HIP_R_32I : HIP_R_32F;
}

// hipBLASLt has no 16-bit arithmetic.
inline hipblasStatus_t blasLtMatmulDescCreate(hipblasLtMatmulDesc_t* product, hipblasComputeType_t compute,
                                              hipDataType scale_type) {
  compute = blasPlainCompute(compute);
  if (compute == HIPBLAS_COMPUTE_16F) compute = HIPBLAS_COMPUTE_32F;
  hipblasStatus_t status = hipblasLtMatmulDescCreate(product, compute, ltScalarsOf(compute));
  if (status != HIPBLAS_STATUS_SUCCESS) return status;
  LtRecord& record = LtRecords::all().begin(*product);
  record.set(ltComputeType, compute);
  record.set(HIPPORT_LT_SCALE_TYPE, scale_type);
  return status;
}

inline hipblasStatus_t blasLtMatmulDescDestroy(hipblasLtMatmulDesc_t product) {
  LtRecords::all().forget(product);
  return hipblasLtMatmulDescDestroy(product);
}

inline hipblasStatus_t blasLtMatmulDescInit(hipblasLtMatmulDesc_t product, hipblasComputeType_t compute,
                                            hipDataType scale_type) {
  return ltInit(product, blasLtMatmulDescCreate, blasLtMatmulDescDestroy, compute, scale_type);
}

// Tells hipBLASLt as much of an attribute as it understands.
inline hipblasStatus_t ltPassOn(hipblasLtMatmulDesc_t product, hipblasLtMatmulDescAttributes_t attribute,
                                const void* value, size_t bytes) {
  if (!product || !value) return HIPBLAS_STATUS_INVALID_VALUE;
  int key = attribute;
  int32_t number = ltNumber(value, bytes);
  if (key >= HIPPORT_LT_ALPHA_BATCH_STRIDE || (key == HIPBLASLT_MATMUL_DESC_EPILOGUE && ltUsesMask(number)) ||
      ((key == ltScaleModeOfA || key == ltScaleModeOfB) && ltScalesBlocks(number))) {
    return HIPBLAS_STATUS_SUCCESS;
  }
  if (key == HIPBLASLT_MATMUL_DESC_POINTER_MODE && bytes == sizeof number) {
    // hipBLASLt reads alpha as a vector in every mode but the host's, so device scalars are fetched for it.
    number = ltScalesRows(number) ? HIPBLASLT_POINTER_MODE_ALPHA_DEVICE_VECTOR_BETA_HOST : HIPBLASLT_POINTER_MODE_HOST;
    value = &number;
  }
  return hipblasLtMatmulDescSetAttribute(product, attribute, value, bytes);
}

inline hipblasStatus_t blasLtMatmulDescSetAttribute(hipblasLtMatmulDesc_t product, int attribute, const void* value,
                                                    size_t bytes) {
  return ltSet(ltPassOn, product, attribute, value, bytes);
}

inline hipblasStatus_t blasLtMatmulDescGetAttribute(hipblasLtMatmulDesc_t product, int attribute, void* value,
                                                    size_t bytes, size_t* written) {
  return ltGet(hipblasLtMatmulDescGetAttribute, product, attribute, value, bytes, written);
}

// ---- Layouts ----

inline hipblasStatus_t blasLtMatrixLayoutCreate(hipblasLtMatrixLayout_t* layout, hipDataType type, uint64_t rows,
                                                uint64_t columns, int64_t ld) {
  hipblasStatus_t status = hipblasLtMatrixLayoutCreate(layout, type, rows, columns, ld);
  if (status != HIPBLAS_STATUS_SUCCESS) return status;
  LtRecord& record = LtRecords::all().begin(*layout);
  record.set(HIPBLASLT_MATRIX_LAYOUT_TYPE, type);
  record.set(HIPBLASLT_MATRIX_LAYOUT_ROWS, rows);
  record.set(HIPBLASLT_MATRIX_LAYOUT_COLS, columns);
  record.set(HIPBLASLT_MATRIX_LAYOUT_LD, ld);
  return status;
}

inline hipblasStatus_t blasLtMatrixLayoutDestroy(hipblasLtMatrixLayout_t layout) {
  LtRecords::all().forget(layout);
  return hipblasLtMatrixLayoutDestroy(layout);
}

inline hipblasStatus_t blasLtMatrixLayoutInit(hipblasLtMatrixLayout_t layout, hipDataType type, uint64_t rows,
                                              uint64_t columns, int64_t ld) {
  return ltInit(layout, blasLtMatrixLayoutCreate, blasLtMatrixLayoutDestroy, type, rows, columns, ld);
}

inline hipblasStatus_t blasLtMatrixLayoutSetAttribute(hipblasLtMatrixLayout_t layout,
                                                      hipblasLtMatrixLayoutAttribute_t attribute, const void* value,
                                                      size_t bytes) {
  if (attribute == HIPBLASLT_MATRIX_LAYOUT_ORDER && ltNumber(value, bytes) >= HIPPORT_LT_ORDER_COL32) {
    ltStop("NVIDIA's tiled matrix orders (COL32 and the like) do not exist on AMD GPUs");
  }
  return ltSet(hipblasLtMatrixLayoutSetAttribute, layout, attribute, value, bytes);
}

inline hipblasStatus_t blasLtMatrixLayoutGetAttribute(hipblasLtMatrixLayout_t layout,
                                                      hipblasLtMatrixLayoutAttribute_t attribute, void* value,
                                                      size_t bytes, size_t* written) {
  return ltGet(hipblasLtMatrixLayoutGetAttribute, layout, attribute, value, bytes, written);
}

// ---- Preferences ----

inline hipblasStatus_t blasLtMatmulPreferenceInit(hipblasLtMatmulPreference_t preference) {
  return ltInit(preference, hipblasLtMatmulPreferenceCreate, hipblasLtMatmulPreferenceDestroy);
}

inline hipblasStatus_t blasLtMatmulPreferenceSetAttribute(hipblasLtMatmulPreference_t preference,
                                                          hipblasLtMatmulPreferenceAttributes_t attribute,
                                                          const void* value, size_t bytes) {
  if (attribute == HIPPORT_LT_ALIGNMENT_HINT) return HIPBLAS_STATUS_SUCCESS;
  return hipblasLtMatmulPreferenceSetAttribute(ltNative(preference), attribute, value, bytes);
}

inline hipblasStatus_t blasLtMatmulPreferenceGetAttribute(hipblasLtMatmulPreference_t preference,
                                                          hipblasLtMatmulPreferenceAttributes_t attribute, void* value,
                                                          size_t bytes, size_t* written) {
  return hipblasLtMatmulPreferenceGetAttribute(ltNative(preference), attribute, value, bytes, written);
}

// ---- Transforms ----

inline hipblasStatus_t blasLtMatrixTransformDescCreate(hipblasLtMatrixTransformDesc_t* transform,
                                                       hipDataType scale_type) {
  hipblasStatus_t status = hipblasLtMatrixTransformDescCreate(transform, scale_type);
  if (status != HIPBLAS_STATUS_SUCCESS) return status;
  LtRecords::all().begin(*transform).set(HIPBLASLT_MATRIX_TRANSFORM_DESC_SCALE_TYPE, scale_type);
  return status;
}

inline hipblasStatus_t blasLtMatrixTransformDescDestroy(hipblasLtMatrixTransformDesc_t transform) {
  LtRecords::all().forget(transform);
  return hipblasLtMatrixTransformDescDestroy(transform);
}

inline hipblasStatus_t blasLtMatrixTransformDescInit(hipblasLtMatrixTransformDesc_t transform, hipDataType scale_type) {
  return ltInit(transform, blasLtMatrixTransformDescCreate, blasLtMatrixTransformDescDestroy, scale_type);
}

inline hipblasStatus_t blasLtMatrixTransformDescSetAttribute(hipblasLtMatrixTransformDesc_t transform,
                                                             hipblasLtMatrixTransformDescAttributes_t attribute,
                                                             const void* value, size_t bytes) {
  return ltSet(hipblasLtMatrixTransformDescSetAttribute, transform, attribute, value, bytes);
}

inline hipblasStatus_t blasLtMatrixTransformDescGetAttribute(hipblasLtMatrixTransformDesc_t transform,
                                                             hipblasLtMatrixTransformDescAttributes_t attribute,
                                                             void* value, size_t bytes, size_t* written) {
  return ltGet(hipblasLtMatrixTransformDescGetAttribute, transform, attribute, value, bytes, written);
}

HIPPORT_HOST_END
#endif

#endif  // HIPPORT_BLAS_LT_DESCRIPTORS_H
