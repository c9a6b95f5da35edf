#include "dpa/hash_table.h"
#include "dpa/services/support.h"

namespace softdpa::dpa {
namespace {

Reply hash_table_add(Activation& caller) {
  const std::shared_ptr table = object<HashTable>(caller);
  const auto key = static_cast<u32>(caller.argument(1));
  if (!table->add(key, caller.argument(2))) {
    throw DeviceError({Rule::heap_overflow,
                       fmt::format("{} adds key {} to a hash table whose {} entries are all taken",
                                   caller.name(), key, table->capacity()),
                       {},
                       "create the table with more entries, or remove keys"});
  }
  return {};
}

Reply hash_table_remove(Activation& caller) {
  object<HashTable>(caller)->remove(static_cast<u32>(caller.argument(1)));
  return {};
}

Reply hash_table_find(Activation& caller) {
  const std::optional<u64> value =
      object<HashTable>(caller)->find(static_cast<u32>(caller.argument(1)));
  if (value) store_result(caller, caller.argument(2), *value);
  return {.value = value ? 1U : 0U, .only_looked = true};
}

}  // namespace

ServiceTable hash_table_services() {
  return {
      {"doca_dpa_dev_hash_table_add", hash_table_add},
      {"doca_dpa_dev_hash_table_find", hash_table_find},
      {"doca_dpa_dev_hash_table_remove", hash_table_remove},
  };
}

}  // namespace softdpa::dpa
