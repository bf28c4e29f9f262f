// Which bytes hold what a library's stand-in wrote, and of what type. No kernel's arguments would tell.
#ifndef HIPPORT_RECORDER_LIBRARY_RESULTS_H
#define HIPPORT_RECORDER_LIBRARY_RESULTS_H

#include <algorithm>
#include <map>
#include <string_view>
#include <vector>

#include "events.h"

namespace hipport::recorder {

class LibraryResults {
 public:
  struct Stretch {
    uintptr_t start, stop;
    cpu::NumberType type;

    // Only an emulator has stand-ins, and its memory can be read in place.
    size_t digest() const { return std::hash<std::string_view>{}({reinterpret_cast<char*>(start), stop - start}); }
  };

  void add(const Stretch& stretch) {
    forget(stretch.start, stretch.stop - stretch.start);
    by_stop_[stretch.stop] = stretch;
  }

  void forget(uintptr_t start, size_t size) {
    const uintptr_t stop = start + size;
    for (auto next = by_stop_.upper_bound(start); next != by_stop_.end() && next->second.start < stop;) {
      const Stretch old = next->second;
      next = by_stop_.erase(next);
      if (old.start < start) by_stop_[start] = {old.start, start, old.type};
      if (old.stop > stop) by_stop_[old.stop] = {stop, old.stop, old.type};
    }
  }

  // The whole numbers among these bytes.
  std::vector<Stretch> within(uintptr_t start, size_t size) const {
    std::vector<Stretch> found;
    for (auto next = by_stop_.upper_bound(start); next != by_stop_.end() && next->second.start < start + size; ++next) {
      const auto [first, last, type] = next->second;
      const uintptr_t low = (std::max(first, start) + type.size - 1) / type.size * type.size;
      const uintptr_t high = std::min(last, start + size) / type.size * type.size;
      if (low < high) found.push_back({low, high, type});
    }
    return found;
  }

  // A copy leaves none of the types that it overwrites. It brings none from the host, which writes there unseen.
  void copied(cpu::Box to, cpu::Box from, cpu::Extent extent, bool is_from_device) {
    for (size_t row = 0; !by_stop_.empty() && row < extent.height * extent.depth; ++row) {
      const uintptr_t source = row_of(from, extent, row), target = row_of(to, extent, row);
      const std::vector<Stretch> moved = within(source, is_from_device ? extent.width : 0);
      forget(target, extent.width);
      for (const auto& [start, stop, type] : moved) {
        if ((target - source) % type.size == 0) add({start - source + target, stop - source + target, type});
      }
    }
  }

  // As JSON, with offsets into the rows laid end to end.
  std::string describe(cpu::Box box, cpu::Extent extent) const {
    std::vector<Stretch> joined;
    for (size_t row = 0; !by_stop_.empty() && row < extent.height * extent.depth; ++row) {
      const uintptr_t source = row_of(box, extent, row), origin = source - row * extent.width;
      for (const auto& [start, stop, type] : within(source, extent.width)) {
        if (!joined.empty() && joined.back().stop == start - origin && joined.back().type == type) {
          joined.back().stop = stop - origin;
        } else {
          joined.push_back({start - origin, stop - origin, type});
        }
      }
    }
    return json_list(joined, [](const Stretch& each) {
      return Object().number("start", each.start).number("stop", each.stop).text("kind", each.type.name).whole();
    });
  }

 private:
  static uintptr_t row_of(cpu::Box box, cpu::Extent extent, size_t row) {
    return reinterpret_cast<uintptr_t>(box.row(row % extent.height, row / extent.height));
  }

  std::map<uintptr_t, Stretch> by_stop_;  // They do not overlap.
};

}  // namespace hipport::recorder

#endif
