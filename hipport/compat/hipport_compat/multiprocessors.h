// How many multiprocessors a program is shown. An MI300X has 304, and code that was written for NVIDIA's GPUs may have
// room for no more than theirs. The limit holds for the whole process, since one file may size a buffer by the number
// and another a grid. The environment variable HIPPORT_MULTIPROCESSORS, a number or "all", takes its place.
#ifndef HIPPORT_MULTIPROCESSORS_H
#define HIPPORT_MULTIPROCESSORS_H

#include "host.h"

#include <stdlib.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif
// Weak, so that C and C++ files and their libraries share one. 0 means no limit.
__attribute__((weak, visibility("default"))) int hipport_most_multiprocessors = 0;
#ifdef __cplusplus
}
#endif

// The priority puts this before the program's own static initialisers. `hipport verify` looks for the text in the built
// port, to show the original no more.
#define HIPPORT_LIMIT_MULTIPROCESSORS(most)                                          \
  __attribute__((constructor(101))) static void hipport_limit_to_##most(void) {      \
    const char* volatile text = "HIPPORT_MULTIPROCESSORS=" #most;                    \
    const int limit = atoi(strchr(text, '=') + 1);                                   \
    if (!hipport_most_multiprocessors || limit < hipport_most_multiprocessors) {     \
      hipport_most_multiprocessors = limit;                                          \
    }                                                                                \
  }

HIPPORT_HOST_BEGIN

HIPPORT_INLINE int HIPPORT_NAME(shownMultiprocessors)(int real) {
  const char* chosen = getenv("HIPPORT_MULTIPROCESSORS");
  int most = hipport_most_multiprocessors;
  if (chosen && (atoi(chosen) > 0 || strcmp(chosen, "all") == 0)) most = atoi(chosen);
  return most && most < real ? most : real;
}

HIPPORT_HOST_END

#endif  // HIPPORT_MULTIPROCESSORS_H
