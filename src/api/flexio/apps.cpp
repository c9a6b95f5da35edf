#include <cstring>

#include "base/text.h"
#include "dpa/linked_apps.h"
#include "objects.h"
#include "runtime/card.h"

using namespace softdpa;
using namespace softdpa::flex;

namespace {

flexio_app* handle_of(softdpa_app* app) {
  return reinterpret_cast<flexio_app*>(app);
}

std::string elf_of(const flexio_app* handle) {
  const dpa::App app(handle);
  const std::string target = fmt::format("nv-dpa-{}", runtime::card().model().name);
  const std::string* const elf = app.image().elf_for(target);
  if (elf == nullptr)
    fail(Status::not_found, "app {} was not built for {}", app.image().app_name, target);
  return *elf;
}

}  // namespace

void softdpa_app_announce(softdpa_app* app, int loaded) {
  dpa::announce_app(app, loaded != 0);
}

flexio_status flexio_app_get(flexio_app_select_attr* attr, flexio_app** app) {
  return flexio_guarded([&] {
    required(app) = nullptr;
    const std::string_view name = &required(required(attr).app_name);
    std::vector<std::string_view> others;
    for (softdpa_app* const linked : dpa::linked_apps()) {
      if (others.emplace_back(linked->name) != name) continue;
      *app = handle_of(linked);
      return;
    }
    fail(Status::not_found, "the program has no app '{}'{}", printable(name),
         suggestion(name, others));
  });
}

flexio_status flexio_app_get_list(flexio_app*** apps, uint32_t* count) {
  return flexio_guarded([&] {
    required(apps) = nullptr;
    const std::vector<softdpa_app*> linked = dpa::linked_apps();
    required(count) = linked.size();
    *apps = new flexio_app*[*count + 1]();
    std::ranges::transform(linked, *apps, handle_of);
  });
}

flexio_status flexio_app_list_free(flexio_app** apps) {
  delete[] apps;
  return FLEXIO_STATUS_SUCCESS;
}

const char* flexio_app_get_name(flexio_app* app) {
  return guarded_value<const char*>(nullptr, [&] { return dpa::App(app).descriptor()->name; });
}

size_t flexio_app_get_elf_size(flexio_app* app) {
  return guarded_value<size_t>(0, [&] { return elf_of(app).size(); });
}

flexio_status flexio_app_get_elf(flexio_app* app, uint64_t* buffer, size_t size) {
  return flexio_guarded([&] {
    const std::string elf = elf_of(app);
    if (size < elf.size())
      fail(Status::too_big, "the executable has {} bytes, and the buffer {}", elf.size(), size);
    std::memcpy(&required(buffer), elf.data(), elf.size());
  });
}

flexio_status flexio_app_extract_symbol(flexio_app* app, const char* name, void* data,
                                        size_t* size) {
  return flexio_guarded([&] {
    const isa::DeviceElf elf(elf_of(app));
    const isa::Symbol* const symbol = elf.find_symbol(&required(name));
    *size = std::min<size_t>(required(size), symbol == nullptr ? 0 : symbol->size);
    if (*size == 0) return;
    std::string value(elf.bytes_at(symbol->address).substr(0, *size));
    value.resize(*size);  // Zeroed data is not stored.
    std::ranges::copy(value, &required(static_cast<char*>(data)));
  });
}
