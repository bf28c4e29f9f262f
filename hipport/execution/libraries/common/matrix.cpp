#include "common/matrix.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <type_traits>

#include "observer.h"
#include "shaking.h"

// OpenBLAS, under the prefix that its wheel gives every symbol.
extern "C" {
void scipy_cblas_dgemm(int order, int op_a, int op_b, int m, int n, int k, double alpha, const double* a, int ld_a,
                       const double* b, int ld_b, double beta, double* c, int ld_c);
void scipy_cblas_zgemm(int order, int op_a, int op_b, int m, int n, int k, const void* alpha, const void* a, int ld_a,
                       const void* b, int ld_b, const void* beta, void* c, int ld_c);
}

namespace hipport::cpu::libraries {
namespace {

constexpr int kColumnMajor = 102, kNoTranspose = 111;

template <class T>
T read_as(const void* address) {
  T value;
  std::memcpy(&value, address, sizeof value);
  return value;
}

template <class T>
void write_as(void* address, T value) {
  std::memcpy(address, &value, sizeof value);
}

// A 16-bit binary format, by the width of its fraction.
struct Float16 {
  int fraction_bits;

  int bias() const { return (1 << (14 - fraction_bits)) - 1; }
  int infinity() const { return 0x7fff >> fraction_bits << fraction_bits; }

  double decode(uint16_t bits) const {
    int magnitude = bits & 0x7fff;
    int exponent = std::max(magnitude >> fraction_bits, 1);
    double size = std::ldexp(magnitude - ((exponent - 1) << fraction_bits), exponent - bias() - fraction_bits);
    if (magnitude >= infinity()) size = magnitude == infinity() ? INFINITY : NAN;
    return bits >> 15 ? -size : size;
  }

  uint16_t encode(double value) const {
    if (std::isnan(value)) return 0x7fff;
    double size = std::min(std::fabs(value), std::ldexp(1.0, bias() + 1));
    int exponent = std::max(std::ilogb(size), 1 - bias());
    // A significand that rounds up to the next power of two carries into the exponent.
    int significand = static_cast<int>(std::nearbyint(std::ldexp(size, fraction_bits - exponent)));
    return std::signbit(value) << 15 | (((exponent + bias() - 1) << fraction_bits) + significand);
  }
};

constexpr Float16 kHalf{10}, kBrain{7};

template <class Integer>
Integer saturate(double value) {
  using Limits = std::numeric_limits<Integer>;
  if (std::isnan(value)) return 0;
  return static_cast<Integer>(std::clamp<double>(std::nearbyint(value), Limits::min(), Limits::max()));
}

template <class Number>
Number narrow(Complex value) {
  if constexpr (std::is_same_v<Number, double>) {
    return value.real();
  } else {
    return value;
  }
}

// result += factor * view, without reading a view whose factor is zero.
template <class Number>
void accumulate(Matrix<Number>& result, Complex factor, const View& view) {
  if (factor == 0.0) return;
  Matrix<Number> term = load<Number>(view);
  for (size_t i = 0; i < term.values.size(); ++i) result.values[i] += narrow<Number>(factor) * term.values[i];
}

template <class Number>
void multiply_add_as(Complex alpha, const View& a, const View& b, Complex beta, const View& c) {
  Matrix<Number> result(c.rows, c.columns);
  if constexpr (std::is_same_v<Number, double>) {
    if (alpha != 0.0) result = multiply(load<double>(a), load<double>(b), c.element);
  } else if (alpha != 0.0) {
    result = multiply(load<Complex>(a), load<Complex>(b));
  }
  for (Number& value : result.values) value *= narrow<Number>(alpha);
  accumulate(result, beta, c);
  store(c, result);
}

template <class Number>
void add_as(Complex alpha, const View& a, Complex beta, const View& b, const View& c) {
  Matrix<Number> result(c.rows, c.columns);
  accumulate(result, alpha, a);
  accumulate(result, beta, b);
  store(c, result);
}

NumberType number_type(Element element) {
  switch (element) {
    case Element::f16: return {"float16", 2};
    case Element::bf16: return {"bfloat16", 2};
    case Element::f32:
    case Element::c32: return {"float32", 4};
    case Element::f64:
    case Element::c64: return {"float64", 8};
    case Element::i32: return {"int32", 4};
    case Element::i64: return {"int64", 8};
    default: return {"int8", 1};
  }
}

Matrix<double> squared(Matrix<double> matrix) {
  for (double& value : matrix.values) value *= value;
  return matrix;
}

}  // namespace

int64_t size_of(Element element) {
  switch (element) {
    case Element::i8: return 1;
    case Element::f16:
    case Element::bf16: return 2;
    case Element::f32:
    case Element::i32: return 4;
    case Element::i64:
    case Element::f64:
    case Element::c32: return 8;
    case Element::c64: return 16;
  }
  return 0;
}

Complex read_number(const void* address, Element element) {
  switch (element) {
    case Element::f16: return kHalf.decode(read_as<uint16_t>(address));
    case Element::bf16: return kBrain.decode(read_as<uint16_t>(address));
    case Element::f32: return read_as<float>(address);
    case Element::f64: return read_as<double>(address);
    case Element::i8: return read_as<int8_t>(address);
    case Element::i32: return read_as<int32_t>(address);
    case Element::i64: return static_cast<double>(read_as<int64_t>(address));
    case Element::c32: return read_as<std::complex<float>>(address);
    case Element::c64: return read_as<Complex>(address);
  }
  return 0;
}

void write_number(void* address, Element element, Complex value) {
  switch (element) {
    case Element::f16: return write_as(address, kHalf.encode(value.real()));
    case Element::bf16: return write_as(address, kBrain.encode(value.real()));
    case Element::f32: return write_as(address, static_cast<float>(value.real()));
    case Element::f64: return write_as(address, value.real());
    case Element::i8: return write_as(address, saturate<int8_t>(value.real()));
    case Element::i32: return write_as(address, saturate<int32_t>(value.real()));
    case Element::i64: return write_as(address, static_cast<int64_t>(value.real()));
    case Element::c32: return write_as(address, std::complex<float>(value));
    case Element::c64: return write_as(address, value);
  }
}

View View::advanced(int64_t elements) const {
  View moved = *this;
  moved.data = static_cast<const char*>(data) + elements * size_of(element);
  return moved;
}

const char* View::address(int64_t row, int64_t column) const {
  return static_cast<const char*>(data) + (row * row_step + column * column_step) * size_of(element);
}

void View::check(Access access) const {
  if (rows == 0 || columns == 0 || is_on_host) return;
  auto [low, high] = std::minmax({address(0, 0), address(rows - 1, columns - 1)});
  check_access(low, high - low + size_of(element), access);
  if (access == Access::write && hipport_cpu_observer) {
    hipport_cpu_observer->writes(low, high - low + size_of(element), number_type(element));
  }
}

template <class Number>
Matrix<Number> load(const View& view) {
  view.check(Access::read);
  Matrix<Number> matrix(view.rows, view.columns);
  for (int64_t column = 0; column < view.columns; ++column) {
    for (int64_t row = 0; row < view.rows; ++row) {
      Complex value = read_number(view.address(row, column), view.element);
      matrix.at(row, column) = narrow<Number>(view.conjugated ? std::conj(value) : value);
    }
  }
  return matrix;
}

template <class Number>
void store(const View& view, const Matrix<Number>& matrix) {
  view.check(Access::write);
  const Number* value = matrix.values.data();
  for (int64_t column = 0; column < view.columns; ++column) {
    for (int64_t row = 0; row < view.rows; ++row) {
      write_number(const_cast<char*>(view.address(row, column)), view.element, *value++);
    }
  }
}

template Matrix<double> load(const View&);
template void store(const View&, const Matrix<double>&);
template Matrix<Complex> load(const View&);
template void store(const View&, const Matrix<Complex>&);

Matrix<double> multiply(const Matrix<double>& a, const Matrix<double>& b) {
  Matrix<double> c(a.rows, b.columns);
  if (a.values.empty() || b.values.empty()) return c;
  scipy_cblas_dgemm(kColumnMajor, kNoTranspose, kNoTranspose, c.rows, c.columns, a.columns, 1, a.values.data(), a.rows,
                    b.values.data(), b.rows, 0, c.values.data(), c.rows);
  return c;
}

Matrix<Complex> multiply(const Matrix<Complex>& a, const Matrix<Complex>& b) {
  Matrix<Complex> c(a.rows, b.columns);
  if (a.values.empty() || b.values.empty()) return c;
  const Complex one = 1, zero = 0;
  scipy_cblas_zgemm(kColumnMajor, kNoTranspose, kNoTranspose, c.rows, c.columns, a.columns, &one, a.values.data(),
                    a.rows, b.values.data(), b.rows, &zero, c.values.data(), c.rows);
  return c;
}

Matrix<double> multiply(const Matrix<double>& a, const Matrix<double>& b, Element result) {
  Matrix<double> sums = multiply(a, b);
  if (!is_shaking() || result == Element::i32) return sums;
  // The error follows the size of the terms, however much they cancel, and grows with the root of their number.
  const Matrix<double> squares = multiply(squared(a), squared(b));
  const double growth = std::max(1.0, std::sqrt(a.columns) / 4);
  for (size_t i = 0; i < sums.values.size(); ++i) {
    const double size = std::max(std::fabs(sums.values[i]), std::sqrt(squares.values[i]));
    if (std::isfinite(size)) sums.values[i] += growth * (shaken(size, working_bits(result), i) - size);
  }
  return sums;
}

void multiply_add(Complex alpha, const View& a, const View& b, Complex beta, const View& c) {
  (is_complex(c.element) ? multiply_add_as<Complex> : multiply_add_as<double>)(alpha, a, b, beta, c);
}

void add(Complex alpha, const View& a, Complex beta, const View& b, const View& c) {
  (is_complex(c.element) ? add_as<Complex> : add_as<double>)(alpha, a, beta, b, c);
}

void add(Complex alpha, const Matrix<Complex>& a, Complex beta, const View& c) {
  add(alpha, on_host(column_major(a.values.data(), Element::c64, a.rows, a.columns, a.rows)), beta, c, c);
}

void copy(const View& from, const View& to) { store(to, load<Complex>(from)); }

Indices load_indices(const View& view) {
  std::vector<double> values = load<double>(view).values;
  return Indices(values.begin(), values.end());
}

void store_indices(const View& view, const Indices& indices) {
  Matrix<double> values(indices.size(), 1);
  std::copy(indices.begin(), indices.end(), values.values.begin());
  store(vector(view.data, view.element, values.rows), values);
}

}  // namespace hipport::cpu::libraries
