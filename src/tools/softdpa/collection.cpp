#include "collection.h"

#include <exception>

#include "base/status.h"
#include "base/text.h"
#include "coverage/lcov.h"
#include "trace/timeline.h"

namespace softdpa::tool {
namespace {

/// `path` is about to be emptied. A device, such as /dev/null, can serve any number of purposes.
void require_own_file(const std::string& path, std::initializer_list<std::string> others) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  if (path.empty() || fs::is_other(path, ignored)) return;
  const fs::path own = fs::weakly_canonical(fs::absolute(path), ignored);
  for (const std::string& other : others) {
    if (!other.empty() && !own.empty() && own == fs::weakly_canonical(fs::absolute(other), ignored))
      fail(Status::bad_config, "{} is given for two purposes", printable(path));
  }
}

}  // namespace

std::string name_for_rank(std::string path) {
  const char* const rank = std::getenv("PMIX_RANK");
  if (rank != nullptr && parse_size(rank)) path += fmt::format(".{}", rank);
  return path;
}

Collection::Collection(const Options& options, const Settings& settings) {
  if (options.names("trace_functions") && settings.trace_functions && settings.trace.empty())
    fail(Status::bad_config, "--trace-functions needs --trace FILE");
  require_own_file(settings.trace, {settings.coverage});
  for (const std::string& path : {settings.trace, settings.coverage})
    require_own_file(path, {settings.report, settings.sarif, settings.pcap, settings.pcap_in});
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
  std::exception_ptr failure;  // One file that cannot be written does not cost the other.
  for (const File& file : files_) {
    try {
      const std::string remark = file.gather(file.spool.parts(), file.path);
      if (!remark.empty()) fmt::print(stderr, "softdpa: {}\n", remark);
    } catch (const std::exception&) {
      if (!failure) failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace softdpa::tool
