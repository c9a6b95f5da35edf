#pragma once

#include "event_file.h"

namespace softdpa::watch {

/// What --config-file says.
struct TracerConfig {
  EventFile::Limit log{GiB};
  EventFile::Limit binary{GiB};
  int core = -1;  ///< That of the receiver, which is our only thread; -1 is any.
};

/// An empty `path` gives the defaults. A key that is not known is named on stderr.
TracerConfig read_tracer_config(const std::string& path);

}  // namespace softdpa::watch
