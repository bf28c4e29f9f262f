// CUB's histograms. With evenly spaced levels, hipCUB rounds the width of a bin down to an integer, and converts the
// samples to the type of the levels. These run rocPRIM's kernels with CUB's choice of bin.
#ifndef HIPPORT_CUB_HISTOGRAM_H
#define HIPPORT_CUB_HISTOGRAM_H
#include "accumulator.h"

#if defined(__HIPCC__) && __has_include(<hipcub/hipcub.hpp>)
#include <hipcub/hipcub.hpp>

namespace hipport {
namespace detail {

// CUB first counts one-byte samples by their own value, so it never counts a negative one.
template <class Sample>
__device__ bool is_counted(Sample) {
  return true;
}
__device__ inline bool is_counted(signed char sample) { return sample >= 0; }
__device__ inline bool is_counted(char sample) { return is_counted(static_cast<signed char>(sample)); }

template <class Number>
struct even_bins {
  unsigned count;
  Number lower, upper;
  // The 16-bit types are computed in float, and rounded after each step.
  using Real = std::conditional_t<std::is_floating_point<Number>::value, Number, float>;
  Real per_unit;

  even_bins() = default;
  even_bins(unsigned bins, Number from, Number to)
      : count(bins), lower(from), upper(to), per_unit(rounded(Real(bins) / (Real(to) - Real(from)))) {}

  bool overflows() const { return overflows(std::is_integral<Number>()); }

  template <class Sample, class Bin>
  __device__ bool operator()(Sample sample, Bin& bin) const {
    return is_counted(sample) && find(static_cast<Number>(sample), bin, std::is_integral<Number>()) && bin < count;
  }

 private:
  using Product = std::conditional_t<sizeof(Number) <= 2, unsigned, unsigned long long>;

  __host__ __device__ static Real rounded(Real x) { return static_cast<Real>(static_cast<Number>(x)); }
  __host__ __device__ Product above_lower(Number x) const { return Product(x) - Product(lower); }

  bool overflows(std::true_type) const { return above_lower(upper) > ~Product() / count; }
  bool overflows(std::false_type) const { return false; }

  template <class Bin>
  __device__ bool find(Number x, Bin& bin, std::true_type) const {
    if (x < lower || x >= upper) return false;
    bin = static_cast<Bin>(above_lower(x) * count / above_lower(upper));
    return true;
  }

  template <class Bin>
  __device__ bool find(Number x, Bin& bin, std::false_type) const {
    if (!(Real(x) >= Real(lower) && Real(x) < Real(upper))) return false;
    bin = static_cast<unsigned>(rounded(rounded(Real(x) - Real(lower)) * per_unit));
    return true;
  }
};

template <class Level>
struct listed_bins : rocprim::detail::sample_to_bin_range<Level> {
  using Base = rocprim::detail::sample_to_bin_range<Level>;
  using Base::Base;

  bool overflows() const { return false; }

  template <class Sample, class Bin>
  __device__ bool operator()(Sample sample, Bin& bin) const {
    return is_counted(sample) && Base::operator()(sample, bin);
  }
};

// What is given for each channel may be an array, a pointer or a cuda::std::array.
template <int Channels, int Active, class Bins, class In, class Histograms, class Counts, class... Levels>
hipError_t count_samples(void* scratch, size_t& bytes, In samples, size_t columns, size_t rows, size_t row_bytes,
                         hipStream_t stream, const Histograms& histograms, const Counts& level_counts,
                         const Levels&... levels) {
  std::decay_t<decltype(histograms[0])> outputs[Active];
  unsigned counts[Active];
  Bins bins[Active];
  for (int channel = 0; channel < Active; ++channel) {
    outputs[channel] = histograms[channel];
    counts[channel] = level_counts[channel];
    bins[channel] = Bins(counts[channel] - 1, levels[channel]...);
    if (level_counts[channel] < 2 || bins[channel].overflows()) return hipErrorInvalidValue;
  }
  if ((columns | rows) > ~0u) return hipErrorInvalidValue;  // rocPRIM counts in 32 bits.
  return rocprim::detail::histogram_impl<Channels, Active, rocprim::default_config>(
      scratch, bytes, samples, columns, rows, row_bytes, outputs, counts, bins, stream, false);
}

}  // namespace detail

// The last argument is CUDA 11's request for a log, which changes no result.
// Offset is there for calls that spell out CUB's template arguments.
struct DeviceHistogram {
  template <int Channels, int Active, class In, class Histograms, class Counts, class Lower, class Upper>
  static hipError_t MultiHistogramEven(void* scratch, size_t& bytes, In samples, const Histograms& histograms,
                                       const Counts& levels, const Lower& lower, const Upper& upper, size_t columns,
                                       size_t rows, size_t row_bytes, hipStream_t stream = 0, bool = false) {
    using Bins = detail::even_bins<std::common_type_t<std::decay_t<decltype(lower[0])>, detail::item_of<In>>>;
    return detail::count_samples<Channels, Active, Bins>(scratch, bytes, samples, columns, rows, row_bytes, stream,
                                                         histograms, levels, lower, upper);
  }

  template <int Channels, int Active, class In, class Histograms, class Counts, class Edges>
  static hipError_t MultiHistogramRange(void* scratch, size_t& bytes, In samples, const Histograms& histograms,
                                        const Counts& levels, const Edges& edges, size_t columns, size_t rows,
                                        size_t row_bytes, hipStream_t stream = 0, bool = false) {
    using Bins = detail::listed_bins<std::decay_t<decltype(*edges[0])>>;
    return detail::count_samples<Channels, Active, Bins>(scratch, bytes, samples, columns, rows, row_bytes, stream,
                                                         histograms, levels, edges);
  }

  template <int Channels, int Active, class In, class Histograms, class Counts, class Lower, class Upper>
  static hipError_t MultiHistogramEven(void* scratch, size_t& bytes, In samples, const Histograms& histograms,
                                       const Counts& levels, const Lower& lower, const Upper& upper, size_t pixels,
                                       hipStream_t stream = 0, bool = false) {
    return MultiHistogramEven<Channels, Active>(scratch, bytes, samples, histograms, levels, lower, upper, pixels, 1,
                                                one_row, stream);
  }

  template <int Channels, int Active, class In, class Histograms, class Counts, class Edges>
  static hipError_t MultiHistogramRange(void* scratch, size_t& bytes, In samples, const Histograms& histograms,
                                        const Counts& levels, const Edges& edges, size_t pixels, hipStream_t stream = 0,
                                        bool = false) {
    return MultiHistogramRange<Channels, Active>(scratch, bytes, samples, histograms, levels, edges, pixels, 1, one_row,
                                                 stream);
  }

  template <class In, class Counter, class Level, class Offset = size_t>
  static hipError_t HistogramEven(void* scratch, size_t& bytes, In samples, Counter* histogram, int levels, Level lower,
                                  Level upper, size_t columns, size_t rows, size_t row_bytes, hipStream_t stream = 0,
                                  bool = false) {
    return MultiHistogramEven<1, 1>(scratch, bytes, samples, &histogram, &levels, &lower, &upper, columns, rows,
                                    row_bytes, stream);
  }

  template <class In, class Counter, class Level, class Offset = size_t>
  static hipError_t HistogramRange(void* scratch, size_t& bytes, In samples, Counter* histogram, int levels,
                                   const Level* edges, size_t columns, size_t rows, size_t row_bytes,
                                   hipStream_t stream = 0, bool = false) {
    return MultiHistogramRange<1, 1>(scratch, bytes, samples, &histogram, &levels, &edges, columns, rows, row_bytes,
                                     stream);
  }

  template <class In, class Counter, class Level, class Offset = size_t>
  static hipError_t HistogramEven(void* scratch, size_t& bytes, In samples, Counter* histogram, int levels, Level lower,
                                  Level upper, size_t count, hipStream_t stream = 0, bool = false) {
    return HistogramEven(scratch, bytes, samples, histogram, levels, lower, upper, count, 1, one_row, stream);
  }

  template <class In, class Counter, class Level, class Offset = size_t>
  static hipError_t HistogramRange(void* scratch, size_t& bytes, In samples, Counter* histogram, int levels,
                                   const Level* edges, size_t count, hipStream_t stream = 0, bool = false) {
    return HistogramRange(scratch, bytes, samples, histogram, levels, edges, count, 1, one_row, stream);
  }

 private:
  static constexpr size_t one_row = 0;  // The distance between rows, where there is no second row.
};

}  // namespace hipport
#endif
#endif  // HIPPORT_CUB_HISTOGRAM_H
