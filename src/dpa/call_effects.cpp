#include "dpa/call_effects.h"

#include <algorithm>

namespace softdpa::dpa {

// Only the two kinds of Verbs commit are documented. That the other calls write back is inferred
// from NVIDIA's samples, which call no intrinsic before them.
CallEffect effect_of_call(std::string_view name) {
  const auto has = [&](std::initializer_list<std::string_view> parts) {
    return std::ranges::any_of(parts, [&](auto part) { return name.find(part) != name.npos; });
  };
  const bool rings_raw = has({"_lw_commit", "_ring_db"});
  const bool only_queues = has({"_verbs_"}) && !has({"_commit"});
  const bool hands_over = has({"_commit", "_post_", "_signal_", "_update_", "_notify", "_dma_copy",
                               "_receive_ack", "_flush"}) &&
                          !has({"_trace"});
  const bool is_private =
      has({"print", "_log", "_msg", "_trace", "_rank", "_num_threads", "_thread_id", "_thread_ctx",
           "_local_storage", "_yield", "_reschedule", "_retrigger", "_finish", "_device_set",
           "_get_buf", "_external_ptr", "_completion_ack", "_request_notification", "_cq_arm"});
  return {hands_over && !rings_raw && !only_queues, rings_raw, !is_private};
}

CallEffects::CallEffects(const isa::DeviceElf& elf) {
  for (const isa::Import& stub : elf.imports()) first_stub_ = std::min(first_stub_, stub.address);
  for (const isa::Import& stub : elf.imports()) {
    const size_t slot = (stub.address - first_stub_) / 2;
    effects_.resize(std::max(effects_.size(), slot + 1));
    const CallEffect effect = effects_[slot] = effect_of_call(stub.name);
    if (effect.rings_raw) publishers_.doorbells.push_back(stub.address);
    if (effect.writes_back) publishers_.writebacks.push_back(stub.address);
  }
}

}  // namespace softdpa::dpa
