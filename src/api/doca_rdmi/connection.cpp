#include "doca/rdmi/connection.h"

#include <softdpa_rdmi.h>

#include "base/bytes.h"
#include "runtime/doca_guard.h"

using namespace softdpa;

namespace {

using WriteReply = void (doca::CommandedQp::*)(std::span<u8>) const;

void write_reply(const doca::RdmiConnection& connection, WriteReply write, void* to, size_t size) {
  const auto held = connection.lock();
  (*connection.qp().*write)(required_bytes(to, size));
}

}  // namespace

doca_error_t doca_rdmi_connection_create(doca_verbs_context* verbs_ctx, doca_dev_rep* rep,
                                         doca_rdmi_connection** conn) {
  return guarded([&] {
    auto*& result = required(conn);
    result = new doca::RdmiConnection(live(verbs_ctx), live_or_null(rep));
  });
}

doca_error_t doca_rdmi_connection_destroy(doca_rdmi_connection* conn) {
  return guarded([&] { live(conn).remove(); });
}

doca_ctx* doca_rdmi_connection_as_ctx(doca_rdmi_connection* conn) {
  return guarded_value<doca_ctx*>(nullptr, [&] { return &live(conn); });
}

doca_error_t doca_rdmi_connection_set_pd(doca_rdmi_connection* conn, doca_verbs_pd* pd) {
  return guarded([&] { live(conn).set_domain(live(pd)); });
}

doca_error_t doca_rdmi_connection_init_receive(doca_rdmi_connection* conn, void* buf, size_t size) {
  return guarded([&] { live(conn).set_window(doca::Range::at(buf, size)); });
}

doca_error_t doca_rdmi_connection_dpa_completion_attach(doca_rdmi_connection* conn,
                                                        doca_dpa_completion* dpa_comp) {
  return guarded([&] { live(conn).attach(live(dpa_comp)); });
}

doca_error_t doca_rdmi_connection_cq_attach(doca_rdmi_connection* conn, doca_verbs_cq* cq) {
  return guarded([&] { live(conn).attach(live(cq)); });
}

doca_error_t doca_rdmi_connection_set_input(doca_rdmi_connection* conn, uint32_t op_type,
                                            const void* in_buf, size_t size) {
  return guarded([&] { live(conn).run_command(op_type, required_bytes(in_buf, size)); });
}

doca_error_t doca_rdmi_connection_set_qp_create_out(doca_rdmi_connection* conn, void* out_buf,
                                                    size_t size) {
  return guarded(
      [&] { write_reply(live(conn), &doca::CommandedQp::write_create_reply, out_buf, size); });
}

doca_error_t doca_rdmi_connection_set_qp_modify_out(doca_rdmi_connection* conn, void* out_buf,
                                                    size_t size) {
  return guarded(
      [&] { write_reply(live(conn), &doca::CommandedQp::write_modify_reply, out_buf, size); });
}

doca_error_t doca_rdmi_connection_set_qp_query_out(doca_rdmi_connection* conn, void* out_buf,
                                                   size_t size) {
  return guarded(
      [&] { write_reply(live(conn), &doca::CommandedQp::write_query_reply, out_buf, size); });
}

doca_error_t doca_rdmi_connection_get_dpa_handle(doca_rdmi_connection* conn,
                                                 doca_dpa_dev_rdmi_connection_t* dpa_handle) {
  return guarded([&] { required(dpa_handle) = live(conn).device_handle(); });
}

doca_error_t doca_rdmi_connection_get_app_rq_info(doca_rdmi_connection* conn, uint32_t* mkey,
                                                  uint64_t* offset, size_t* size) {
  return guarded([&] {
    auto outputs = std::tie(required(mkey), required(offset), required(size));
    const doca::Range window = live(conn).window();
    const auto held = live(conn).lock();
    outputs = std::tuple(live(conn).info().mkey, window.address, window.size);
  });
}

doca_error_t doca_rdmi_connection_recv_ack(doca_rdmi_connection* conn, uint32_t num_acked) {
  return guarded([&] { live(conn).ack(num_acked); });
}

doca_error_t softdpa_rdmi_connection_export(doca_rdmi_connection* conn, const void** blob,
                                            size_t* len) {
  return guarded([&] {
    const std::span<const u8> description = live(conn).qp()->description();
    std::tie(required(blob), required(len)) = std::tuple(description.data(), description.size());
  });
}

doca_error_t softdpa_rdmi_connection_connect(doca_rdmi_connection* conn, const void* blob,
                                             size_t len) {
  return guarded([&] {
    const auto held = live(conn).lock();
    live(conn).qp()->connect(required_bytes(blob, len));
  });
}

doca_error_t softdpa_rdmi_connection_set_sizes(doca_rdmi_connection* conn, uint32_t sq_depth,
                                               uint32_t slot_size) {
  return guarded([&] { live(conn).set_sizes(sq_depth, slot_size); });
}

doca_error_t softdpa_rdmi_connection_get_info(doca_rdmi_connection* conn, softdpa_rdmi_info* info) {
  return guarded([&] {
    const auto held = live(conn).lock();
    required(info) = live(conn).info();
  });
}
