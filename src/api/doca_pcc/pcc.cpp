#include <doca_pcc.h>

#include "doca/pcc.h"
#include "runtime/card.h"
#include "runtime/doca_guard.h"
#include "runtime/dpa.h"
#include "runtime/environment.h"
#include "time_source.h"

using namespace softdpa;

namespace {

void create(doca_dev* device, pcc::Role role, doca_pcc** context) {
  auto& created = required(context);
  created = new doca::Pcc(runtime::environment(), runtime::home(), live(device), role);
}

void require_feature(const doca_devinfo* device, pcc::Role role, std::string_view setting,
                     u64 value) {
  doca::require_pcc(role, live(device), runtime::home());
  pcc::require_setting(card::StoredSettings(runtime::home()), setting, value, "this feature");
}

void check_spare_threads(doca_pcc* context, u32 count, const u32* eus) {
  live(context).configure();
  if (count != 0) doca::check_pcc_eus({&required(eus), count});
}

}  // namespace

doca_error_t doca_devinfo_get_is_pcc_supported(const doca_devinfo* devinfo) {
  return guarded([&] { doca::require_pcc(pcc::Role::reaction, live(devinfo), runtime::home()); });
}

doca_error_t doca_pcc_np_cap_is_supported(const doca_devinfo* devinfo) {
  return guarded(
      [&] { doca::require_pcc(pcc::Role::notification, live(devinfo), runtime::home()); });
}

doca_error_t doca_pcc_cap_get_num_probe_format_slots(const doca_devinfo* devinfo,
                                                     uint32_t* num_slots) {
  return guarded([&] {
    live(devinfo);
    required(num_slots) = pcc::probe_slots;
  });
}

doca_error_t doca_pcc_cap_is_ccmad_custom_header_supported(const doca_devinfo* devinfo) {
  return guarded([&] { require_feature(devinfo, pcc::Role::reaction, "ROCE_CC_STEERING_EXT", 2); });
}

doca_error_t doca_pcc_np_cap_is_resp_ts_supported(const doca_devinfo* devinfo) {
  return guarded(
      [&] { require_feature(devinfo, pcc::Role::notification, "FLEX_PARSER_PROFILE_ENABLE", 10); });
}

doca_error_t doca_pcc_np_cap_is_ifa2_gns_bitmap_mask_sel_supported(const doca_devinfo* devinfo) {
  return guarded(
      [&] { doca::require_pcc(pcc::Role::notification, live(devinfo), runtime::home()); });
}

doca_error_t doca_pcc_np_cap_is_ts_source_supported(const doca_devinfo* devinfo,
                                                    doca_pcc_np_ts_source_t ts_source) {
  return guarded([&] {
    doca::require_pcc(pcc::Role::notification, live(devinfo), runtime::home());
    if (is_real_time(ts_source))
      require_feature(devinfo, pcc::Role::notification, "REAL_TIME_CLOCK_ENABLE", 1);
  });
}

doca_error_t doca_pcc_create(doca_dev* dev, doca_pcc** pcc) {
  return guarded([&] { create(dev, pcc::Role::reaction, pcc); });
}

doca_error_t doca_pcc_np_create(doca_dev* dev, doca_pcc** pcc) {
  return guarded([&] { create(dev, pcc::Role::notification, pcc); });
}

doca_error_t doca_pcc_destroy(doca_pcc* pcc) {
  return guarded([&] { live(pcc).destroy(); });
}

doca_error_t doca_pcc_set_app(doca_pcc* pcc, doca_pcc_app* app) {
  return guarded([&] { live(pcc).set_app(app); });
}

doca_error_t doca_pcc_get_min_num_threads(doca_pcc* pcc, uint32_t* min_num_threads) {
  return guarded([&] {
    live(pcc);
    required(min_num_threads) = pcc::min_threads;
  });
}

doca_error_t doca_pcc_get_max_num_threads(doca_pcc* pcc, uint32_t* max_num_threads) {
  return guarded([&] {
    live(pcc);
    required(max_num_threads) = pcc::max_threads;
  });
}

doca_error_t doca_pcc_set_thread_affinity(doca_pcc* pcc, uint32_t num_threads,
                                          uint32_t* affinity_configs) {
  return guarded([&] { live(pcc).set_threads({&required(affinity_configs), num_threads}); });
}

doca_error_t doca_pcc_get_internal_num_threads(doca_pcc* pcc, uint32_t* num_threads) {
  return guarded([&] {
    live(pcc);
    required(num_threads) = 0;
  });
}

doca_error_t doca_pcc_set_internal_thread_affinity(doca_pcc* pcc, uint32_t num_threads,
                                                   uint32_t* affinity_configs) {
  return guarded([&] { check_spare_threads(pcc, num_threads, affinity_configs); });
}

doca_error_t doca_pcc_set_service_thread_affinity(doca_pcc* pcc, uint32_t num_threads,
                                                  uint32_t* affinity_configs) {
  return guarded([&] { check_spare_threads(pcc, num_threads, affinity_configs); });
}

doca_error_t doca_pcc_start(doca_pcc* pcc) {
  return guarded([&] { live(pcc).start(runtime::pcc_instruments()); });
}

doca_error_t doca_pcc_stop(doca_pcc* pcc) {
  return guarded([&] { live(pcc).stop(); });
}

doca_error_t doca_pcc_wait(doca_pcc* pcc, int wait_time) {
  return guarded([&] { live(pcc).wait(wait_time); });
}

doca_error_t doca_pcc_get_process_state(const doca_pcc* pcc,
                                        doca_pcc_process_state_t* process_state) {
  return guarded(
      [&] { required(process_state) = static_cast<doca_pcc_process_state_t>(live(pcc).state()); });
}

doca_error_t doca_pcc_set_mailbox(doca_pcc* pcc, uint32_t max_request_size,
                                  uint32_t max_response_size) {
  return guarded([&] { live(pcc).set_mailbox(max_request_size, max_response_size); });
}

doca_error_t doca_pcc_mailbox_get_request_buffer(doca_pcc* pcc, void** request_buffer) {
  return guarded([&] { required(request_buffer) = live(pcc).mailbox_buffer(false); });
}

doca_error_t doca_pcc_mailbox_get_response_buffer(doca_pcc* pcc, void** response_buffer) {
  return guarded([&] { required(response_buffer) = live(pcc).mailbox_buffer(true); });
}

doca_error_t doca_pcc_mailbox_send(doca_pcc* pcc, uint32_t request_size, uint32_t* response_size,
                                   uint32_t* cb_ret_val) {
  return guarded([&] {
    auto outputs = std::tie(required(response_size), required(cb_ret_val));
    outputs = live(pcc).send_mail(request_size);
  });
}

doca_error_t doca_pcc_resources_create(const char* key, const char* buffer, size_t size,
                                       doca_pcc_resources** resources) {
  return guarded([&] {
    auto& created = required(resources);
    created =
        new doca::PccResources(card::parse_resources(&required(key), {&required(buffer), size}));
  });
}

doca_error_t doca_pcc_resources_get_num_eus(doca_pcc_resources* resources, uint32_t* num_eus) {
  return guarded([&] { required(num_eus) = live(resources).eus.size(); });
}

doca_error_t doca_pcc_resources_get_eus(doca_pcc_resources* resources, uint32_t num_eus,
                                        uint32_t* eus) {
  return guarded([&] {
    const std::vector<u32>& ids = live(resources).eus;
    if (num_eus < ids.size())
      fail(Status::invalid_value, "there are {} EUs, and room for {}", ids.size(), num_eus);
    std::ranges::copy(ids, &required(eus));
  });
}

doca_error_t doca_pcc_resources_destroy(doca_pcc_resources* resources) {
  return guarded([&] { delete &live(resources); });
}
