// The products for which the real hipBLASLt has a kernel on the imitated GPU.
#ifndef HIPPORT_CPU_BLAS_KERNELS_H
#define HIPPORT_CPU_BLAS_KERNELS_H

#include <string>

#include "blas_lt/descriptor.h"
#include "blas_lt/epilogue.h"
#include "target.h"

#ifdef HIPPORT_HIP
namespace hipport::cpu::libraries::blas {

// Each field is words with spaces between.
struct Kernels {
  const char *types, *transposes, *features, *targets;
};

constexpr Kernels kKernels[] = {
#include "blas_lt/kernels.inc"
};

inline bool has_word(const std::string& words, const std::string& word) {
  return (" " + words + " ").find(" " + word + " ") != std::string::npos;
}

// gfx950's tables were not at hand, so it gets those of the GPU before it.
inline bool is_for_target(const Kernels& row) {
  std::string processor(target.name, std::strcspn(target.name, ":"));
  return has_word(row.targets, processor == "gfx950" ? "gfx942" : processor);
}

inline bool has_tables() { return std::any_of(std::begin(kKernels), std::end(kKernels), is_for_target); }

inline std::string type_name(int32_t type) {
  static const std::map<int32_t, std::string> names = {
      {HIP_R_16F, "16F"}, {HIP_R_16BF, "16BF"}, {HIP_R_32F, "32F"},         {HIP_R_64F, "64F"},
      {HIP_R_8I, "8I"},   {HIP_R_32I, "32I"},   {HIP_R_8F_E4M3, "8F_E4M3"}, {HIP_R_8F_E5M2, "8F_E5M2"}};
  return names.count(type) ? names.at(type) : "other";
}

// Whether a kernel has what a product needs. The first three features it also must not have unasked.
inline bool has_features(const Kernels& row, const Descriptor& product, int32_t result_type) {
  uint32_t bits = product.get<uint32_t>(PRODUCT(EPILOGUE));
  int32_t bias_type = product.get<int32_t>(PRODUCT(BIAS_DATA_TYPE));
  auto is_set = [&](int attribute) { return product.get<void*>(attribute) != nullptr; };
  const std::pair<std::string, bool> needs[] = {
      {"auxiliary", bits & kAuxiliary},
      {"gradient", bits & (kGeluGradient | kSumOfA | kSumOfB)},
      {"largest", is_set(PRODUCT(AMAX_D_POINTER))},
      {"activation", bits & (kRelu | kGelu | kGeluGradient)},
      {"bias", bits & (kBias | kBiasGradient)},
      {"sum-of-a", bits & kSumOfA},
      {"sum-of-b", bits & kSumOfB},
      {"bias-" + type_name(bias_type == kUnset ? result_type : bias_type), Epilogue{bits}.uses_bias()},
      {"alpha-vector", product.get<int32_t>(PRODUCT(POINTER_MODE)) != LT(POINTER_MODE_HOST)},
      {"scale-ab", is_set(PRODUCT(A_SCALE_POINTER)) || is_set(PRODUCT(B_SCALE_POINTER))},
      {"scale-cd", is_set(PRODUCT(C_SCALE_POINTER)) || is_set(PRODUCT(D_SCALE_POINTER))},
  };
  int index = 0;
  return std::all_of(std::begin(needs), std::end(needs), [&](const auto& need) {
    bool is_offered = has_word(row.features, need.first);
    return index++ < 3 ? is_offered == need.second : is_offered || !need.second;
  });
}

inline bool has_kernel(const Descriptor& product, void* a, void* b, void* c, void* d) {
  // TF32 needs matrix instructions that only MI300 and later have.
  if (product.compute == HIPBLAS_COMPUTE_32F_FAST_TF32 && !target.has_tf32) return false;
  auto type = [](void* layout) { return Descriptor::of(layout).get<int32_t>(LAYOUT(TYPE)); };
  auto letter = [&](int attribute) { return product.get<Operation>(attribute) == HIPBLAS_OP_N ? 'N' : 'T'; };
  bool has_integers = type(a) == HIP_R_8I;
  if (type(c) != type(d) || has_integers != (product.compute == HIPBLAS_COMPUTE_32I)) return false;
  std::string types = type_name(type(a)) + " " + type_name(type(b)) + " " + type_name(type(d));
  std::string transposes = {letter(PRODUCT(TRANSA)), letter(PRODUCT(TRANSB))};
  return std::any_of(std::begin(kKernels), std::end(kKernels), [&](const Kernels& row) {
    return is_for_target(row) && types == row.types && has_word(row.transposes, transposes) &&
           has_features(row, product, type(d));
  });
}

}  // namespace hipport::cpu::libraries::blas
#endif

#endif
