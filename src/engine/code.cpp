#include "engine/code.h"

namespace softdpa::engine {

Code::Code(const isa::DeviceElf& elf, const Publishers& publishers) {
  const u64 size = elf.code().empty() ? 0 : elf.code().back().end() - isa::link_address;
  const std::string_view text = elf.bytes_at(isa::link_address).substr(0, size);
  const std::span bytes(reinterpret_cast<const u8*>(text.data()), text.size());
  instructions_.reserve(bytes.size() / 2 + 1);
  for (size_t offset = 0; offset <= bytes.size(); offset += 2)
    instructions_.push_back(isa::decode(bytes.subspan(offset)));
  logged_ = find_exposed_stores(elf, *this, publishers);
}

}  // namespace softdpa::engine
