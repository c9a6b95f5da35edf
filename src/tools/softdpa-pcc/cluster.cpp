#include "cluster.h"

#include <dlfcn.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cstdlib>

#include "base/status.h"
#include "base/text.h"

namespace softdpa::pcc_tool {
namespace {

u32 number_from(const char* variable, u32 fallback) {
  const char* const text = std::getenv(variable);
  return text != nullptr ? parse_size(text).value_or(fallback) : fallback;
}

/// In Open MPI's ABI, handles are the addresses of its objects.
class OpenMpi {
 public:
  explicit OpenMpi(void* library) : library_(library) {}

  void* object(const char* name) const {
    void* const address = dlsym(library_, name);
    if (address == nullptr) fail(Status::not_supported, "Open MPI's library lacks {}", name);
    return address;
  }

  template <class... Arguments>
  void call(const char* name, Arguments... arguments) const {
    const int error = reinterpret_cast<int (*)(Arguments...)>(object(name))(arguments...);
    if (error != 0) fail(Status::io_failed, "{} failed with code {}", name, error);
  }

 private:
  void* library_;
};

}  // namespace

Cluster::Cluster()
    : rank_(number_from("OMPI_COMM_WORLD_RANK", 0)),
      size_(std::max(number_from("OMPI_COMM_WORLD_SIZE", 1), 1U)) {
  if (size_ == 1) {
    if (number_from("PMI_SIZE", 1) == 1) return;
    fail(Status::not_supported, "a sweep can be shared out only by Open MPI's mpirun");
  }
  library_ = dlopen("libmpi.so.40", RTLD_NOW | RTLD_GLOBAL);
  if (library_ == nullptr) fail(Status::not_found, "a sweep under mpirun needs {}", dlerror());
}

u32 Cluster::cpus() const {
  const u32 share =
      sysconf(_SC_NPROCESSORS_ONLN) / std::max(number_from("OMPI_COMM_WORLD_LOCAL_SIZE", 1), 1U);
  cpu_set_t allowed;
  const bool known = sched_getaffinity(0, sizeof allowed, &allowed) == 0;
  return std::max(known ? std::min<u32>(CPU_COUNT(&allowed), share) : share, 1U);
}

std::vector<std::string> Cluster::gather(const std::string& text) const {
  if (library_ == nullptr) return {text};
  if (text.size() > INT_MAX / size_) fail(Status::too_big, "the results are too many to gather");
  const OpenMpi mpi(library_);
  void* const world = mpi.object("ompi_mpi_comm_world");
  void* const of_ints = mpi.object("ompi_mpi_int");
  void* const of_bytes = mpi.object("ompi_mpi_byte");
  mpi.call<int*, char***>("MPI_Init", nullptr, nullptr);

  const int length = static_cast<int>(text.size());
  std::vector<int> lengths(size_);
  mpi.call("MPI_Gather", &length, 1, of_ints, lengths.data(), 1, of_ints, 0, world);
  std::vector<int> starts{0};
  for (const int each : lengths) starts.push_back(starts.back() + each);
  std::string all(starts.back(), '\0');
  mpi.call("MPI_Gatherv", text.data(), length, of_bytes, all.data(), lengths.data(), starts.data(),
           of_bytes, 0, world);
  mpi.call("MPI_Finalize");

  std::vector<std::string> texts;
  for (u32 i = 0; rank_ == 0 && i < size_; ++i) texts.push_back(all.substr(starts[i], lengths[i]));
  return texts;
}

}  // namespace softdpa::pcc_tool
