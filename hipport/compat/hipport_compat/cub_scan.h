// CUB's scans from an initial value. hipCUB's run in that value's type, so a sum of floats from 0 would be made in int.
#ifndef HIPPORT_CUB_SCAN_H
#define HIPPORT_CUB_SCAN_H
#include "accumulator.h"

#if defined(__HIPCC__) && __has_include(<hipcub/hipcub.hpp>)
#include <hipcub/hipcub.hpp>

namespace hipport {

// The last argument is CUDA 11's request for a log, which changes no result.
// Count is there for calls that spell out CUB's template arguments.
class DeviceScan : public hipcub::DeviceScan {
  using Base = hipcub::DeviceScan;

  // Start may be a FutureValue.
  template <class Start, class In, class Operator>
  static auto widened(Operator op) {
    return detail::accumulate_with<rocprim::detail::input_type_t<Start>, detail::item_of<In>>(op);
  }

 public:
  template <class In, class Out, class Operator, class Start, class Count = size_t>
  static hipError_t ExclusiveScan(void* scratch, size_t& bytes, In in, Out out, Operator op, Start start, size_t count,
                                  hipStream_t stream = 0, bool = false) {
    return Base::ExclusiveScan(scratch, bytes, in, out, widened<Start, In>(op), start, count, stream);
  }

  template <class Items, class Operator, class Start>
  static hipError_t ExclusiveScan(void* scratch, size_t& bytes, Items items, Operator op, Start start, size_t count,
                                  hipStream_t stream = 0, bool = false) {
    return Base::ExclusiveScan(scratch, bytes, items, items, widened<Start, Items>(op), start, count, stream);
  }

  template <class Keys, class In, class Out, class Operator, class Start, class Equal = hipcub::Equality>
  static hipError_t ExclusiveScanByKey(void* scratch, size_t& bytes, Keys keys, In in, Out out, Operator op,
                                       Start start, size_t count, Equal equal = Equal(), hipStream_t stream = 0,
                                       bool = false) {
    return Base::ExclusiveScanByKey(scratch, bytes, keys, in, out, widened<Start, In>(op), start, count, equal, stream);
  }

#if HIPCUB_VERSION >= 400000
  template <class In, class Out, class Operator, class Start>
  static hipError_t InclusiveScanInit(void* scratch, size_t& bytes, In in, Out out, Operator op, Start start,
                                      size_t count, hipStream_t stream = 0) {
    return Base::InclusiveScanInit(scratch, bytes, in, out, widened<Start, In>(op), start, count, stream);
  }
#endif
};

}  // namespace hipport
#endif
#endif  // HIPPORT_CUB_SCAN_H
