// Explains why a block cannot go on.
#include <algorithm>

#include "core/block.h"
#include "core/heap.h"
#include "target.h"

namespace hipport::cpu {

void Block::report_endless_spin() {
  std::string message =
      "spins on " + describe_address(own_waits().spin.address()) + ", which no thread that can run changes";
  if (!target.lanes_are_independent) message += "; lanes of one wavefront cannot wait for each other";
  if (volume(launch_->grid) > launch_->resident_blocks) {
    message += format_text("; at most %u blocks can wait for one another", launch_->resident_blocks);
  }
  fail("deadlock", message);
}

void Block::report_deadlock() {
  Warp* end = warps_ + warp_count_;
  Warp* stuck = std::find_if(warps_, end, [](const Warp& warp) { return warp.waiting; });
  if (stuck == end) {
    stuck = std::find_if(warps_, end, [](const Warp& warp) { return warp.at_barrier; });
    hipport_cpu_context.lane = stuck->lanes + __builtin_ctzll(stuck->at_barrier);
    fail("deadlock", format_text("waits at barrier %d, which too few threads reach", stuck->barrier));
  }
  uint32_t first = __builtin_ctzll(stuck->waiting);
  for (uint32_t lane = 0; lane < target.warp_size; lane++) {
    if (stuck->waiting >> lane & 1 && stuck->meetings[lane] < stuck->meetings[first]) first = lane;
  }
  Meeting meeting = stuck->meetings[first];
  uint32_t absent = 0;
  while (!((meeting.mask() & stuck->live) >> absent & 1) || meeting.admits(stuck->meetings[absent])) absent++;
  auto describe = [](Meeting place) {
    return place.barrier() >= 0 ? format_text("barrier %d", place.barrier())
                                : format_text("a warp operation with mask 0x%08x", place.mask());
  };
  hipport_cpu_context.lane = stuck->lanes + first;
  fail("deadlock", "waits at " + describe(meeting) + " for thread " + coordinates(stuck->lanes[absent].thread) +
                       ", which waits at " + describe(stuck->meetings[absent]));
}

}  // namespace hipport::cpu
