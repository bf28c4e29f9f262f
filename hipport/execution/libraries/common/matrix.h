// Matrices in emulated device memory, and the arithmetic on them. Everything is computed in double precision and
// rounded once, when it is stored.
#ifndef HIPPORT_CPU_LIBRARIES_MATRIX_H
#define HIPPORT_CPU_LIBRARIES_MATRIX_H

#include <complex>
#include <cstdint>
#include <vector>

#include "device.h"

namespace hipport::cpu::libraries {

using Complex = std::complex<double>;

enum class Element { f16, bf16, f32, f64, i8, i32, i64, c32, c64 };

int64_t size_of(Element element);

inline bool is_complex(Element element) { return element == Element::c32 || element == Element::c64; }

// One number, wherever in memory it is.
Complex read_number(const void* address, Element element);
void write_number(void* address, Element element, Complex value);

// Where a matrix lies. The steps count elements.
struct View {
  const void* data;
  Element element;
  int64_t rows, columns;
  int64_t row_step, column_step;
  bool conjugated = false;
  bool is_on_host = false;

  View transposed() const { return {data, element, columns, rows, column_step, row_step, conjugated, is_on_host}; }
  View advanced(int64_t elements) const;
  const char* address(int64_t row, int64_t column) const;
  // Stops the run if the view reaches outside a device allocation. A recorder learns the type of what is written.
  void check(Access access) const;
};

inline View column_major(const void* data, Element element, int64_t rows, int64_t columns, int64_t ld) {
  return {data, element, rows, columns, 1, ld};
}

// A vector as one column. With a negative increment, BLAS starts from the far end.
inline View vector(const void* data, Element element, int64_t length, int64_t increment = 1) {
  View view{data, element, length, 1, increment, 0};
  return increment < 0 && length > 0 ? view.advanced((1 - length) * increment) : view;
}

inline View on_host(View view) {
  view.is_on_host = true;
  return view;
}

// A dense column-major copy. Number is double or Complex.
template <class Number>
struct Matrix {
  Matrix(int64_t rows, int64_t columns) : rows(rows), columns(columns), values(rows * columns) {}
  Number& at(int64_t row, int64_t column) { return values[row + column * rows]; }

  int64_t rows, columns;
  std::vector<Number> values;
};

// Both check the view.
template <class Number>
Matrix<Number> load(const View& view);
template <class Number>
void store(const View& view, const Matrix<Number>& matrix);

Matrix<double> multiply(const Matrix<double>& a, const Matrix<double>& b);
Matrix<Complex> multiply(const Matrix<Complex>& a, const Matrix<Complex>& b);

// A GPU sums in double for doubles, and else in float at best.
inline int working_bits(Element result) { return result == Element::f64 ? 52 : 23; }
// While `verify` perturbs rounding, each sum moves by as much as adding up its terms on a GPU may move it.
Matrix<double> multiply(const Matrix<double>& a, const Matrix<double>& b, Element result);

// c = alpha * a * b + beta * c. As in BLAS, an operand whose factor is zero is not read.
void multiply_add(Complex alpha, const View& a, const View& b, Complex beta, const View& c);
// c = alpha * a + beta * b.
void add(Complex alpha, const View& a, Complex beta, const View& b, const View& c);
// The same, where a has been computed and has c's shape.
void add(Complex alpha, const Matrix<Complex>& a, Complex beta, const View& c);
// The element types may differ.
void copy(const View& from, const View& to);

using Indices = std::vector<int64_t>;

Indices load_indices(const View& view);
// From the start of the array, which may have room for more.
void store_indices(const View& view, const Indices& indices);

}  // namespace hipport::cpu::libraries

#endif
