// What a project's programs and shared libraries call. Part of recorder.cpp.
#ifndef HIPPORT_RECORDER_BINARIES_H
#define HIPPORT_RECORDER_BINARIES_H

#include "replay.h"

namespace hipport::recorder {

// Loads the libraries that `plan.libraries` lists, and replays the plan. Any process may call it.
extern "C" [[noreturn]] void hipport_replay() {
  std::ifstream libraries(run_folder() + "/plan.libraries");
  for (std::string path; std::getline(libraries, path, '\0');) {
    if (!dlopen(path.c_str(), RTLD_LAZY | RTLD_GLOBAL)) fail("cannot load a library to replay its kernels", dlerror());
  }
  const int status = Replay(run_folder()).run();
  // The program has not run, so its destructors must not.
  std::fflush(nullptr);
  std::_Exit(status);
}

extern "C" void hipport_binary_loaded(const char* mark, bool is_program) {
  Process::own().add_binary(mark);
  if (!std::getenv("HIPPORT_RECORD")) return;
  // Two programs may have different kernels or variables of one name.
  Orders::amend(run_folder() + "/" + mark);
  if (is_program && std::ifstream(run_folder() + "/plan")) hipport_replay();
}

}  // namespace hipport::recorder

#endif
