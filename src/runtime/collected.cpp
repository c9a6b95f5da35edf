#include "runtime/collected.h"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <list>

namespace softdpa::runtime {
namespace {

struct OwnSpool {
  std::unique_ptr<Spool> spool;
  std::filesystem::path file;
  Gather gather;
  pid_t owner = getpid();
};

void gather_own_spool(int /*status*/, void* pointer) {
  OwnSpool& own = *static_cast<OwnSpool*>(pointer);
  if (own.owner != getpid()) return;  // A forked child leaves it to its parent.
  std::string remark;
  try {
    remark = own.gather(own.spool->parts(), own.file);
  } catch (const std::exception& error) {
    remark = error.what();
  }
  if (!remark.empty()) std::fprintf(stderr, "softdpa: %s\n", remark.c_str());
  own.spool.reset();
}

}  // namespace

std::filesystem::path folder_for_parts(std::string_view kind, const std::string& file,
                                       Gather gather) {
  if (std::optional<std::filesystem::path> folder = Spool::inherited(kind)) return *folder;
  static auto* const all = new std::list<OwnSpool>;
  all->push_back({std::make_unique<Spool>(kind), std::filesystem::absolute(file), gather});
  on_exit(gather_own_spool, &all->back());
  return all->back().spool->folder();
}

}  // namespace softdpa::runtime
