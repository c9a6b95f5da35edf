// A window and its key are checked when they are used, not when they are chosen: programs choose a
// window first and its key later.
#include "dpa/flex/services.h"
#include "nic/nic.h"

namespace softdpa::dpa {
namespace {

/// Null, having warned, if the first argument is no entity.
ThreadContext::WindowChoice* chosen_entity(const Activation& caller) {
  auto& windows = context_of(caller).windows;
  const auto entity = static_cast<u32>(caller.argument(0));
  if (entity < windows.size()) return &windows[entity];
  refuse_flex_call(caller, fmt::format("names window entity {}", entity),
                   "pass FLEXIO_DEV_WINDOW_ENTITY_0 or FLEXIO_DEV_WINDOW_ENTITY_1");
  return nullptr;
}

const Reply window_call_failed{.value = 1};

Reply choose_window(Activation& caller) {
  ThreadContext::WindowChoice* const choice = chosen_entity(caller);
  if (choice == nullptr) return window_call_failed;
  const auto id = static_cast<u16>(caller.argument(1));
  if (!caller.process().flex().windows.find(id)) {
    return refuse_flex_call(caller, fmt::format("selects window {}", id),
                            "pass what flexio_window_get_id gave");
  }
  *choice = {id, static_cast<u32>(caller.argument(2))};
  return {.only_looked = true};
}

Reply choose_window_key(Activation& caller) {
  ThreadContext::WindowChoice* const choice = chosen_entity(caller);
  if (choice == nullptr) return window_call_failed;
  choice->key = caller.argument(1);
  return {.only_looked = true};
}

/// Throws a DeviceError unless the choice leads to registered memory.
Window region_behind(const Activation& caller, const ThreadContext::WindowChoice& choice) {
  const auto refusal = [&](const char* why, const char* advice) {
    return DeviceError(
        {Rule::window_range, fmt::format("{} uses a window {}", caller.name(), why), {}, advice});
  };
  if (!choice.window)
    throw refusal("before it has chosen one", "first call flexio_dev_window_config");
  Machine& machine = caller.process().machine();
  const std::optional<u32> domain = caller.process().flex().windows.find(*choice.window);
  if (!domain)
    throw refusal("that was destroyed", "keep the window for as long as device code uses it");
  const std::optional<Mapping> mapping = machine.mapped.find(choice.key);
  if (!mapping) {
    throw refusal("with the key of no memory region",
                  "pass the lkey from ibv_reg_mr, and keep the region registered");
  }
  u8* first = nullptr;
  if (nic::Nic::Lock(machine.nic())
          ->keys.reach(*domain, {mapping->address, 0, choice.key}, 0, first)) {
    throw refusal("with a key of another protection domain",
                  "register the memory in the domain that was given to flexio_window_create");
  }
  return {*mapping, choice.key, 0, *domain};
}

Reply acquire_pointer(Activation& caller) {
  const ThreadContext::WindowChoice* const choice = chosen_entity(caller);
  if (choice == nullptr) return window_call_failed;
  const Window region = region_behind(caller, *choice);
  const Window window = caller.process().windows().open(region.key, region, region.domain);
  store_result(caller, caller.argument(2), caller.argument(1) + window.bias);
  return {.only_looked = true};
}

Reply copy_through_window(Activation& caller) {
  const ThreadContext::WindowChoice* const choice = chosen_entity(caller);
  if (choice == nullptr) return window_call_failed;
  const auto size = static_cast<u32>(caller.argument(3));
  const bool to_host = caller.argument(4) != 0;
  const Window region = region_behind(caller, *choice);
  const MappedAddress host{region.key, caller.argument(1), region.domain};
  if (size == 0) return {.only_looked = true};

  const engine::Access access = to_host ? engine::Access::read : engine::Access::write;
  const std::span bytes(caller.access(caller.argument(2), size, access), size);
  MappedMemory& mapped = caller.process().machine().mapped;
  const nic::Refusal refusal = to_host ? mapped.write(host, bytes) : mapped.read(host, bytes);
  if (refusal == nullptr) return {};
  throw DeviceError(
      Finding{Rule::window_range,
              fmt::format("{} cannot copy {} bytes {} the host: {}", caller.name(), size,
                          to_host ? "to" : "from", refusal),
              {},
              "register all of the range, with IBV_ACCESS_LOCAL_WRITE if it is written"}
          .add("address", fmt::format("{:#x}", host.address))
          .add("region", fmt::format("{} bytes at {:#x}", region.size, region.address)));
}

}  // namespace

ServiceTable flex_window_services() {
  return {
      {"flexio_dev_multi_window_config", choose_window},
      {"flexio_dev_multi_window_mkey_config", choose_window_key},
      {"flexio_dev_multi_window_ptr_acquire", acquire_pointer},
      {"softdpa_dev_window_copy", copy_through_window},
  };
}

}  // namespace softdpa::dpa
