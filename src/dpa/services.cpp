#include "dpa/services.h"

#include <algorithm>
#include <array>

#include "dpa/activation.h"
#include "dpa/device_format.h"
#include "dpa/event_thread.h"
#include "dpa/hash_table.h"

namespace softdpa::dpa {
namespace {

template <class T>
std::shared_ptr<T> object(const Activation& caller) {
  return caller.process().objects().get<T>(caller.argument(0));
}

void store_result(const Activation& caller, u64 address, u64 value) {
  engine::store_racy(
      reinterpret_cast<u64>(caller.access(address, sizeof value, engine::Access::write)), value);
}

void expect_role(const Activation& caller, Role role) {
  if (caller.job().role == role) return;
  const char* const allowed = role == Role::thread ? "thread kernels" : "launched kernels";
  caller.warn({Rule::wrong_context,
               fmt::format("{} makes a call that is only for {}", caller.name(), allowed),
               {},
               "remove the call, or run the function as that kind of kernel"});
}

// Threads

Reply thread_rank(Activation& caller) {
  return {.value = caller.job().rank, .only_looked = true};
}

Reply num_threads(Activation& caller) {
  return {.value = caller.job().ranks, .only_looked = true};
}

Reply local_storage(Activation& caller) {
  expect_role(caller, Role::thread);
  return {.value = caller.job().local_storage, .only_looked = true};
}

/// Other kinds of code end too, as if they had returned 0.
template <Ending ending>
Reply end_thread(Activation& caller) {
  expect_role(caller, Role::thread);
  return {.ending = ending};
}

Reply yield(Activation& caller) {
  expect_role(caller, Role::launched);
  return {.only_looked = true, .yields = true};
}

Reply thread_notify(Activation& caller) {
  object<Notification>(caller)->thread->notify();
  return {};
}

Reply device_set(Activation& caller) {
  object<DeviceChoice>(caller);
  return {.only_looked = true};
}

// Output

Reply log(Activation& caller) {
  const Output& output = caller.process().output();
  const auto level = static_cast<LogLevel>(static_cast<i32>(caller.argument(0)));
  if (level > output.log_level || output.log_level == LogLevel::off) return {.only_looked = true};
  output.log.write(format_device_text(caller, 1));
  return {};
}

Reply print(Activation& caller) {
  const std::string text = format_device_text(caller, 0);
  caller.process().output().log.write(text);
  return {.value = text.size()};
}

Reply trace(Activation& caller) {
  caller.process().output().trace.write(
      fmt::format("{:#x} {:#x} {:#x} {:#x} {:#x}\n", caller.argument(0), caller.argument(1),
                  caller.argument(2), caller.argument(3), caller.argument(4)));
  return {};
}

/// Each record is written at once, so that a crash loses none, and nothing is left to flush.
Reply trace_flush(Activation& /*caller*/) {
  return {.only_looked = true};
}

// Hash tables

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

// Sync events

Reply event_get(Activation& caller) {
  store_result(caller, caller.argument(1), object<Counter>(caller)->value());
  return {.only_looked = true};
}

Reply event_set(Activation& caller) {
  object<Counter>(caller)->set(caller.argument(1));
  return {};
}

Reply event_add(Activation& caller) {
  object<Counter>(caller)->add(caller.argument(1));
  return {};
}

Reply event_wait_greater(Activation& caller) {
  const Block block{object<Counter>(caller),
                    {Condition::Relation::greater, caller.argument(1), caller.argument(2)}};
  if (block.condition.holds(block.counter->value())) return {.only_looked = true};
  return {.value = caller.argument(0), .block = block};
}

struct NamedService {
  std::string_view name;
  Service service;
};

constexpr std::array<NamedService, 20> service_table{{
    {"doca_dpa_dev_device_set", device_set},
    {"doca_dpa_dev_hash_table_add", hash_table_add},
    {"doca_dpa_dev_hash_table_find", hash_table_find},
    {"doca_dpa_dev_hash_table_remove", hash_table_remove},
    {"doca_dpa_dev_log", log},
    {"doca_dpa_dev_num_threads", num_threads},
    {"doca_dpa_dev_sync_event_get", event_get},
    {"doca_dpa_dev_sync_event_update_add", event_add},
    {"doca_dpa_dev_sync_event_update_set", event_set},
    {"doca_dpa_dev_sync_event_wait_gt", event_wait_greater},
    {"doca_dpa_dev_thread_finish", end_thread<Ending::finished>},
    {"doca_dpa_dev_thread_get_local_storage", local_storage},
    {"doca_dpa_dev_thread_notify", thread_notify},
    {"doca_dpa_dev_thread_rank", thread_rank},
    {"doca_dpa_dev_thread_reschedule", end_thread<Ending::rescheduled>},
    {"doca_dpa_dev_thread_retrigger", end_thread<Ending::retriggered>},
    {"doca_dpa_dev_trace", trace},
    {"doca_dpa_dev_trace_flush", trace_flush},
    {"doca_dpa_dev_yield", yield},
    {"softdpa_dev_printf", print},
}};

}  // namespace

Service find_service(std::string_view name) {
  const auto* const row = std::ranges::find(service_table, name, &NamedService::name);
  return row == service_table.end() ? nullptr : row->service;
}

}  // namespace softdpa::dpa
