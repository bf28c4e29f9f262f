// C++20's span, which libcu++ offers to older dialects too.
#ifndef HIPPORT_STD_SPAN_H
#define HIPPORT_STD_SPAN_H
#include "utility.h"

#ifdef __HIPCC__
#include <iterator>
#include <type_traits>

namespace hipport {

constexpr size_t dynamic_extent = static_cast<size_t>(-1);

template <class T, size_t Extent = dynamic_extent>
class span {
  template <class Pointer>
  using IfFits = std::enable_if_t<std::is_convertible<std::remove_pointer_t<Pointer> (*)[], T (*)[]>::value>;

 public:
  using element_type = T;
  using value_type = std::remove_cv_t<T>;
  using size_type = size_t;
  using difference_type = ptrdiff_t;
  using pointer = T*;
  using const_pointer = const T*;
  using reference = T&;
  using const_reference = const T&;
  using iterator = T*;
  using reverse_iterator = std::reverse_iterator<T*>;
  static constexpr size_t extent = Extent;

  constexpr span() = default;
  constexpr span(T* first, size_t count) : data_(first), size_(count) {}
  // A template, so that a literal 0 is a count and not a pointer.
  template <class End, class = IfFits<End*>>
  constexpr span(T* first, End* last) : span(first, static_cast<size_t>(last - first)) {}
  template <size_t Count>
  constexpr span(T (&array)[Count]) : span(array, Count) {}
  template <class Range, class = IfFits<decltype(std::declval<Range&>().data())>>
  constexpr span(Range&& range) : span(range.data(), static_cast<size_t>(range.size())) {}

  constexpr T* data() const { return data_; }
  constexpr size_t size() const { return Extent == dynamic_extent ? size_ : Extent; }
  constexpr size_t size_bytes() const { return size() * sizeof(T); }
  constexpr bool empty() const { return size() == 0; }
  constexpr T& operator[](size_t index) const { return data_[index]; }
  constexpr T& front() const { return data_[0]; }
  constexpr T& back() const { return data_[size() - 1]; }
  constexpr T* begin() const { return data_; }
  constexpr T* end() const { return data_ + size(); }
  constexpr reverse_iterator rbegin() const { return reverse_iterator(end()); }
  constexpr reverse_iterator rend() const { return reverse_iterator(begin()); }

  constexpr span<T> subspan(size_t offset, size_t count = dynamic_extent) const {
    return {data_ + offset, count == dynamic_extent ? size() - offset : count};
  }
  constexpr span<T> first(size_t count) const { return subspan(0, count); }
  constexpr span<T> last(size_t count) const { return subspan(size() - count); }

  template <size_t Offset, size_t Count = dynamic_extent>
  constexpr span<T, Count != dynamic_extent || Extent == dynamic_extent ? Count : Extent - Offset> subspan() const {
    return subspan(Offset, Count);
  }
  template <size_t Count>
  constexpr span<T, Count> first() const {
    return first(Count);
  }
  template <size_t Count>
  constexpr span<T, Count> last() const {
    return last(Count);
  }

 private:
  T* data_ = nullptr;
  size_t size_ = 0;
};

#if __cpp_deduction_guides
template <class T, size_t Count>
HIPPORT_GUIDE span(T (&)[Count]) -> span<T, Count>;
template <class Range>
HIPPORT_GUIDE span(Range&& range) -> span<std::remove_pointer_t<decltype(range.data())>>;
#endif

}  // namespace hipport
#endif
#endif  // HIPPORT_STD_SPAN_H
