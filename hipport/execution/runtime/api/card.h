// The size of the imitated device: that of a card in database/cards.py, or else a small one. Both vendors get the
// same, so that a program which sizes its grids by it launches the same on both sides.
#ifndef HIPPORT_CPU_API_CARD_H
#define HIPPORT_CPU_API_CARD_H

#include <algorithm>

#include "core/heap.h"
#include "core/options.h"
#include "target.h"

namespace hipport::cpu {

constexpr int kThreadsPerMultiprocessor = 2048;

struct Card {
  const char* title = std::getenv("HIPPORT_CPU_CARD");
  const char* features = title ? std::getenv("HIPPORT_CPU_CARD_FEATURES") : "";
  int multiprocessors = fact("HIPPORT_CPU_CARD_MULTIPROCESSORS", 4);
  int wavefront = fact("HIPPORT_CPU_CARD_WAVEFRONT", target.warp_size);
  // cpu:cuda reports this and still allows NVIDIA's amount. A launch that both sides refused would hide a fault.
  size_t shared_bytes = std::min<size_t>(fact("HIPPORT_CPU_CARD_SHARED_BYTES", INT32_MAX), target.max_shared_bytes);
  size_t memory_bytes = fact("HIPPORT_CPU_CARD_MEMORY_BYTES", total_memory());
  int cache_bytes = fact("HIPPORT_CPU_CARD_CACHE_BYTES", 4 << 20);
  int bus_bits = fact("HIPPORT_CPU_CARD_BUS_BITS", 256);
  int clock_kilohertz = fact("HIPPORT_CPU_CARD_CLOCK_KHZ", 1'000'000);
  int memory_clock_kilohertz = fact("HIPPORT_CPU_CARD_MEMORY_CLOCK_KHZ", 1'000'000);
  // What the program is told. For a port the helpers lower it, and for the original the engine does.
  int shown_multiprocessors =
      std::min<double>(multiprocessors, Options::number("HIPPORT_CPU_MOST_MULTIPROCESSORS", multiprocessors));

  bool is_real() const { return title; }

 private:
  double fact(const char* variable, double otherwise) const {
    return title ? Options::number(variable, otherwise) : otherwise;
  }
};

inline const Card& card() {
  static const Card chosen;
  return chosen;
}

// Of the card, of which the engine can provide only `free_memory()`.
inline size_t free_card_memory() {
  return card().memory_bytes - std::min(card().memory_bytes, total_memory() - free_memory());
}

}  // namespace hipport::cpu

#endif
