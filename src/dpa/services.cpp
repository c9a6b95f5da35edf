#include "dpa/flex/services.h"
#include "dpa/services/support.h"

namespace softdpa::dpa {
namespace {

/// PCC's handlers are no activations, and pcc/ serves their calls.
Reply only_for_pcc(Activation& caller) {
  throw DeviceError({Rule::wrong_function,
                     caller.name() + " calls the PCC library",
                     {},
                     "outside a PCC handler, only doca_pcc_dev_utils.h can be used"});
}

}  // namespace

Service find_service(std::string_view name) {
  if (name.starts_with("doca_pcc_dev_")) return only_for_pcc;
  for (const auto family :
       {thread_services, output_services, hash_table_services, sync_event_services,
        completion_services, buffer_services, rdma_services, rdmi_services, verbs_services,
        message_services, flex_thread_services, flex_queue_services, flex_window_services,
        flex_message_services}) {
    for (const NamedService& row : family()) {
      if (row.name == name) return row.service;
    }
  }
  return nullptr;
}

}  // namespace softdpa::dpa
