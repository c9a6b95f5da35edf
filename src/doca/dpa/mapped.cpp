#include "doca/dpa/mapped.h"

#include "dpa/host_memory.h"

namespace softdpa::doca {
namespace {

class MemoryAcrossPci final : public dpa::FarMemory {
 public:
  explicit MemoryAcrossPci(const Mmap& mmap)
      : import_(mmap.pci()),
        mapping_{{mmap.range().address, mmap.range().size},
                 (mmap.permissions() & DOCA_ACCESS_FLAG_PCI_READ_WRITE) != 0} {}

  dpa::Mapping mapping() const override { return mapping_; }
  bool read(u64 address, std::span<u8> to) override {
    return succeeds([&] { import_->read(address, to); });
  }
  bool write(u64 address, std::span<const u8> from) override {
    return succeeds([&] { import_->write(address, from); });
  }

 private:
  template <class Access>
  static bool succeeds(const Access& access) {
    try {
      access();
      return true;
    } catch (const Error&) {
      return false;
    }
  }

  const std::shared_ptr<PciImport> import_;
  const dpa::Mapping mapping_;
};

dpa::MappedAddress start_of_buffer(const Buffer& buffer, u64 size, dpa::Machine& machine) {
  const u64 limit = std::min(buffer.extent().size, machine.environment.settings.heap_size);
  if (size > limit)
    fail(Status::invalid_value, "{} bytes are more than the buffer or the DPA's heap has", size);
  return {device_key(buffer.mmap(), machine), buffer.extent().address};
}

}  // namespace

u32 device_key(Mmap& mmap, dpa::Machine& machine) {
  mmap.require_started();
  if (mmap.pci() && !mmap.device_side) {
    mmap.device_side = std::make_shared<MemoryAcrossPci>(mmap);
    machine.mapped.add(mmap.key(), mmap.device_side);
  }
  return mmap.key();
}

void copy_buffer_to_device(dpa::Process& process, u64 address, const Buffer& source, u64 size) {
  const dpa::MappedAddress from = start_of_buffer(source, size, process.machine());
  std::vector<u8> bytes(size);
  if (const nic::Refusal refusal = process.machine().mapped.read(from, bytes))
    fail(Status::driver, "the buffer cannot be read: {}", refusal);
  dpa::copy_to_device(process, address, bytes.data(), size);
}

void copy_buffer_from_device(dpa::Process& process, const Buffer& target, u64 address, u64 size) {
  const dpa::MappedAddress to = start_of_buffer(target, size, process.machine());
  std::vector<u8> bytes(size);
  dpa::copy_from_device(process, bytes.data(), address, size);
  if (const nic::Refusal refusal = process.machine().mapped.write(to, bytes))
    fail(Status::driver, "the buffer cannot be written: {}", refusal);
}

}  // namespace softdpa::doca
