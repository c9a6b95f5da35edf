#include "dpa/services/support.h"

#include <doca_dpa_dev_buf.h>

namespace softdpa::dpa {

void expect_role(const Activation& caller, Role role) {
  if (caller.job().role == role) return;
  const char* const allowed = role == Role::thread ? "thread kernels" : "launched kernels";
  caller.warn({Rule::wrong_context,
               fmt::format("{} makes a call that is only for {}", caller.name(), allowed),
               {},
               "remove the call, or run the function as that kind of kernel"});
}

void expect_device(const Activation& caller, Extension owner, const char* kind) {
  if (caller.device() == owner) return;
  const auto name = [](Extension context) {
    return context == nullptr ? "the base context" : "the context extended to " + context->name;
  };
  caller.warn({Rule::wrong_device,
               fmt::format("{} has selected {}, but the {} belongs to {}", caller.name(),
                           name(caller.device()), kind, name(owner)),
               {},
               "first call doca_dpa_dev_device_set with that context's doca_dpa_get_dpa_handle; "
               "each activation and RPC starts with the base context"});
}

std::span<const u8> guest_bytes(const Activation& caller, u64 address, u64 size) {
  if (size == 0) return {};
  return {caller.access(address, size, engine::Access::read), size};
}

MappedAddress PostArguments::take_memory() {
  if (form_ == Form::addresses) return {take<u32>(), take<u64>()};
  const auto buffer = guest_struct<doca_dpa_dev_buf>(caller_, take<u64>());
  buffer_length_ = buffer.len;
  return {buffer.mmap, buffer.addr};
}

PostArguments::Flags PostArguments::take_flags() {
  const auto bits = take<u32>();
  return {.flush = (bits & DOCA_DPA_DEV_SUBMIT_FLAG_FLUSH) != 0,
          .report = (bits & DOCA_DPA_DEV_SUBMIT_FLAG_OPTIMIZE_REPORTS) == 0};
}

}  // namespace softdpa::dpa
