#pragma once

#include <softdpa/flexio_types.h>

#include <cstdio>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "base/types.h"

namespace softdpa::dpa {

/// Where Flex IO's device code prints. Each message is written and flushed at once, so that neither
/// a crash nor a host that just exits loses one. Safe from any thread.
class MessageStreams : Pinned {
 public:
  struct Config {
    FILE* file;
    flexio_msg_dev_level level;
    std::optional<std::vector<std::string>> formats;  ///< Only a tracer has them.
  };

  /// Gives the lowest free ID. Fails with no_memory.
  int open(Config config);
  /// Its file is not touched after this returns.
  void close(int id);
  void set_level(int id, flexio_msg_dev_level level);

  /// Writes `text()` to stream `id`, or to all for the broadcast ID, if the level lets it through.
  /// Gives its length, or 0 if no stream took it.
  size_t print(int id, int level, u32 thread, const std::function<std::string()>& text);
  /// The same for a tracer, whose `format` is null if it has none of that index.
  size_t trace(int id, int level, u32 thread, int index,
               const std::function<std::string(const std::string* format)>& text);

 private:
  std::mutex mutex_;
  std::map<int, Config> streams_;
};

}  // namespace softdpa::dpa
