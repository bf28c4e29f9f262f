// Finds the atomics that an AMD GPU would lose. `hipport.execution.amd.atomics` and `marks` add the calls.
#include "core/block.h"
#include "core/heap.h"
#include "core/report.h"

namespace hipport::cpu {
namespace {

// The user's last call that leads to an atomic. A library's kernel has none, and must not get another kernel's.
thread_local const Kernel* marked_kernel;
thread_local const char* marked_place;

[[gnu::cold, gnu::noinline]] void report_lost(const char* instruction, const void* address) {
  constexpr const char* kKind = "lost-atomic";
  const Site site = current_site();
  const char* place = site.kernel == marked_kernel ? marked_place : nullptr;
  if (!(place ? is_first_warning_at(place, kKind) : is_first_warning(kKind))) return;
  warn(site, kKind,
       format_text("this atomic becomes %s, which PCIe does not carry, so it is lost at %s in managed or pinned "
                   "memory; see `hipport explain host-atomics`",
                   instruction, describe_address(address).c_str()),
       {place});
}

}  // namespace

extern "C" {

void hipport_amd_mark_atomic(const char* const* places, int index) {
  marked_kernel = &running_block->launch().kernel;
  marked_place = places[index];
}

void hipport_amd_check_uncarried(const char* instruction, const void* address) {
  if (is_fine_grained(address)) report_lost(instruction, address);
}

}  // extern "C"
}  // namespace hipport::cpu
