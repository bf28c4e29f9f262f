// What the recorder is asked to do: the file `orders`, which recording.py writes. Each line is a word and its values.
#ifndef HIPPORT_RECORDER_ORDERS_H
#define HIPPORT_RECORDER_ORDERS_H

#include <fstream>
#include <map>
#include <string>
#include <vector>

#include "process.h"

namespace hipport::recorder {

struct Orders {
  struct Kernel {
    bool is_library;
    bool is_awaited;  // The program is not stopped before it.
    std::vector<size_t> parameter_sizes;
  };

  std::map<std::string, Kernel> kernels;  // Those to record.
  std::map<std::string, std::string> answers;  // To give in place of the device's, by property.
  std::map<std::string, size_t> exported;  // How many of HIP's code objects export a variable of each name.
  uint64_t max_launches = 0, stop_after = 0, last_launch = 0, max_bytes = 0, seconds = 0;
  bool wants_results = false, zeroes_memory = false, has_fixed_seeds = false;
  double clock_rate = 1;

  // Never destroyed, because static destructors of the program still call the runtime.
  static const Orders& given() { return only(); }

  // Reads one more such file, if it exists.
  static void amend(const std::string& path) { only().read(path); }

 private:
  static Orders& only() {
    static Orders* orders = new Orders(run_folder() + "/orders");
    return *orders;
  }

  explicit Orders(const std::string& path) { read(path); }

  void read(const std::string& path) {
    std::ifstream file(path);
    for (std::string word, name; file >> word;) {
      if (word == "limits") file >> max_launches >> stop_after >> last_launch >> max_bytes >> seconds;
      if (word == "run") file >> wants_results >> zeroes_memory >> has_fixed_seeds >> clock_rate;
      if (word == "answer" && file >> name) std::getline(file.ignore(), answers[name]);
      if (size_t count; word == "exported" && file >> name >> count) exported[name] += count;
      if (size_t count; word == "kernel" && file >> name && file >> kernels[name].is_library) {
        file >> kernels[name].is_awaited >> count;
        kernels[name].parameter_sizes.resize(count);
        for (size_t& size : kernels[name].parameter_sizes) file >> size;
      }
    }
  }
};

}  // namespace hipport::recorder

#endif
