#include "doca/rdmi/source.h"

namespace softdpa::doca {
namespace {

/// No card gives it, so libibverbs' status for it is the general error.
constexpr u8 unnamed_syndrome = 0xff;

bool has_known_type(const nic::Cqe& entry) {
  using enum nic::CqeOpcode;
  return entry.opcode() <= send_immediate || entry.opcode() == request_error ||
         entry.opcode() == receive_error;
}

}  // namespace

CompletionSource::CompletionSource(nic::Nic& nic, VerbsCq& cq)
    : nic_(nic), is_polled_by_host_(cq.is_on_host()), target_(cq.queue()) {}

CompletionSource::CompletionSource(nic::Nic& nic, const DpaCompletion& completion)
    : nic_(nic),
      context_(completion.started()),
      context_size_(completion.size()),
      target_(context_->nic_queue()) {
  context_use_.emplace(completion.users(), "running RDMI object");
}

bool CompletionSource::take(const nic::Cqe& entry) {
  return (filter && !filter(entry)) || deliver(entry);
}

bool CompletionSource::deliver(nic::Cqe entry) {
  entry.opcode_and_owner &= ~1;
  if (is_polled_by_host_) {
    entry.signature = nic::HostCq::foreign;
    if (entry.failed() && entry.syndrome() == nic::Syndrome::none)
      entry.timestamp = unnamed_syndrome;
  }
  produced_.store(produced() + 1, std::memory_order_relaxed);
  return target_.append(core_, entry);
}

u64 CompletionSource::room() const {
  if (!context_) return target_.room();
  const dpa::CompletionContext::Counts counts = context_->counts();
  return context_size_ - (counts.produced - counts.acked);
}

Status CompletionSource::append(u32 domain, u64 address, u32 count, u32 key) {
  if (count == 0 || count > nic::max_completions)
    fail(Status::invalid_value, "a post has from 1 to {} entries", nic::max_completions);
  const nic::Sge piece{address, static_cast<u32>(count * sizeof(nic::Cqe)), key};
  const auto require = [](nic::Refusal refusal) {
    if (refusal != nullptr) fail(Status::invalid_value, "the entries cannot be read: {}", refusal);
  };
  const nic::Nic::Control core(nic_);
  u8* bytes = nullptr;
  require(core->keys.reach(domain, piece, 0, bytes));
  if (count > room()) return Status::full;

  std::vector<nic::Cqe> entries(count);
  require(core->keys.gather(domain, {&piece, 1}, 0,
                            {reinterpret_cast<u8*>(entries.data()), piece.length}));
  for (const nic::Cqe& entry : entries) {
    if (has_known_type(entry)) continue;
    fail(Status::invalid_value, "entry {} has the unknown type {:#x}", &entry - entries.data(),
         static_cast<u8>(entry.opcode()));
  }
  for (const nic::Cqe& entry : entries) deliver(entry);
  core.settle();
  return Status::ok;
}

}  // namespace softdpa::doca
