#include <doca_dpa.h>

#include "doca/dpa/thread.h"
#include "runtime/doca_guard.h"

using namespace softdpa;

namespace {

void give_ids(const std::vector<u32>& ids, u32 capacity, u32* array) {
  if (capacity < ids.size())
    fail(Status::invalid_value, "there are {} IDs, and room for {}", ids.size(), capacity);
  std::copy(ids.begin(), ids.end(), &required(array));
}

}  // namespace

doca_error_t doca_dpa_eu_affinity_create(doca_dpa* dpa, doca_dpa_eu_affinity** affinity) {
  return guarded([&] {
    live(dpa);
    auto& created = required(affinity);
    created = new doca::EuAffinity;
  });
}

doca_error_t doca_dpa_eu_affinity_set(doca_dpa_eu_affinity* affinity, unsigned int eu_id) {
  return guarded([&] { *live(affinity).id = eu_id; });
}

doca_error_t doca_dpa_eu_affinity_get(doca_dpa_eu_affinity* affinity, unsigned int* eu_id) {
  return guarded([&] { required(eu_id) = live(affinity).get(); });
}

doca_error_t doca_dpa_eu_affinity_clear(doca_dpa_eu_affinity* affinity) {
  return guarded([&] { live(affinity).id->reset(); });
}

doca_error_t doca_dpa_eu_affinity_destroy(doca_dpa_eu_affinity* affinity) {
  return guarded([&] { delete &live(affinity); });
}

doca_error_t doca_dpa_eu_group_affinity_create(doca_dpa* dpa,
                                               doca_dpa_eu_group_affinity** affinity) {
  return guarded([&] {
    live(dpa);
    auto& created = required(affinity);
    created = new doca::EuGroupAffinity;
  });
}

doca_error_t doca_dpa_eu_group_affinity_set(doca_dpa_eu_group_affinity* affinity,
                                            uint32_t group_id) {
  return guarded([&] { *live(affinity).id = group_id; });
}

doca_error_t doca_dpa_eu_group_affinity_get(doca_dpa_eu_group_affinity* affinity,
                                            uint32_t* group_id) {
  return guarded([&] { required(group_id) = live(affinity).get(); });
}

doca_error_t doca_dpa_eu_group_affinity_clear(doca_dpa_eu_group_affinity* affinity) {
  return guarded([&] { live(affinity).id->reset(); });
}

doca_error_t doca_dpa_eu_group_affinity_destroy(doca_dpa_eu_group_affinity* affinity) {
  return guarded([&] { delete &live(affinity); });
}

doca_error_t doca_dpa_resources_create(const char* key, const void* buffer, size_t size,
                                       doca_dpa_resources** resources) {
  return guarded([&] {
    auto& created = required(resources);
    created = new doca::DpaResources(
        card::parse_resources(&required(key), {&required(static_cast<const char*>(buffer)), size}));
  });
}

doca_error_t doca_dpa_resources_get_num_eus(const doca_dpa_resources* resources,
                                            uint32_t* num_eus) {
  return guarded([&] { required(num_eus) = live(resources).eus.size(); });
}

doca_error_t doca_dpa_resources_get_num_eu_groups(const doca_dpa_resources* resources,
                                                  uint32_t* num_eu_groups) {
  return guarded([&] { required(num_eu_groups) = live(resources).eu_groups.size(); });
}

doca_error_t doca_dpa_resources_destroy(doca_dpa_resources* resources) {
  return guarded([&] { delete &live(resources); });
}

doca_error_t doca_dpa_resources_get_eus(const doca_dpa_resources* resources, uint32_t capacity,
                                        uint32_t* eus) {
  return guarded([&] { give_ids(live(resources).eus, capacity, eus); });
}

doca_error_t doca_dpa_resources_get_eu_groups(const doca_dpa_resources* resources,
                                              uint32_t capacity, uint32_t* eu_groups) {
  return guarded([&] { give_ids(live(resources).eu_groups, capacity, eu_groups); });
}

doca_error_t doca_dpa_set_validation_resources(doca_dpa* dpa, doca_dpa_resources* resources) {
  return guarded([&] { live(dpa).configure().validation = &live(resources); });
}

doca_error_t doca_dpa_get_validation_resources(const doca_dpa* dpa,
                                               const doca_dpa_resources** resources) {
  return guarded([&] { required(resources) = live(dpa).core()->validation; });
}
