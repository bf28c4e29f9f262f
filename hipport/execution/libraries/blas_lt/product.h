// An Lt product. hipBLASLt's follows the library of ROCm 6.4 where that differs: it ignores the order of a matrix and
// the scale type, and reads alpha as a vector in every pointer mode but the host's.
#ifndef HIPPORT_CPU_BLAS_PRODUCT_H
#define HIPPORT_CPU_BLAS_PRODUCT_H

#include "blas_lt/descriptor.h"
#include "blas_lt/epilogue.h"

namespace hipport::cpu::libraries::blas {

// Alpha or beta. One on the host is read during the call, and one on the device when the work is done.
class Factor {
 public:
  Factor(double value = 0) : value_(value) {}
  Factor(const void* data, Element element, bool is_on_host, int64_t row_step = 0, int64_t batch_step = 0)
      : value_(is_on_host && data ? read_number(data, element).real() : 0), data_(is_on_host ? nullptr : data),
        element_(element), row_step_(row_step), batch_step_(batch_step) {}

  std::vector<double> by_row(int64_t rows, int batch) const {
    if (!data_) return std::vector<double>(rows, value_);
    return load<double>(vector(data_, element_, rows, row_step_).advanced(batch * batch_step_)).values;
  }

 private:
  double value_;
  const void* data_ = nullptr;
  Element element_ = {};
  int64_t row_step_ = 0, batch_step_ = 0;
};

// As in BLAS, a matrix whose factors are all zero is not read.
inline void add_scaled(Matrix<double>& sum, const std::vector<double>& factors, const View& view, double scale = 1) {
  if (std::all_of(factors.begin(), factors.end(), [](double factor) { return factor == 0; })) return;
  Matrix<double> added = load<double>(view);
  for (size_t i = 0; i < sum.values.size(); ++i) {
    if (double factor = factors[i % sum.rows]) sum.values[i] += factor * scale * added.values[i];
  }
}

struct Layout {
  explicit Layout(const Descriptor& given, bool heeds_order = !kIsAmd)
      : view(column_major(nullptr, element_of(given.get<DataType>(LAYOUT(TYPE))), given.get<int64_t>(LAYOUT(ROWS)),
                          given.get<int64_t>(LAYOUT(COLS)), given.get<int64_t>(LAYOUT(LD)))),
        batches(given.get<int32_t>(LAYOUT(BATCH_COUNT))),
        stride(given.get<int64_t>(LAYOUT(STRIDED_BATCH_OFFSET))) {
    int32_t order = heeds_order ? given.get<int32_t>(LAYOUT(ORDER)) : int32_t{LT(ORDER_COL)};
    if (order != LT(ORDER_COL) && order != LT(ORDER_ROW)) unsupported("a tiled matrix order in cuBLASLt");
    is_valid = view.column_step >= (order == LT(ORDER_COL) ? view.rows : view.columns) && batches >= 1;
    if (order == LT(ORDER_ROW)) std::swap(view.row_step, view.column_step);
  }

  View at(const void* data, int batch) const {
    View placed = view;
    placed.data = data;
    return placed.advanced(batch * stride);
  }

  View view;
  int32_t batches;
  int64_t stride;
  bool is_valid;
};

class Product {
 public:
  Product(void* product, void* a, void* b, void* c, void* d)
      : given_(Descriptor::of(product)), a_(Descriptor::of(a)), b_(Descriptor::of(b)), c_(Descriptor::of(c)),
        d_(Descriptor::of(d)), op_a_(given_.get<Operation>(PRODUCT(TRANSA))),
        op_b_(given_.get<Operation>(PRODUCT(TRANSB))) {}

  Status check() const {
    if (!is_operation(op_a_) || !is_operation(op_b_)) return kInvalidValue;
    for (const Layout* layout : {&a_, &b_, &c_, &d_}) {
      if (!layout->is_valid || layout->batches != d_.batches) return kInvalidValue;
    }
    View a = apply(op_a_, a_.view), b = apply(op_b_, b_.view), c = c_.view, d = d_.view;
    if (a.columns != b.rows || a.rows != d.rows || b.columns != d.columns) return kInvalidValue;
    if (c.rows != d.rows || c.columns != d.columns) return kInvalidValue;
    if (a.element != b.element || c.element != d.element) return kNotSupported;
    if (is_complex(d.element)) unsupported("an Lt product of complex matrices");
    if (!epilogue(0).is_modelled()) unsupported("this epilogue of an Lt product");
    if (given_.get<void*>(PRODUCT(AMAX_D_POINTER))) unsupported("the largest magnitude of an Lt product");
    if (given_.get<int32_t>(kScaleModeOfA) || given_.get<int32_t>(kScaleModeOfB) ||
        given_.get<void*>(PRODUCT(EPILOGUE_AUX_SCALE_POINTER))) {
      unsupported("these scales of an Lt product");
    }
    return kSuccess;
  }

  Status take(const void* alpha, const void* beta, const void* c, const void* d) {
    if (!alpha || !d || (kIsAmd && (!beta || !c))) return kInvalidValue;
    Epilogue first = epilogue(0);
    if (first.uses_bias() && !first.bias) return kInvalidValue;
    int64_t ld = given_.get<int64_t>(PRODUCT(EPILOGUE_AUX_LD));
    if (first.bits & kAuxiliary && (!first.auxiliary.data || (ld < d_.view.rows && !(kIsAmd && ld == 0)))) {
      return kInvalidValue;
    }
    if (first.uses_mask() && (ld % 128 || given_.get<int64_t>(PRODUCT(EPILOGUE_AUX_BATCH_STRIDE)) % 128)) {
      return kInvalidValue;
    }
    take_factors(alpha, beta);
    return kSuccess;
  }

  void run(const void* a, const void* b, const void* c, void* d) const {
    double operands = scale(PRODUCT(A_SCALE_POINTER)) * scale(PRODUCT(B_SCALE_POINTER));
    for (int batch = 0; batch < d_.batches; ++batch) {
      View left = apply(op_a_, a_.at(a, batch)), right = apply(op_b_, b_.at(b, batch));
      Matrix<double> result = multiply(load<double>(left), load<double>(right), d_.view.element);
      std::vector<double> alphas = alpha_.by_row(result.rows, batch);
      for (size_t i = 0; i < result.values.size(); ++i) result.values[i] *= alphas[i % result.rows] * operands;
      add_scaled(result, beta_.by_row(result.rows, batch), c_.at(c, batch), scale(PRODUCT(C_SCALE_POINTER)));
      epilogue(batch).apply(result, left, right, working_bits(d_.view.element));
      double d_factor = scale(PRODUCT(D_SCALE_POINTER));
      for (double& value : result.values) value *= d_factor;
      store(d_.at(d, batch), result);
    }
  }

 private:
  void take_factors(const void* alpha, const void* beta) {
    int32_t mode = given_.get<int32_t>(PRODUCT(POINTER_MODE));
    bool is_on_host = mode == LT(POINTER_MODE_HOST);
#ifdef HIPPORT_CUDA
    Element element = element_of(given_.get<DataType>(PRODUCT(SCALE_TYPE)));
    bool has_scalars = mode == LT(POINTER_MODE_DEVICE), has_vectors = mode == LT(POINTER_MODE_DEVICE_VECTOR);
    alpha_ = {alpha, element, is_on_host, !has_scalars, given_.get<int64_t>(PRODUCT(ALPHA_VECTOR_BATCH_STRIDE))};
    if (mode != LT(POINTER_MODE_ALPHA_DEVICE_VECTOR_BETA_ZERO)) {
      beta_ = {beta, element, !has_scalars && !has_vectors, has_vectors};
    }
#else
    alpha_ = {alpha, element_of(given_.compute), is_on_host, 1};
    beta_ = {beta, element_of(given_.compute), true};
#endif
  }

  double scale(int attribute) const {
    const void* address = given_.get<void*>(attribute);
    return address ? load<double>(vector(address, Element::f32, 1)).values[0] : 1;
  }

  Element element_or(int attribute, Element usual) const {
    int32_t type = given_.get<int32_t>(attribute);
    return type == kUnset ? usual : element_of(static_cast<DataType>(type));
  }

  Epilogue epilogue(int batch) const {
    View d = d_.view;
    Epilogue made = {given_.get<uint32_t>(PRODUCT(EPILOGUE)), given_.get<void*>(PRODUCT(BIAS_POINTER)),
                     element_or(PRODUCT(BIAS_DATA_TYPE), d.element == Element::i8 ? Element::f32 : d.element)};
#ifdef HIPPORT_CUDA
    int64_t bias_step = given_.get<int64_t>(PRODUCT(BIAS_BATCH_STRIDE));
    made.bias = vector(made.bias, made.bias_element, 1).advanced(batch * bias_step).data;
#endif
    int64_t unit = made.uses_mask() ? 8 : 1, ld = given_.get<int64_t>(PRODUCT(EPILOGUE_AUX_LD)) / unit;
    made.auxiliary = column_major(given_.get<void*>(PRODUCT(EPILOGUE_AUX_POINTER)),
                                  made.uses_mask() ? Element::i8 : element_or(kAuxiliaryType, d.element), d.rows,
                                  d.columns, ld ? ld : d.rows)
                         .advanced(batch * given_.get<int64_t>(PRODUCT(EPILOGUE_AUX_BATCH_STRIDE)) / unit);
    return made;
  }

  Descriptor given_;
  Factor alpha_, beta_;
  Layout a_, b_, c_, d_;
  Operation op_a_, op_b_;
};

}  // namespace hipport::cpu::libraries::blas

#endif
