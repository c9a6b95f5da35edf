#include "doca/verbs/ethernet.h"
#include "runtime/doca_guard.h"

using namespace softdpa;

/// Every device has the NIC's limits.
struct doca_verbs_device_attr final : Handle<doca_verbs_device_attr> {};

namespace {

u32 device_limit(const doca_verbs_device_attr* attr, u32 limit,
                 const HostCall& call = SOFTDPA_CALLER) {
  return guarded([&] { live(attr); }, call) == DOCA_SUCCESS ? limit : 0;
}

doca_error_t tell_timestamps(const doca_verbs_device_attr* attr, u8 source,
                             const HostCall& call = SOFTDPA_CALLER) {
  return guarded(
      [&] {
        live(attr);
        return doca::has_timestamps(source) ? Status::ok : Status::not_supported;
      },
      call);
}

}  // namespace

doca_error_t doca_verbs_query_device(doca_verbs_context* context, doca_verbs_device_attr** attr) {
  return guarded([&] {
    live(context);
    doca_verbs_device_attr*& result = required(attr);
    result = new doca_verbs_device_attr;
  });
}

doca_error_t doca_verbs_device_attr_free(doca_verbs_device_attr* attr) {
  return guarded([&] { delete &live(attr); });
}

uint32_t doca_verbs_device_attr_get_max_qp_wr(const doca_verbs_device_attr* attr) {
  return device_limit(attr, nic::max_queue_size);
}

uint32_t doca_verbs_device_attr_get_max_sge(const doca_verbs_device_attr* attr) {
  return device_limit(attr, nic::max_sges);
}

uint32_t doca_verbs_device_attr_get_max_cqe(const doca_verbs_device_attr* attr) {
  return device_limit(attr, nic::max_completions);
}

uint32_t doca_verbs_device_attr_get_max_qp_rd_atom(const doca_verbs_device_attr* attr) {
  return device_limit(attr, roce::max_fetches);
}

uint32_t doca_verbs_device_attr_get_max_qp_init_rd_atom(const doca_verbs_device_attr* attr) {
  return device_limit(attr, roce::max_fetches);
}

uint32_t doca_verbs_device_attr_get_max_srq_wr(const doca_verbs_device_attr* attr) {
  return device_limit(attr, nic::max_queue_size - 1);
}

uint32_t doca_verbs_device_attr_get_max_srq_sge(const doca_verbs_device_attr* attr) {
  return device_limit(attr, nic::max_sges);
}

uint32_t doca_verbs_device_attr_get_max_pkeys(const doca_verbs_device_attr* attr) {
  return device_limit(attr, 1);
}

doca_error_t doca_verbs_device_attr_get_is_qp_type_supported(const doca_verbs_device_attr* attr,
                                                             uint32_t qp_type) {
  return guarded([&] {
    live(attr);
    return qp_type <= DOCA_VERBS_QP_TYPE_UC ? Status::ok : Status::not_supported;
  });
}

doca_error_t doca_verbs_device_attr_get_is_eth_sq_ts_source_type_supported(
    const doca_verbs_device_attr* attr, uint8_t ts_source_type) {
  return tell_timestamps(attr, ts_source_type);
}

doca_error_t doca_verbs_device_attr_get_is_eth_rq_ts_source_type_supported(
    const doca_verbs_device_attr* attr, uint8_t ts_source_type) {
  return tell_timestamps(attr, ts_source_type);
}

uint32_t doca_verbs_device_attr_get_ts_free_running_clock_frequency(
    const doca_verbs_device_attr* attr) {
  return device_limit(attr, 1'000'000);  // A tick is a nanosecond.
}
