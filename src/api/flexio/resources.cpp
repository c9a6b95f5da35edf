#include <memory>

#include "card/resources.h"
#include "objects.h"
#include "runtime/flexio.h"

using namespace softdpa;
using namespace softdpa::flex;

struct flexio_resource : Handle<flexio_resource> {
  card::Resources ids;
};

flexio_status flexio_version_set(uint64_t version) {
  return flexio_guarded([&] { runtime::set_flexio_version(version, FLEXIO_CURRENT_VERSION); });
}

flexio_status flexio_resources_create(const char* key, const char* buffer, size_t size,
                                      flexio_resource** resource) {
  return flexio_guarded([&] {
    flexio_resource*& result = required(resource);
    auto made = std::make_unique<flexio_resource>();
    made->ids = card::parse_resources(&required(key), {&required(buffer), size});
    result = made.release();
  });
}

flexio_status flexio_resources_destroy(flexio_resource* resource) {
  return flexio_guarded([&] { delete live_or_null(resource); });
}

int flexio_resources_get_eus_num(flexio_resource* resource) {
  return guarded_value<int>(-1, [&] { return live(resource).ids.eus.size(); });
}

uint32_t* flexio_resources_get_eus(flexio_resource* resource) {
  return guarded_value<uint32_t*>(nullptr, [&] { return live(resource).ids.eus.data(); });
}

int flexio_resources_get_eugs_num(flexio_resource* resource) {
  return guarded_value<int>(-1, [&] { return live(resource).ids.eu_groups.size(); });
}

uint32_t* flexio_resources_get_eugs(flexio_resource* resource) {
  return guarded_value<uint32_t*>(nullptr, [&] { return live(resource).ids.eu_groups.data(); });
}
