#include "doca/rdmi/poster.h"

#include <softdpa_rdmi.h>

#include "base/bytes.h"
#include "runtime/doca_guard.h"

using namespace softdpa;

doca_error_t doca_rdmi_poster_create(doca_verbs_context* verbs_ctx, doca_rdmi_poster** poster) {
  return guarded([&] {
    auto*& result = required(poster);
    result = new doca::RdmiPoster(live(verbs_ctx));
  });
}

doca_error_t doca_rdmi_poster_destroy(doca_rdmi_poster* poster) {
  return guarded([&] { live(poster).remove(); });
}

doca_ctx* doca_rdmi_poster_as_ctx(doca_rdmi_poster* poster) {
  return guarded_value<doca_ctx*>(nullptr, [&] { return &live(poster); });
}

doca_error_t doca_rdmi_poster_set_pd(doca_rdmi_poster* poster, doca_verbs_pd* pd) {
  return guarded([&] { live(poster).set_domain(live(pd)); });
}

doca_error_t doca_rdmi_poster_dpa_completion_attach(doca_rdmi_poster* poster,
                                                    doca_dpa_completion* dpa_comp) {
  return guarded([&] { live(poster).attach(live(dpa_comp)); });
}

doca_error_t doca_rdmi_poster_cq_attach(doca_rdmi_poster* poster, doca_verbs_cq* cq) {
  return guarded([&] { live(poster).attach(live(cq)); });
}

doca_error_t doca_rdmi_poster_set_input(doca_rdmi_poster* poster, uint32_t op_type,
                                        const void* in_buf, size_t size) {
  return guarded([&] { live(poster).run_command(op_type, required_bytes(in_buf, size)); });
}

doca_error_t doca_rdmi_poster_get_dpa_handle(doca_rdmi_poster* poster,
                                             doca_rdmi_dev_poster_t* dpa_handle) {
  return guarded([&] { required(dpa_handle) = live(poster).device_handle(); });
}

doca_error_t doca_rdmi_poster_post(doca_rdmi_poster* poster, const void* cqe_buf, uint32_t num_cqe,
                                   uint32_t mkey) {
  return guarded([&] {
    const u64 address = reinterpret_cast<u64>(required_bytes(cqe_buf, num_cqe).data());
    live(poster).require_running();
    const auto held = live(poster).lock();
    return live(poster).post_entries(address, num_cqe, mkey);
  });
}

doca_error_t softdpa_rdmi_poster_get_qp(doca_rdmi_poster* poster, doca_rdmi_connection* conn,
                                        doca_verbs_qp** qp) {
  return guarded([&] {
    auto*& result = required(qp);
    result = &live(poster).host_qp(live(conn));
  });
}
