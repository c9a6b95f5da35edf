#include "dpa/services/support.h"

namespace softdpa::dpa {

Service find_service(std::string_view name) {
  for (const auto family :
       {thread_services, output_services, hash_table_services, sync_event_services,
        completion_services, buffer_services, rdma_services, verbs_services, message_services}) {
    for (const NamedService& row : family()) {
      if (row.name == name) return row.service;
    }
  }
  return nullptr;
}

}  // namespace softdpa::dpa
