#include "doca/link/pci_memory.h"

#include <algorithm>

namespace softdpa::doca {
namespace {

/// An answer from a peer that is awake takes about this long.
constexpr int polls_before_sleeping = 1000;

}  // namespace

PciExport::PciExport(Hub& hub, const nic::Region& region)
    : domain_(hub.nic().new_domain(*hub.shared_domain().function)),
      key_(domain_, region),
      unused_cq_(hub.nic(), {.size = 1}),
      service_(hub, [this](std::unique_ptr<nic::CmId> request) { accept(std::move(request)); }) {}

void PciExport::accept(std::unique_ptr<nic::CmId> request) {
  importers_.remove_if([](const Channel& channel) { return channel.is_closed(); });
  importers_
      .emplace_back(domain_, nic::HostQpConfig{.send_cq = &unused_cq_, .receive_cq = &unused_cq_})
      .accept(std::move(request));
}

PciImport::PciImport(Hub& hub, const Descriptor& descriptor)
    : descriptor_(descriptor),
      domain_(hub.nic().new_domain(*hub.shared_domain().function)),
      staging_key_(domain_, local_region(staging_.data(), staging_.size())),
      waker_([this] {
        ++wakeups_;
        wakeups_.notify_one();
      }),
      cq_(hub.nic(), {.size = 1, .sink = &waker_}),
      channel_(domain_, {.capacity = {.sends = 1}, .send_cq = &cq_, .receive_cq = &cq_}, &waker_) {
  if (!channel_.dial(descriptor.contact)) {
    fail(Status::not_connected,
         "the export was stopped, or its process has ended or has another SOFTDPA_HOME");
  }
}

void PciImport::read(u64 address, std::span<u8> into) {
  const std::lock_guard lock(mutex_);
  for (size_t done = 0; done < into.size(); done += staging_.size()) {
    const size_t size = std::min(into.size() - done, staging_.size());
    perform(nic::WqeOpcode::read, address + done, size);
    std::memcpy(&into[done], staging_.data(), size);
  }
}

void PciImport::write(u64 address, std::span<const u8> bytes) {
  const std::lock_guard lock(mutex_);
  for (size_t done = 0; done < bytes.size(); done += staging_.size()) {
    const size_t size = std::min(bytes.size() - done, staging_.size());
    std::memcpy(staging_.data(), &bytes[done], size);
    perform(nic::WqeOpcode::write, address + done, size);
  }
}

u64 PciImport::fetch_add(u64 address, u64 addend) {
  const std::lock_guard lock(mutex_);
  u64 before = 0;
  perform(nic::WqeOpcode::fetch_add, address, sizeof before, addend);
  std::memcpy(&before, staging_.data(), sizeof before);
  return before;
}

void PciImport::perform(nic::WqeOpcode opcode, u64 address, u32 size, u64 operand) {
  const nic::Sge local{reinterpret_cast<u64>(staging_.data()), size, staging_key_.key()};
  const nic::SendRequest request{.opcode = opcode,
                                 .flags = nic::wqe_flag::signaled,
                                 .key = descriptor_.key,
                                 .address = address,
                                 .operand = operand,
                                 .sges = {&local, 1}};
  if (channel_.is_closed() || channel_.qp().post(0, request) != Status::ok) {
    report_if_owner_died();
    fail(Status::io_failed, "the export was stopped, or its process has ended");
  }
  if (const nic::Cqe entry = await_completion().entry; entry.failed()) {
    fail(Status::io_failed, "the exported memory could not be reached: {}",
         name_of(entry.syndrome()));
  }
}

nic::Completion PciImport::await_completion() {
  nic::Completion completion;
  for (int polls = 0; cq_.poll({&completion, 1}) == 0; ++polls) {
    const u32 seen = wakeups_;
    if (channel_.is_closed()) channel_.close();
    if (polls < polls_before_sleeping) continue;
    cq_.arm();
    wakeups_.wait(seen);
  }
  return completion;
}

}  // namespace softdpa::doca
