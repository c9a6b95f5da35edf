#pragma once

#include <bit>

#include "doca/dpa/context.h"
#include "dpa/hash_table.h"

namespace softdpa::doca {
class DpaHashTable;
}

struct doca_dpa_hash_table : softdpa::Handle<softdpa::doca::DpaHashTable> {};

namespace softdpa::doca {

class DpaHashTable : public doca_dpa_hash_table, public DpaObject {
 public:
  DpaHashTable(const Dpa& context, u32 entries)
      : DpaObject(context),
        handle_(context.running(), std::make_shared<dpa::HashTable>(std::bit_ceil(u64{entries}))) {
    if (entries == 0) fail(Status::invalid_value, "a hash table needs at least one entry");
  }

  u64 device_handle() const { return handle_.value(); }

 private:
  DeviceHandle handle_;
};

}  // namespace softdpa::doca
