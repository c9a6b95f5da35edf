// Every function of RDMI and GPI, in every state. Each call gets objects of its own.
#include <doca_rdmi_dev_cqe.h>

#include <map>

#include "base/file.h"
#include "base/text.h"
#include "rig.h"
#include "support/paths.h"

namespace softdpa::test {
namespace {

/// What the calls are given. A state leaves null, or destroyed, what it does not have.
struct Given {
  doca_dev* dev;
  doca_dpa* dpa;
  doca_verbs_context* verbs;
  doca_verbs_pd* pd;
  doca_verbs_cq* cq;
  doca_dpa_completion* completion;
  Area* area;
  doca_mmap* imported;
  Bytes peer;

  doca_rdmi_connection* conn;
  doca_rdmi_poster* poster;
  doca_ctx* conn_ctx;
  doca_ctx* poster_ctx;

  doca_gpu* gpu;
  doca_gpi* gpi;
  doca_gpi_domain* domain;
  doca_gpi_channel* channel;
  doca_gpi_domain_attr* domain_attr;
  doca_gpi_channel_attr* channel_attr;
  doca_gpu_gpi_channel* ring;
  void* gpu_memory;
  void* details;
};

/// Where the calls put their results.
struct Results {
  doca_rdmi_connection* conn;
  doca_rdmi_poster* poster;
  doca_verbs_qp* qp;
  doca_gpu* gpu;
  doca_gpi* gpi;
  doca_gpi_domain* domain;
  doca_gpi_channel* channel;
  doca_gpi_domain_attr* domain_attr;
  doca_gpi_channel_attr* channel_attr;
  doca_gpu_gpi_channel* ring;
  doca_gpu_dev_gpi_channel* dev_ring;
  doca_dpa* dpa;
  void* gpu_memory;
  void* details;
  const void* blob;
  u64 handle;
  size_t size;
  u32 key;
  int descriptor;
  u16 id;
  softdpa_rdmi_info info;
  u8 reply[272];
};

struct Row {
  std::string function;
  /// A letter for each state: `.` success, `B` bad state, `I` invalid value, `U` in use, `M` no
  /// memory, `S` not supported.
  std::string answers;
  doca_error_t (*call)(Given& g, Results& r);
};

doca_error_t answer_of(doca_error_t code) {
  return code;
}
doca_error_t answer_of(const doca_ctx* ctx) {
  return ctx != nullptr ? DOCA_SUCCESS : DOCA_ERROR_INVALID_VALUE;
}

#define ROW(answers, function, ...)                                                  \
  Row {                                                                              \
    #function, answers, []([[maybe_unused]] Given& g, [[maybe_unused]] Results& r) { \
      return answer_of(function(__VA_ARGS__));                                       \
    }                                                                                \
  }

constexpr u8 query_command[16] = {0x05, 0x0b};
constexpr u8 create_cq_command[16] = {0x04, 0x00};

enum class RdmiState { bare, configured, on_dpa, on_host, stopped, destroyed, null };

// clang-format off
const Row rdmi_rows[] = {
    ROW("......I", doca_rdmi_connection_create, g.verbs, nullptr, &r.conn),
    ROW("..BB.II", doca_rdmi_connection_destroy, g.conn),
    ROW(".....II", doca_rdmi_connection_as_ctx, g.conn),
    ROW("..BB.II", doca_rdmi_connection_set_pd, g.conn, g.pd),
    ROW("..BB.II", doca_rdmi_connection_init_receive, g.conn, g.area->bytes.data(), 4096),
    ROW(".BBBBII", doca_rdmi_connection_dpa_completion_attach, g.conn, g.completion),
    ROW(".BBBBII", doca_rdmi_connection_cq_attach, g.conn, g.cq),
    ROW("..BB.II", doca_rdmi_connection_set_input, g.conn, 0x50b, query_command, 16),
    ROW(".....II", doca_rdmi_connection_set_qp_create_out, g.conn, r.reply, 16),
    ROW(".....II", doca_rdmi_connection_set_qp_modify_out, g.conn, r.reply, 16),
    ROW(".....II", doca_rdmi_connection_set_qp_query_out, g.conn, r.reply, 272),
    ROW("BB.BBII", doca_rdmi_connection_get_dpa_handle, g.conn, &r.handle),
    ROW("BB..BII", doca_rdmi_connection_get_app_rq_info, g.conn, &r.key, &r.handle, &r.size),
    ROW("BB..BII", doca_rdmi_connection_recv_ack, g.conn, 0),
    ROW("BBIIBII", doca_rdmi_connection_recv_ack, g.conn, 1),
    ROW(".....II", softdpa_rdmi_connection_export, g.conn, &r.blob, &r.size),
    ROW("..BB.II", softdpa_rdmi_connection_connect, g.conn, g.peer.data(), g.peer.size()),
    ROW("..BB.II", softdpa_rdmi_connection_set_sizes, g.conn, 1, 1),
    ROW(".....II", softdpa_rdmi_connection_get_info, g.conn, &r.info),
    ROW("..BB.II", doca_ctx_set_datapath_on_dpa, g.conn_ctx, g.dpa),
    ROW("B.BB.II", doca_ctx_start, g.conn_ctx),
    ROW("BB..BII", doca_ctx_stop, g.conn_ctx),

    ROW("......I", doca_rdmi_poster_create, g.verbs, &r.poster),
    ROW("..BB.II", doca_rdmi_poster_destroy, g.poster),
    ROW(".....II", doca_rdmi_poster_as_ctx, g.poster),
    ROW("..BB.II", doca_rdmi_poster_set_pd, g.poster, g.pd),
    ROW(".BBBBII", doca_rdmi_poster_dpa_completion_attach, g.poster, g.completion),
    ROW(".BBBBII", doca_rdmi_poster_cq_attach, g.poster, g.cq),
    ROW("..BB.II", doca_rdmi_poster_set_input, g.poster, 0x400, create_cq_command, 16),
    ROW("BB.BBII", doca_rdmi_poster_get_dpa_handle, g.poster, &r.handle),
    ROW("BB..BII", doca_rdmi_poster_post, g.poster, g.area->bytes.data(), 1, g.area->key),
    ROW("BBB.BII", softdpa_rdmi_poster_get_qp, g.poster, g.conn, &r.qp),
    ROW("..BB.II", doca_ctx_set_datapath_on_dpa, g.poster_ctx, g.dpa),
    ROW("B.BB.II", doca_ctx_start, g.poster_ctx),
    ROW("BB..BII", doca_ctx_stop, g.poster_ctx),

    // The other arguments, null or empty.
    ROW("IIIIIII", doca_rdmi_connection_create, g.verbs, nullptr, nullptr),
    ROW("IIIIIII", doca_rdmi_connection_set_pd, g.conn, nullptr),
    ROW("IIBBIII", doca_rdmi_connection_init_receive, g.conn, nullptr, 4096),
    ROW("IIBBIII", doca_rdmi_connection_init_receive, g.conn, g.area->bytes.data(), 0),
    ROW("IIIIIII", doca_rdmi_connection_dpa_completion_attach, g.conn, nullptr),
    ROW("IIIIIII", doca_rdmi_connection_cq_attach, g.conn, nullptr),
    ROW("IIIIIII", doca_rdmi_connection_set_input, g.conn, 0x50b, nullptr, 16),
    ROW("IIIIIII", doca_rdmi_connection_set_input, g.conn, 0x50b, query_command, 0),
    ROW("IIIIIII", doca_rdmi_connection_set_qp_create_out, g.conn, r.reply, 15),
    ROW("IIIIIII", doca_rdmi_connection_set_qp_modify_out, g.conn, nullptr, 16),
    ROW("IIIIIII", doca_rdmi_connection_set_qp_query_out, g.conn, r.reply, 271),
    ROW("BBIBBII", doca_rdmi_connection_get_dpa_handle, g.conn, nullptr),
    ROW("IIIIIII", doca_rdmi_connection_get_app_rq_info, g.conn, &r.key, nullptr, &r.size),
    ROW("IIIIIII", softdpa_rdmi_connection_export, g.conn, &r.blob, nullptr),
    ROW("IIIIIII", softdpa_rdmi_connection_connect, g.conn, nullptr, 44),
    ROW("IIBBIII", softdpa_rdmi_connection_set_sizes, g.conn, 0, 1),
    ROW("IIBBIII", softdpa_rdmi_connection_set_sizes, g.conn, 32769, 1),
    ROW("IIBBIII", softdpa_rdmi_connection_set_sizes, g.conn, 1, 0),
    ROW("IIIIIII", softdpa_rdmi_connection_get_info, g.conn, nullptr),
    ROW("IIIIIII", doca_rdmi_poster_create, g.verbs, nullptr),
    ROW("IIIIIII", doca_rdmi_poster_post, g.poster, nullptr, 1, g.area->key),
    ROW("IIIIIII", doca_rdmi_poster_post, g.poster, g.area->bytes.data(), 0, g.area->key),
    ROW("IIIIIII", softdpa_rdmi_poster_get_qp, g.poster, nullptr, &r.qp),
};

enum class GpiState { created, started, with_domain, with_channel, connected, stopped, destroyed, null };

const Row gpi_rows[] = {
    ROW(".......I", doca_gpi_create, g.dev, &r.gpi),
    ROW(".BBBB.II", doca_gpi_set_num_domains, g.gpi, 0),
    ROW(".BBBB.II", doca_gpi_set_gid_index, g.gpi, 1),
    ROW(".BBBB.II", doca_gpi_set_port_num, g.gpi, 1),
    ROW(".BBBB.II", doca_gpi_set_enable_err_monitor, g.gpi, 1),
    ROW(".BBBB.II", doca_gpi_get_dpa, g.gpi, &r.dpa),
    ROW(".BBBB.II", doca_gpi_start, g.gpi),
    ROW("B.UUUBII", doca_gpi_stop, g.gpi),
    ROW(".BUUU.II", doca_gpi_destroy, g.gpi),

    ROW("........", doca_gpi_domain_attr_create, &r.domain_attr),
    ROW("......II", doca_gpi_domain_attr_destroy, g.domain_attr),
    ROW("......II", doca_gpi_domain_attr_set_num_channels, g.domain_attr, 0),
    ROW("......II", doca_gpi_domain_attr_set_num_ep, g.domain_attr, 0),
    ROW("......II", doca_gpi_domain_attr_set_num_binds, g.domain_attr, 0),
    ROW("......II", doca_gpi_domain_attr_set_bind_size, g.domain_attr, 0),
    ROW("......II", doca_gpi_domain_attr_set_enable_ro, g.domain_attr, 1),
    ROW("........", doca_gpi_channel_attr_create, &r.channel_attr),
    ROW("......II", doca_gpi_channel_attr_destroy, g.channel_attr),
    ROW("......II", doca_gpi_channel_attr_set_gpu_wqe_num, g.channel_attr, 0),
    ROW("......II", doca_gpi_channel_attr_set_sq_wqe_num, g.channel_attr, 0),
    ROW("......II", doca_gpi_channel_attr_set_srq_wqe_num, g.channel_attr, 0),
    ROW("......II", doca_gpi_channel_attr_set_num_counters, g.channel_attr, 65535),
    ROW("......II", doca_gpi_channel_attr_set_num_signals, g.channel_attr, 65535),
    ROW("......II", doca_gpi_channel_attr_set_low_latency, g.channel_attr, 1),
    ROW("......II", doca_gpi_channel_attr_set_pending_credits_writeback_shift, g.channel_attr, 99),
    ROW("......II", doca_gpi_channel_attr_set_srq_repost_mask, g.channel_attr, 7),

    ROW("B.MMMBII", doca_gpi_domain_create, g.gpi, g.domain_attr, &r.domain),
    ROW("II...III", doca_gpi_domain_destroy, g.domain),
    ROW("II...III", doca_gpi_domain_attach_local_mmap, g.domain, g.area->mmap, &r.id),
    ROW("II..UIII", doca_gpi_domain_attach_remote_mmap, g.domain, 0, g.imported, 0),
    ROW("II..UIII", softdpa_gpi_domain_attach_remote_mr, g.domain, 0, 4096, 64, 1, 0),
    ROW("IIII.III", doca_gpi_domain_detach_mmap, g.domain, 0),
    ROW("II.MMIII", doca_gpi_channel_create, g.gpu, g.domain, g.channel_attr, &r.channel),
    ROW("III..III", doca_gpi_channel_destroy, g.channel),
    ROW("III..III", doca_gpi_gpu_channel_get, g.channel, &r.ring),
    ROW("III..III", doca_gpi_channel_ep_conn_info_create, g.channel, 0, &r.size, &r.details),
    ROW("III....I", doca_gpi_channel_ep_conn_info_destroy, g.details),
    ROW("III.BIII", doca_gpi_channel_ep_connect, g.channel, 0, g.peer.data(), g.peer.size()),
    ROW("III..III", doca_gpi_channel_get_error_state, g.channel),

    ROW("........", doca_gpu_create, "cpu", &r.gpu),
    ROW("...UU.II", doca_gpu_destroy, g.gpu),
    ROW("......II", doca_gpu_mem_alloc, g.gpu, 1, 0, DOCA_GPU_MEM_TYPE_GPU, &r.gpu_memory, nullptr),
    ROW("......II", doca_gpu_mem_free, g.gpu, g.gpu_memory),
    ROW("SSSSSSII", doca_gpu_dmabuf_fd, g.gpu, g.gpu_memory, 64, &r.descriptor),
    ROW("III..III", doca_gpu_gpi_export_channel, g.ring, &r.dev_ring),

    // The other arguments, null or out of range.
    ROW("IIIIIIII", doca_gpi_create, g.dev, nullptr),
    ROW("IIIIIIII", doca_gpi_get_dpa, g.gpi, nullptr),
    ROW("IIIIIIII", doca_gpi_domain_attr_create, nullptr),
    ROW("IIIIIIII", doca_gpi_channel_attr_create, nullptr),
    ROW("IIIIIIII", doca_gpi_domain_create, g.gpi, nullptr, &r.domain),
    ROW("IIIIIIII", doca_gpi_domain_attach_local_mmap, g.domain, g.imported, &r.id),
    ROW("IIIIIIII", doca_gpi_domain_attach_local_mmap, g.domain, g.area->mmap, nullptr),
    ROW("IIIIIIII", doca_gpi_domain_attach_remote_mmap, g.domain, 0, g.area->mmap, 1),
    ROW("IIIIIIII", doca_gpi_domain_attach_remote_mmap, g.domain, 1, g.imported, 1),
    ROW("IIIIIIII", doca_gpi_domain_attach_remote_mmap, g.domain, 0, g.imported, 16),
    ROW("IIIIIIII", softdpa_gpi_domain_attach_remote_mr, g.domain, 0, 4096, 0, 1, 1),
    ROW("IIIIIIII", doca_gpi_channel_create, nullptr, g.domain, g.channel_attr, &r.channel),
    ROW("IIIIIIII", doca_gpi_gpu_channel_get, g.channel, nullptr),
    ROW("IIIIIIII", doca_gpi_channel_ep_conn_info_create, g.channel, 1, &r.size, &r.details),
    ROW("IIIIIIII", doca_gpi_channel_ep_conn_info_create, g.channel, 0, &r.size, nullptr),
    ROW("IIIIIIII", doca_gpi_channel_ep_conn_info_destroy, g.peer.data()),
    ROW("IIIIIIII", doca_gpi_channel_ep_connect, g.channel, 1, g.peer.data(), g.peer.size()),
    ROW("IIIIIIII", doca_gpi_channel_ep_connect, g.channel, 0, g.peer.data(), g.peer.size() - 1),
    ROW("IIIIIIII", doca_gpu_create, nullptr, &r.gpu),
    ROW("IIIIIIII", doca_gpu_mem_alloc, g.gpu, 0, 0, DOCA_GPU_MEM_TYPE_GPU, &r.gpu_memory, nullptr),
    ROW("IIIIIIII", doca_gpu_mem_alloc, g.gpu, 1, 3, DOCA_GPU_MEM_TYPE_GPU, &r.gpu_memory, nullptr),
    ROW("IIIIIIII", doca_gpu_mem_alloc, g.gpu, 1, 0, DOCA_GPU_MEM_TYPE_GPU_CPU, &r.gpu_memory, nullptr),
    ROW("MMMMMMII", doca_gpu_mem_alloc, g.gpu, SIZE_MAX, 0, DOCA_GPU_MEM_TYPE_GPU, &r.gpu_memory, nullptr),
    ROW("IIIIIIII", doca_gpu_mem_free, g.gpu, g.peer.data()),
};
// clang-format on

char letter_of(doca_error_t code) {
  const std::map<doca_error_t, char> letters{
      {DOCA_SUCCESS, '.'},      {DOCA_ERROR_BAD_STATE, 'B'}, {DOCA_ERROR_INVALID_VALUE, 'I'},
      {DOCA_ERROR_IN_USE, 'U'}, {DOCA_ERROR_NO_MEMORY, 'M'}, {DOCA_ERROR_NOT_SUPPORTED, 'S'}};
  return letters.contains(code) ? letters.at(code) : '?';
}

class States : public Initiators {
 protected:
  void SetUp() override {
    Initiators::SetUp();
    base = {device, dpa, verbs, pd, make_cq(), make_completions(64).object, &make_area(4 * KiB)};
    softdpa_rdmi_cqe_init(reinterpret_cast<softdpa_rdmi_cqe*>(base.area->bytes.data()), 0, 1, 2, 3,
                          4);
    const void* descriptor = nullptr;
    size_t size = 0;
    ok(doca_mmap_export_rdma(base.area->mmap, device, &descriptor, &size));
    ok(doca_mmap_create_from_export(nullptr, descriptor, size, device, &base.imported));
    own(base.imported, doca_mmap_destroy);
    base.peer = RdmiEnd{make_connection()}.details();
  }

  /// `each(state, visit)` makes the objects of a state, calls `visit` on them, and ends them.
  template <class Each>
  void check(std::span<const Row> rows, const Each& each) {
    std::string notes;
    for (const Row& row : rows) {
      std::string answers;
      for (size_t state = 0; state < row.answers.size(); ++state) {
        each(state, [&](Given& given, Results& results) {
          take_reports();
          const doca_error_t code = row.call(given, results);
          answers += letter_of(code);
          notes += take_reports();  // A note that is repeated is only counted.
          const auto untouched = [](u8 byte) { return byte == 0; };
          EXPECT_TRUE(code == DOCA_SUCCESS ||
                      std::all_of(reinterpret_cast<u8*>(&results),
                                  reinterpret_cast<u8*>(&results + 1), untouched))
              << row.function << " failed, and yet wrote a result";
          return code == DOCA_SUCCESS ? row.function : "";
        });
      }
      EXPECT_EQ(answers, row.answers) << row.function << ", in row " << &row - rows.data();
      if (row.answers.find_first_of("BU") != std::string::npos) {
        EXPECT_THAT(notes, HasSubstr("note: lifecycle: " + row.function + ": "));
      }
    }
    take_reports();
  }

  static void expect_all_named(std::span<const Row> rows, const std::string& library) {
    const std::string exports = read_file(in_source("src/api/" + library + "/exports.map"));
    for (const std::string_view line : split(exports, "\n")) {
      const std::string_view name = trim(line.substr(0, line.find(';')));
      if (name.find('_') == std::string::npos || name == "softdpa_gpi_run_nic") continue;
      EXPECT_NE(std::ranges::count(rows, name, &Row::function), 0) << name << " has no row";
    }
  }

  Given base{};
};

void enter(RdmiState state, Given& g) {
  using enum RdmiState;
  if (state == null) {
    g.verbs = nullptr;
    return;
  }
  ok(doca_rdmi_connection_create(g.verbs, nullptr, &g.conn));
  ok(doca_rdmi_poster_create(g.verbs, &g.poster));
  g.conn_ctx = doca_rdmi_connection_as_ctx(g.conn);
  g.poster_ctx = doca_rdmi_poster_as_ctx(g.poster);
  if (state == bare) return;
  ok(doca_rdmi_connection_init_receive(g.conn, g.area->bytes.data(), g.area->bytes.size()));
  if (state == on_host) {
    ok(doca_rdmi_connection_cq_attach(g.conn, g.cq));
    ok(doca_rdmi_poster_cq_attach(g.poster, g.cq));
  } else {
    ok(doca_rdmi_connection_dpa_completion_attach(g.conn, g.completion));
    ok(doca_rdmi_poster_dpa_completion_attach(g.poster, g.completion));
    for (doca_ctx* ctx : {g.conn_ctx, g.poster_ctx}) ok(doca_ctx_set_datapath_on_dpa(ctx, g.dpa));
  }
  if (state == configured) return;
  ok(softdpa_rdmi_connection_connect(g.conn, g.peer.data(), g.peer.size()));
  for (doca_ctx* ctx : {g.conn_ctx, g.poster_ctx}) {
    ok(doca_ctx_start(ctx));
    if (state >= stopped) ok(doca_ctx_stop(ctx));
  }
  if (state != destroyed) return;
  ok(doca_rdmi_poster_destroy(g.poster));
  ok(doca_rdmi_connection_destroy(g.conn));
}

TEST_F(States, EveryRdmiFunctionInEveryState) {
  check(rdmi_rows, [&](size_t state, const auto& visit) {
    Given given = base;
    Results results;
    std::memset(&results, 0, sizeof results);
    enter(static_cast<RdmiState>(state), given);
    visit(given, results);
    for (doca_ctx* ctx : {given.conn_ctx, given.poster_ctx}) {
      doca_ctx_states now = DOCA_CTX_STATE_IDLE;
      doca_ctx_get_state(ctx, &now);
      if (now == DOCA_CTX_STATE_RUNNING) ok(doca_ctx_stop(ctx));
    }
    // One that is null or destroyed is refused.
    for (doca_rdmi_poster* poster : {given.poster, results.poster})
      doca_rdmi_poster_destroy(poster);
    for (doca_rdmi_connection* conn : {given.conn, results.conn})
      doca_rdmi_connection_destroy(conn);
  });
  expect_all_named(rdmi_rows, "doca_rdmi");
}

void enter(GpiState state, Given& g) {
  using enum GpiState;
  if (state == null) {
    g.dev = nullptr;
    return;
  }
  size_t size = 0;
  ok(doca_gpu_create("cpu", &g.gpu));
  ok(doca_gpu_mem_alloc(g.gpu, 64, 0, DOCA_GPU_MEM_TYPE_GPU, &g.gpu_memory, nullptr));
  ok(doca_gpi_domain_attr_create(&g.domain_attr));
  ok(doca_gpi_channel_attr_create(&g.channel_attr));
  ok(doca_gpi_create(g.dev, &g.gpi));
  if (state == created) return;
  ok(doca_gpi_start(g.gpi));
  if (state == started) return;
  ok(doca_gpi_domain_create(g.gpi, g.domain_attr, &g.domain));
  if (state == with_domain) return;
  ok(doca_gpi_channel_create(g.gpu, g.domain, g.channel_attr, &g.channel));
  ok(doca_gpi_gpu_channel_get(g.channel, &g.ring));
  ok(doca_gpi_channel_ep_conn_info_create(g.channel, 0, &size, &g.details));
  if (state == with_channel) return;
  ok(doca_gpi_domain_attach_remote_mmap(g.domain, 0, g.imported, 0));
  ok(doca_gpi_channel_ep_connect(g.channel, 0, g.peer.data(), g.peer.size()));
  if (state == connected) return;
  ok(doca_gpi_domain_destroy(g.domain));
  ok(doca_gpi_stop(g.gpi));
  if (state == stopped) return;
  ok(doca_gpi_destroy(g.gpi));
  ok(doca_gpu_destroy(g.gpu));
  ok(doca_gpi_domain_attr_destroy(g.domain_attr));
  ok(doca_gpi_channel_attr_destroy(g.channel_attr));
}

TEST_F(States, EveryGpiFunctionInEveryState) {
  check(gpi_rows, [&](size_t index, const auto& visit) {
    const auto state = static_cast<GpiState>(index);
    Given given = base;
    Results results;
    std::memset(&results, 0, sizeof results);
    enter(state, given);
    const std::string succeeded = visit(given, results);
    const bool was_started = state >= GpiState::started && state <= GpiState::connected;
    for (doca_gpi_domain* domain : {given.domain, results.domain}) doca_gpi_domain_destroy(domain);
    if (was_started ? succeeded != "doca_gpi_stop" : succeeded == "doca_gpi_start")
      ok(doca_gpi_stop(given.gpi));
    for (doca_gpi* gpi : {given.gpi, results.gpi}) doca_gpi_destroy(gpi);
    for (doca_gpu* gpu : {given.gpu, results.gpu}) doca_gpu_destroy(gpu);
    for (auto* attr : {given.domain_attr, results.domain_attr}) doca_gpi_domain_attr_destroy(attr);
    for (auto* attr : {given.channel_attr, results.channel_attr})
      doca_gpi_channel_attr_destroy(attr);
    for (void* details : {given.details, results.details})
      doca_gpi_channel_ep_conn_info_destroy(details);
  });
  expect_all_named(gpi_rows, "doca_gpi");
  expect_all_named(gpi_rows, "doca_gpunetio");
}

}  // namespace
}  // namespace softdpa::test
