#include "rig.h"

#include "doca/gpi/gpi.h"
#include "doca/rdmi/poster.h"
#include "runtime/monitor.h"

doca_dpa_app* app_O0 = nullptr;  // The shared fixture names it.

namespace softdpa::test {
namespace {

void stop_if_running(doca_ctx* ctx) {
  doca_ctx_states state{};
  ok(doca_ctx_get_state(ctx, &state));
  if (state != DOCA_CTX_STATE_IDLE) ok(doca_ctx_stop(ctx));
}

doca_error_t end_connection(doca_rdmi_connection* connection) {
  if (!connection->handle_is_live()) return DOCA_SUCCESS;
  stop_if_running(doca_rdmi_connection_as_ctx(connection));
  return doca_rdmi_connection_destroy(connection);
}

doca_error_t end_poster(doca_rdmi_poster* poster) {
  if (!poster->handle_is_live()) return DOCA_SUCCESS;
  stop_if_running(doca_rdmi_poster_as_ctx(poster));
  return doca_rdmi_poster_destroy(poster);
}

Bytes copy_of(const void* start, size_t size) {
  return {static_cast<const u8*>(start), static_cast<const u8*>(start) + size};
}

ibv_wr_opcode verbs_opcode(u32 opcode) {
  switch (opcode) {
    case write_op:
      return IBV_WR_RDMA_WRITE;
    case write_immediate_op:
      return IBV_WR_RDMA_WRITE_WITH_IMM;
    case read_op:
      return IBV_WR_RDMA_READ;
    default:
      return IBV_WR_SEND;
  }
}

}  // namespace

u64 Area::word(size_t offset) const {
  u64 value = 0;
  std::memcpy(&value, &bytes[offset], sizeof value);
  return value;
}

void RdmiEnd::start() const {
  ok(doca_ctx_start(connection_ctx()));
  ok(doca_ctx_start(poster_ctx()));
}

u64 RdmiEnd::connection_handle() const {
  u64 handle = 0;
  ok(doca_rdmi_connection_get_dpa_handle(connection, &handle));
  return handle;
}

u64 RdmiEnd::poster_handle() const {
  u64 handle = 0;
  ok(doca_rdmi_poster_get_dpa_handle(poster, &handle));
  return handle;
}

softdpa_rdmi_info RdmiEnd::info() const {
  softdpa_rdmi_info result{};
  ok(softdpa_rdmi_connection_get_info(connection, &result));
  return result;
}

Bytes RdmiEnd::details() const {
  const void* blob = nullptr;
  size_t size = 0;
  ok(softdpa_rdmi_connection_export(connection, &blob, &size));
  return copy_of(blob, size);
}

void RdmiEnd::connect(const Bytes& peer) const {
  ok(softdpa_rdmi_connection_connect(connection, peer.data(), peer.size()));
}

void RdmiEnd::post(const request& what, u64 id) const {
  doca_verbs_qp* qp = nullptr;
  ok(softdpa_rdmi_poster_get_qp(poster, connection, &qp));
  ibv_sge piece{what.local, what.length, what.key};
  ibv_send_wr wr{.wr_id = id,
                 .sg_list = &piece,
                 .num_sge = 1,
                 .opcode = verbs_opcode(what.opcode),
                 .send_flags = IBV_SEND_SIGNALED,
                 .imm_data = htobe32(what.operand),
                 .wr = {.rdma = {what.remote, what.remote_key}}};
  ibv_send_wr* bad = nullptr;
  ASSERT_EQ(doca_verbs_bridge_post_send(qp, &wr, &bad), 0);
}

Bytes GpiEnd::details(u32 endpoint) const {
  void* blob = nullptr;
  size_t size = 0;
  ok(doca_gpi_channel_ep_conn_info_create(channel, endpoint, &size, &blob));
  Bytes copy = copy_of(blob, size);
  ok(doca_gpi_channel_ep_conn_info_destroy(blob));
  return copy;
}

void GpiEnd::connect(u32 endpoint, const Bytes& peer, u64 address, u64 size, u32 key) const {
  ok(doca_gpi_channel_ep_connect(channel, endpoint, peer.data(), peer.size()));
  ok(softdpa_gpi_domain_attach_remote_mr(domain, endpoint, address, size, key, 0));
}

void Initiators::SetUp() {
  setenv("SOFTDPA_STALL_AFTER", "1000", 1);
  start();
  open_verbs();
}

void Initiators::open_verbs() {
  verbs = make_verbs();
  pd = make_pd(verbs);
}

doca_verbs_context* Initiators::make_verbs() {
  doca_verbs_context* context = nullptr;
  ok(doca_verbs_context_create(doca_dev_as_devinfo(device), 0, &context));
  own(context, doca_verbs_context_destroy);
  return context;
}

doca_verbs_pd* Initiators::make_pd(doca_verbs_context* context) {
  doca_verbs_pd* made = nullptr;
  ok(doca_verbs_pd_create(context, &made));
  own(made, doca_verbs_pd_destroy);
  return made;
}

doca_verbs_cq* Initiators::make_cq(u32 size, doca_verbs_context* context) {
  doca_verbs_cq_attr* attr = nullptr;
  doca_verbs_cq* cq = nullptr;
  ok(doca_verbs_cq_attr_create(&attr));
  ok(doca_verbs_cq_attr_set_cq_size(attr, size));
  ok(doca_verbs_cq_create(context != nullptr ? context : verbs, attr, &cq));
  ok(doca_verbs_cq_attr_destroy(attr));
  own(cq, doca_verbs_cq_destroy);
  return cq;
}

Area& Initiators::make_area(size_t size) {
  Area& area = areas_.emplace_back(Area{random_bytes(size, areas_.size())});
  area.mmap = map_host(area.bytes.data(), size);
  area.key = key_of(area.mmap);
  return area;
}

doca_rdmi_connection* Initiators::make_connection(doca_verbs_context* context) {
  doca_rdmi_connection* connection = nullptr;
  ok(doca_rdmi_connection_create(context != nullptr ? context : verbs, nullptr, &connection));
  own(connection, end_connection);
  return connection;
}

doca_rdmi_poster* Initiators::make_poster(doca_verbs_context* context) {
  doca_rdmi_poster* poster = nullptr;
  ok(doca_rdmi_poster_create(context != nullptr ? context : verbs, &poster));
  own(poster, end_poster);
  return poster;
}

RdmiEnd Initiators::make_end(Datapath datapath, size_t window, u32 slot_size) {
  RdmiEnd end{.window = window != 0 ? &make_area(window) : nullptr, .memory = &make_area(16 * KiB)};
  Completions receives;
  Completions sends;
  if (datapath == Datapath::dpa) {
    end.receives = (receives = make_completions(8)).handle;
    end.sends = (sends = make_completions(8)).handle;
  } else {
    end.receive_cq = make_cq();
    end.send_cq = make_cq();
  }
  end.connection = make_connection();
  end.poster = make_poster();
  if (datapath == Datapath::dpa) {
    ok(doca_rdmi_connection_dpa_completion_attach(end.connection, receives.object));
    ok(doca_rdmi_poster_dpa_completion_attach(end.poster, sends.object));
  } else {
    ok(doca_rdmi_connection_cq_attach(end.connection, end.receive_cq));
    ok(doca_rdmi_poster_cq_attach(end.poster, end.send_cq));
  }
  if (datapath != Datapath::host) {
    ok(doca_ctx_set_datapath_on_dpa(end.connection_ctx(), dpa));
    ok(doca_ctx_set_datapath_on_dpa(end.poster_ctx(), dpa));
  }
  ok(softdpa_rdmi_connection_set_sizes(end.connection, 16, slot_size));
  if (window != 0)
    ok(doca_rdmi_connection_init_receive(end.connection, end.window->bytes.data(), window));
  return end;
}

void Initiators::connect(const RdmiEnd& one, const RdmiEnd& other) {
  one.connect(other.details());
  other.connect(one.details());
}

u64 Initiators::post_on_dpa(const RdmiEnd& end, const request& what) {
  const u64 address = allocate(sizeof what);
  write(address, what);
  return call(post_request, call(get_qp, end.poster_handle(), end.connection_handle()), address);
}

ibv_wc Initiators::next_completion(doca_verbs_cq* cq) {
  ibv_wc completion{};
  until([&] { return doca_verbs_bridge_poll_cq(cq, 1, &completion) != 0; });
  return completion;
}

int Initiators::completions_in(doca_verbs_cq* cq) {
  std::array<ibv_wc, 64> completions;
  return doca_verbs_bridge_poll_cq(cq, completions.size(), completions.data());
}

GpiEnd Initiators::make_gpi(const GpiShape& shape) {
  GpiEnd end{.memory = &make_area(shape.memory)};
  ok(doca_gpu_create(shape.gpu, &end.gpu));
  own(end.gpu, doca_gpu_destroy);
  ok(doca_gpi_create(device, &end.gpi));
  own(end.gpi, doca_gpi_destroy);
  ok(doca_gpi_set_enable_err_monitor(end.gpi, shape.error_monitor));
  ok(doca_gpi_start(end.gpi));
  own(end.gpi, doca_gpi_stop);

  doca_gpi_domain_attr* domain = nullptr;
  ok(doca_gpi_domain_attr_create(&domain));
  ok(doca_gpi_domain_attr_set_num_ep(domain, shape.endpoints));
  ok(doca_gpi_domain_create(end.gpi, domain, &end.domain));
  own(end.domain, doca_gpi_domain_destroy);
  ok(doca_gpi_domain_attr_destroy(domain));
  u16 id = 0;
  ok(doca_gpi_domain_attach_local_mmap(end.domain, end.memory->mmap, &id));

  doca_gpi_channel_attr* channel = nullptr;
  ok(doca_gpi_channel_attr_create(&channel));
  ok(doca_gpi_channel_attr_set_gpu_wqe_num(channel, shape.ring_slots));
  ok(doca_gpi_channel_attr_set_sq_wqe_num(channel, shape.in_flight));
  ok(doca_gpi_channel_attr_set_srq_wqe_num(channel, shape.receives));
  ok(doca_gpi_channel_attr_set_pending_credits_writeback_shift(channel, shape.publish_shift));
  ok(doca_gpi_channel_create(end.gpu, end.domain, channel, &end.channel));
  ok(doca_gpi_channel_attr_destroy(channel));
  ok(doca_gpi_gpu_channel_get(end.channel, &end.ring));
  return end;
}

void Initiators::connect(const GpiEnd& one, u32 its_endpoint, const GpiEnd& other, u32 endpoint) {
  const auto half = [](const GpiEnd& self, u32 index, const GpiEnd& peer, u32 peer_index) {
    self.connect(index, peer.details(peer_index), peer.memory->at(0), peer.memory->bytes.size(),
                 peer.memory->key);
  };
  half(one, its_endpoint, other, endpoint);
  half(other, endpoint, one, its_endpoint);
}

std::string Initiators::stalls(int looks) {
  for (int look = 0; look < looks; ++look) runtime::monitor().look(std::chrono::seconds(2000));
  return take_reports();
}

}  // namespace softdpa::test
