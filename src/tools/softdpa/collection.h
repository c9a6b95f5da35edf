#pragma once

#include <list>

#include "base/settings.h"
#include "base/spool.h"
#include "options.h"

namespace softdpa::tool {

/// Under mpirun each rank is a run, and all are given the same name. This adds the rank to it.
std::string name_for_rank(std::string path);

/// The files that are made of a part from every process of a run: the trace and the coverage.
class Collection {
 public:
  /// Make it before the command starts. A file that an outer run collects is left to that.
  Collection(const Options& options, const Settings& settings);

  /// Says on stderr what the user should know about them.
  void write() const;

 private:
  struct File {
    File(std::string_view kind, std::string given_path, Gather given_gather)
        : spool(kind), path(std::move(given_path)), gather(given_gather) {}

    Spool spool;
    std::string path;
    Gather gather;
  };

  void add(const Options& options, std::string_view key, std::string path, Gather gather);

  std::list<File> files_;
};

}  // namespace softdpa::tool
