// The values from which CUB's searches for a minimum or a maximum start. hipCUB asks std::numeric_limits, which answers
// zero for the 16-bit types, so that the minimum of positive numbers would be zero.
#ifndef HIPPORT_CUB_EXTREMES_H
#define HIPPORT_CUB_EXTREMES_H
#include "accumulator.h"
#include "cub_traits.h"

#if defined(__HIPCC__) && __has_include(<hipcub/hipcub.hpp>)
#include <hipcub/hipcub.hpp>

template <>
HIPPORT_NUMERIC __hip_bfloat16 hipcub::detail::get_max_value<__hip_bfloat16>() {
  return FpLimits<__hip_bfloat16>::Max();
}

template <>
HIPPORT_NUMERIC __hip_bfloat16 hipcub::detail::get_lowest_value<__hip_bfloat16>() {
  return FpLimits<__hip_bfloat16>::Lowest();
}

template <>
inline __hip_bfloat16 hipcub::detail::get_max_special_value<__hip_bfloat16>() {
  return __ushort_as_bfloat16(0x7f80);  // infinity
}

template <>
inline __hip_bfloat16 hipcub::detail::get_lowest_special_value<__hip_bfloat16>() {
  return __ushort_as_bfloat16(0xff80);
}

namespace hipport {

// hipCUB's keep the running result in the output's type, and its Min and Max do not ask the functions above. The last
// argument is CUDA 11's request for a log, which changes no result.
struct DeviceSegmentedReduce : hipcub::DeviceSegmentedReduce {
  template <class In, class Out, class Offsets, class Operator, class Start>
  static hipError_t Reduce(void* scratch, size_t& bytes, In in, Out out, int segments, Offsets begins, Offsets ends,
                           Operator op, Start start, hipStream_t stream = 0, bool = false) {
    const auto widened = detail::accumulate_with<Start, detail::item_of<In>>(op);
    return rocprim::segmented_reduce(scratch, bytes, in, out, segments, begins, ends, widened, start, stream);
  }

  template <class In, class Out, class Offsets>
  static hipError_t Sum(void* scratch, size_t& bytes, In in, Out out, int segments, Offsets begins, Offsets ends,
                        hipStream_t stream = 0, bool = false) {
    using Start = hipcub::detail::non_void_value_t<detail::item_of<Out>, detail::item_of<In>>;
    return Reduce(scratch, bytes, in, out, segments, begins, ends, hipcub::Sum(), Start(), stream);
  }

#define HIPPORT_EXTREME(Name, start)                                                                                  \
  template <class In, class Out, class Offsets>                                                                       \
  static hipError_t Name(void* scratch, size_t& bytes, In in, Out out, int segments, Offsets begins, Offsets ends,    \
                         hipStream_t stream = 0, bool = false) {                                                      \
    const auto first = hipcub::detail::start<detail::item_of<In>>();                                                  \
    return Reduce(scratch, bytes, in, out, segments, begins, ends, hipcub::Name(), first, stream);                    \
  }
  HIPPORT_EXTREME(Min, get_max_value)
  HIPPORT_EXTREME(Max, get_lowest_value)
#undef HIPPORT_EXTREME
};

}  // namespace hipport
#endif
#endif  // HIPPORT_CUB_EXTREMES_H
