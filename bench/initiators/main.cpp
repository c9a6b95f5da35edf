// Usage: initiators_bench rdmi|gpi|gpi-passive SIZE COUNT
// Streams RDMA writes to a child process, which checks them at the end. Prints writes a second.
static bool waits_run_nic = true;
#define SOFTDPA_GPI_WAITS_RUN_NIC waits_run_nic

#include <doca_gpunetio.h>
#include <doca_verbs.h>
#include <softdpa_gpi_dev.h>
#include <softdpa_rdmi.h>
#include <sys/wait.h>

#include <functional>

#include "../../samples/doca_rdmi/common/memory.h"
#include "support.h"
#include "writes.h"

extern "C" {
extern doca_dpa_app* bench_app;
extern doca_dpa_func_t write_stream;
}

namespace softdpa::bench {
namespace {

constexpr uint8_t filler = 0x5a;

/// What every end has. The processes end without tearing it down.
struct End {
  End(int peer_socket, size_t bytes) : peer(peer_socket), size(bytes) {
    memory = static_cast<uint8_t*>(std::aligned_alloc(4096, (size + 4095) / 4096 * 4096));
    std::fill_n(memory, size, 0);
    mmap = map_for_peers(context.device, memory, size);
  }

  doca_verbs_context* open_verbs() const {
    doca_verbs_context* verbs = nullptr;
    must(doca_verbs_context_create(doca_dev_as_devinfo(context.device), 0, &verbs));
    return verbs;
  }

  doca_rdmi_connection* connect_rdmi(doca_verbs_context* verbs) const {
    doca_rdmi_connection* connection = nullptr;
    const void* own = nullptr;
    size_t own_size = 0;
    must(doca_rdmi_connection_create(verbs, nullptr, &connection));
    must(softdpa_rdmi_connection_export(connection, &own, &own_size));
    tell_blob(peer, own, own_size);
    const blob theirs = hear_blob(peer);
    must(softdpa_rdmi_connection_connect(connection, theirs.bytes, theirs.size));
    return connection;
  }

  Context context{bench_app};
  const int peer;
  const size_t size;
  uint8_t* memory;
  doca_mmap* mmap;
};

/// Like the server of ib_write_bw, it sleeps while its NIC takes the writes.
int be_target(const End& end) {
  end.connect_rdmi(end.open_verbs());
  tell_map(end.peer, end.mmap, end.context.device);
  meet(end.peer);
  return std::all_of(end.memory, end.memory + end.size, [](uint8_t byte) { return byte == filler; })
             ? 0
             : 1;
}

using Stream = std::function<void(uint64_t count)>;

Stream through_rdmi(const End& end) {
  doca_dpa* const dpa = end.context.dpa;
  doca_verbs_context* const verbs = end.open_verbs();
  doca_rdmi_connection* const connection = end.connect_rdmi(verbs);
  doca_mmap* const remote = hear_map(end.peer, end.context.device);
  doca_rdmi_poster* poster = nullptr;
  doca_dpa_completion* completions = nullptr;
  must(doca_rdmi_poster_create(verbs, &poster));
  must(doca_dpa_completion_create(dpa, DEPTH, &completions));
  must(doca_dpa_completion_start(completions));
  must(doca_rdmi_connection_dpa_completion_attach(connection, completions));
  must(doca_rdmi_poster_dpa_completion_attach(poster, completions));
  for (doca_ctx* ctx : {doca_rdmi_connection_as_ctx(connection), doca_rdmi_poster_as_ctx(poster)}) {
    must(doca_ctx_set_datapath_on_dpa(ctx, dpa));
    must(doca_ctx_start(ctx));
  }

  writes job{.local = reinterpret_cast<uint64_t>(end.memory),
             .size = static_cast<uint32_t>(end.size),
             .batch = end.size > 8192 ? 1U : DEPTH / 2};
  size_t remote_size = 0;
  void* remote_start = nullptr;
  must(doca_rdmi_connection_get_dpa_handle(connection, &job.connection));
  must(doca_rdmi_poster_get_dpa_handle(poster, &job.poster));
  must(doca_dpa_completion_get_dpa_handle(completions, &job.completions));
  must(doca_mmap_dev_get_dpa_handle(end.mmap, end.context.device, &job.key));
  must(doca_mmap_dev_get_dpa_handle(remote, end.context.device, &job.remote_key));
  must(doca_mmap_get_memrange(remote, &remote_start, &remote_size));
  job.remote = reinterpret_cast<uint64_t>(remote_start);
  return [&end, job, address = end.context.allocate(sizeof job)](uint64_t count) mutable {
    job.count = count;
    must(doca_dpa_h2d_memcpy(end.context.dpa, address, &job, sizeof job));
    require(end.context.call(write_stream, address) == count, "complete the writes");
  };
}

Stream through_gpi(const End& end) {
  doca_gpu* gpu = nullptr;
  doca_gpi* gpi = nullptr;
  doca_gpi_domain_attr* domain_attr = nullptr;
  doca_gpi_domain* domain = nullptr;
  doca_gpi_channel_attr* channel_attr = nullptr;
  doca_gpi_channel* channel = nullptr;
  must(doca_gpu_create("cpu", &gpu));
  must(doca_gpi_create(end.context.device, &gpi));
  must(doca_gpi_start(gpi));
  must(doca_gpi_domain_attr_create(&domain_attr));
  must(doca_gpi_domain_create(gpi, domain_attr, &domain));
  must(doca_gpi_channel_attr_create(&channel_attr));
  must(doca_gpi_channel_attr_set_sq_wqe_num(channel_attr, DEPTH));
  must(doca_gpi_channel_create(gpu, domain, channel_attr, &channel));

  void* own = nullptr;
  size_t own_size = 0;
  doca_gpi_mmap_handle_t id = 0;
  doca_gpu_gpi_channel* ring = nullptr;
  must(doca_gpi_channel_ep_conn_info_create(channel, 0, &own_size, &own));
  tell_blob(end.peer, own, own_size);
  const blob theirs = hear_blob(end.peer);
  must(doca_gpi_channel_ep_connect(channel, 0, theirs.bytes, theirs.size));
  must(doca_gpi_domain_attach_local_mmap(domain, end.mmap, &id));
  must(doca_gpi_domain_attach_remote_mmap(domain, 0, hear_map(end.peer, end.context.device), id));
  must(doca_gpi_gpu_channel_get(channel, &ring));
  return [ring, id, size = end.size](uint64_t count) {
    for (; count != 0; --count) softdpa_gpi_dev_put(ring, 0, id, 0, id, 0, size);
    must(softdpa_gpi_dev_flush(ring, 0));
  };
}

}  // namespace
}  // namespace softdpa::bench

int main(int argc, char** argv) {
  using namespace softdpa::bench;
  require(argc == 4, "start; the arguments are rdmi|gpi|gpi-passive SIZE COUNT");
  const std::string_view way = argv[1];
  const size_t size = std::strtoul(argv[2], nullptr, 10);
  const uint64_t count = std::strtoull(argv[3], nullptr, 10) / DEPTH * DEPTH;
  int sockets[2];
  require(size != 0 && count != 0 && socketpair(AF_UNIX, SOCK_STREAM, 0, sockets) == 0, "start");
  const bool is_target = fork() == 0;
  close(sockets[!is_target]);
  const End end(sockets[is_target], size);
  if (is_target) return be_target(end);

  std::fill_n(end.memory, size, filler);
  waits_run_nic = way != "gpi-passive";
  const Stream stream = way == "rdmi" ? through_rdmi(end) : through_gpi(end);
  stream(DEPTH);
  const double seconds = seconds_of([&] { stream(count); });
  meet(end.peer);
  int status = 1;
  require(wait(&status) > 0 && status == 0, "confirm that the data arrived");
  fmt::print("{:.0f}\n", count / seconds);
}
