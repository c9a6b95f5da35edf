#include "collection.h"

#include "base/status.h"
#include "base/text.h"
#include "coverage/lcov.h"
#include "trace/timeline.h"

namespace softdpa::tool {

std::string name_for_rank(std::string path) {
  const char* const rank = std::getenv("PMIX_RANK");
  if (rank != nullptr && parse_size(rank)) path += fmt::format(".{}", rank);
  return path;
}

Collection::Collection(const Options& options, const Settings& settings) {
  if (options.names("trace_functions") && settings.trace_functions && settings.trace.empty())
    fail(Status::bad_config, "--trace-functions needs --trace FILE");
  add(options, "trace", settings.trace, trace::write_timeline);
  add(options, "coverage", settings.coverage, coverage::write_lcov);
}

void Collection::add(const Options& options, std::string_view key, std::string path,
                     Gather gather) {
  if (path.empty() || (!options.names(key) && Spool::inherited(key))) return;
  path = name_for_rank(std::move(path));
  write_file(path, "");
  files_.emplace_back(key, std::move(path), gather).spool.share();
}

void Collection::write() const {
  for (const File& file : files_) {
    const std::string remark = file.gather(file.spool.parts(), file.path);
    if (!remark.empty()) fmt::print(stderr, "softdpa: {}\n", remark);
  }
}

}  // namespace softdpa::tool
