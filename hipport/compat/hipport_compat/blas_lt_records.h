// What a program has asked of cuBLASLt. hipBLASLt's descriptors cannot hold all of it, so it is recorded beside them.
#ifndef HIPPORT_BLAS_LT_RECORDS_H
#define HIPPORT_BLAS_LT_RECORDS_H

#include "blas.h"

#if defined(__cplusplus) && __has_include(<hipblaslt/hipblaslt.h>)
#include <hipblaslt/hipblaslt.h>
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>

// Names that hipBLASLt lacks, or gives another meaning. The calls below act on each one, and never pass it on.
#define HIPPORT_LT_SCALE_TYPE ((hipblasLtMatmulDescAttributes_t)126)
#define HIPPORT_LT_FAST_ACCUMULATION ((hipblasLtMatmulDescAttributes_t)125)
#define HIPPORT_LT_PROCESSOR_TARGET ((hipblasLtMatmulDescAttributes_t)124)
#define HIPPORT_LT_BIAS_BATCH_STRIDE ((hipblasLtMatmulDescAttributes_t)123)
#define HIPPORT_LT_ALPHA_BATCH_STRIDE ((hipblasLtMatmulDescAttributes_t)122)
#define HIPPORT_LT_ALIGNMENT_HINT ((hipblasLtMatmulPreferenceAttributes_t)3)
#define HIPPORT_LT_DEVICE_VECTORS ((hipblasLtPointerMode_t)2)
#define HIPPORT_LT_ALPHA_VECTOR_BETA_ZERO ((hipblasLtPointerMode_t)3)
#define HIPPORT_LT_RELU_AUX ((hipblasLtEpilogue_t)130)
#define HIPPORT_LT_RELU_AUX_BIAS ((hipblasLtEpilogue_t)134)
#define HIPPORT_LT_DRELU ((hipblasLtEpilogue_t)136)
#define HIPPORT_LT_DRELU_BGRAD ((hipblasLtEpilogue_t)152)
#define HIPPORT_LT_ORDER_COL32 ((hipblasLtOrder_t)120)
#define HIPPORT_LT_ORDER_COL4_4R2_8C ((hipblasLtOrder_t)121)
#define HIPPORT_LT_ORDER_COL32_2R_4R4 ((hipblasLtOrder_t)122)

HIPPORT_HOST_BEGIN

// By number, since ROCm 6.4's header may lack them. The compute type is no attribute in any release.
enum LtAttribute { ltAuxType = 22, ltScaleModeOfA = 31, ltScaleModeOfB = 32, ltComputeType = 127, ltAttributes };
enum LtScaleMode { ltOneScale, ltScalePer16, ltScalePer32, ltScalePerVector, ltScalePer128, ltScalePer128x128 };

// Both vendors build their epilogues' numbers from these.
enum LtEpilogueBit {
  ltRelu = 2,
  ltBias = 4,
  ltReluGradient = 8,
  ltBiasGradient = 16,
  ltGelu = 32,
  ltGeluGradient = 64,
  ltAuxiliary = 128,
  ltSumOfA = 256,
  ltSumOfB = 512,
};

inline bool ltUsesMask(int epilogue) { return (epilogue & ltAuxiliary) && (epilogue & (ltRelu | ltReluGradient)); }

// hipBLASLt refuses most kinds of block scales, and lays out the rest otherwise.
inline bool ltScalesBlocks(int scale_mode) { return scale_mode != ltOneScale && scale_mode != ltScalePerVector; }

inline bool ltScalesRows(int pointer_mode) {
  return pointer_mode != HIPBLASLT_POINTER_MODE_HOST && pointer_mode != HIPBLASLT_POINTER_MODE_DEVICE;
}

// For what an error status would hide, if it went unchecked.
[[noreturn]] inline void ltStop(const char* reason) {
  std::fprintf(stderr, "hipport: %s\n", reason);
  std::abort();
}

// The attributes that were set on one descriptor, as bytes.
class LtRecord {
 public:
  void set(int attribute, const void* value, size_t bytes) {
    if (attribute < 0 || attribute >= ltAttributes) return;
    sizes_[attribute] = static_cast<uint8_t>(std::min(bytes, sizeof *values_));
    values_[attribute] = 0;
    std::memcpy(&values_[attribute], value, sizes_[attribute]);
  }
  template <class T>
  void set(int attribute, T value) {
    set(attribute, &value, sizeof value);
  }
  template <class T>
  T get(int attribute, T unset) const {
    if (size(attribute)) std::memcpy(&unset, data(attribute), sizeof unset);
    return unset;
  }
  size_t size(int attribute) const { return attribute >= 0 && attribute < ltAttributes ? sizes_[attribute] : 0; }
  const void* data(int attribute) const { return &values_[attribute]; }

  bool is_complete = false;  // Not if the descriptor was made outside the ported code.

 private:
  uint64_t values_[ltAttributes];
  uint8_t sizes_[ltAttributes] = {};
};

// Every descriptor's record, by the address of hipBLASLt's descriptor.
class LtRecords {
 public:
  // Never destroyed, since a static destructor elsewhere may still release a descriptor.
  static LtRecords& all() {
    static LtRecords* records = new LtRecords;
    return *records;
  }
  const LtRecord& of(const void* descriptor) {
    std::lock_guard<std::mutex> lock(mutex_);
    auto found = records_.find(descriptor);
    return found == records_.end() ? empty_ : found->second;
  }
  LtRecord& begin(const void* descriptor) {
    std::lock_guard<std::mutex> lock(mutex_);
    records_.erase(descriptor);
    LtRecord& record = records_[descriptor];
    record.is_complete = true;
    return record;
  }
  void set(const void* descriptor, int attribute, const void* value, size_t bytes) {
    std::lock_guard<std::mutex> lock(mutex_);
    records_[descriptor].set(attribute, value, bytes);
  }
  void forget(const void* descriptor) {
    std::lock_guard<std::mutex> lock(mutex_);
    records_.erase(descriptor);
  }

 private:
  std::mutex mutex_;
  std::map<const void*, LtRecord> records_;
  LtRecord empty_;
};

HIPPORT_HOST_END
#endif

#endif  // HIPPORT_BLAS_LT_RECORDS_H
