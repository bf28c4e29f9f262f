// The stand-in for every opaque descriptor of the Lt libraries.
#ifndef HIPPORT_CPU_BLAS_DESCRIPTOR_H
#define HIPPORT_CPU_BLAS_DESCRIPTOR_H

#include <cstring>
#include <map>
#include <string>

#include "blas/vendor.h"

#ifdef HIPPORT_CUDA
#include <cublasLt.h>
#define LT(name) CUBLASLT_##name
#else
#include <hipblaslt/hipblaslt.h>
#define LT(name) HIPBLASLT_##name
#endif
#define PRODUCT(name) LT(MATMUL_DESC_##name)
#define LAYOUT(name) LT(MATRIX_LAYOUT_##name)
#define TRANSFORM(name) LT(MATRIX_TRANSFORM_DESC_##name)

namespace hipport::cpu::libraries::blas {

constexpr int32_t kUnset = -1;
// Both vendors number these alike, and ROCm 6.4's header may lack them.
constexpr int kAuxiliaryType = 22, kScaleModeOfA = 31, kScaleModeOfB = 32;

// The attributes that a descriptor has, each with its size and value.
class Descriptor {
 public:
  // What a program holds begins with a pointer to this, whoever has allocated it.
  static Descriptor& of(void* opaque) { return **static_cast<Descriptor**>(opaque); }

  template <class T>
  void declare(int attribute, T value) {
    values_[attribute].assign(reinterpret_cast<char*>(&value), reinterpret_cast<char*>(&value + 1));
  }

  template <class T>
  T get(int attribute) const {
    T value;
    std::memcpy(&value, values_.at(attribute).data(), sizeof value);
    return value;
  }

  Status write(int attribute, const void* value, size_t bytes) {
    auto found = values_.find(attribute);
    if (found == values_.end()) return lacks_attribute();
    std::vector<char>& stored = found->second;
    if (!value || (kIsAmd ? bytes < stored.size() : bytes != stored.size())) return kInvalidValue;
    std::memcpy(stored.data(), value, stored.size());
    return kSuccess;
  }

  Status read(int attribute, void* value, size_t bytes, size_t* written) const {
    auto found = values_.find(attribute);
    if (found == values_.end()) return lacks_attribute();
    const std::vector<char>& stored = found->second;
    if (bytes != 0 && (!value || bytes < stored.size())) return kInvalidValue;
    if (bytes != 0) std::memcpy(value, stored.data(), stored.size());
    if (written) *written = stored.size();
    return kSuccess;
  }

  std::string bytes() const {
    std::string all;
    for (const auto& [attribute, value] : values_) all.append(value.begin(), value.end());
    return all;
  }

  ComputeType compute = {};  // Of a product.

 private:
  static Status lacks_attribute() {
    if (!kIsAmd) unsupported("an attribute of cuBLASLt that its stand-in does not know");
    return kInvalidValue;
  }

  std::map<int, std::vector<char>> values_;
};

}  // namespace hipport::cpu::libraries::blas

#endif
