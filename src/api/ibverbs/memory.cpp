// Protection domains, memory regions and device memory.
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>

#include "objects.h"
#include "runtime/card.h"

#undef ibv_reg_mr
#undef ibv_reg_mr_iova

namespace softdpa::verbs {
namespace {

// A context's file is a row of slots. The first says whose it is; each of the others is a piece of
// device memory, whose handle is its number, and starts with its length.
constexpr u64 slot_header_size = 64 * KiB;
constexpr u64 slot_size = slot_header_size + max_device_memory;
constexpr u32 slot_count = 4096;
constexpr u64 context_magic = 0x3161706474666f73;  // "softdpa1"

struct ContextHeader {
  u64 magic;
  u64 function;
};

class DeviceMemory : public ibv_dm, public Handle<DeviceMemory>, public Resource {
 public:
  DeviceMemory(Context& on, u32 slot)
      : ibv_dm{&on.context, write, read, IBV_DM_MASK_HANDLE, slot}, Resource(on, "device memory") {
    if (slot == 0 || slot >= slot_count)
      fail(Status::invalid_value, "{} is no handle of device memory", slot);
    void* const mapping = mmap(nullptr, slot_size, PROT_READ | PROT_WRITE, MAP_SHARED,
                               context->cmd_fd, slot * slot_size);
    if (mapping == MAP_FAILED) fail_errno("cannot map device memory");
    slot_ = static_cast<u8*>(mapping);
  }
  ~DeviceMemory() override {
    if (owner_pid_ == getpid()) madvise(slot_, slot_size, MADV_REMOVE);
    munmap(slot_, slot_size);
  }

  u64 length() const { return std::min(length_word().load(), max_device_memory); }
  bool claim(u64 length) {
    u64 unused = 0;
    if (length_word().compare_exchange_strong(unused, length)) owner_pid_ = getpid();
    return unused == 0;
  }

  u8* at(u64 offset, u64 count) const {
    if (offset > length() || count > length() - offset) {
      fail(Status::bad_address, "{} bytes at {} do not fit in {} bytes of device memory", count,
           offset, length());
    }
    return slot_ + slot_header_size + offset;
  }

 private:
  std::atomic_ref<u64> length_word() const {
    return std::atomic_ref(*reinterpret_cast<u64*>(slot_));
  }

  static u8* words(ibv_dm* memory, u64 offset, size_t count) {
    if ((offset | count) % 4 != 0)
      fail(Status::invalid_value, "device memory is copied in whole words of 4 bytes");
    DeviceMemory& object = verbs_object<DeviceMemory>(memory);
    object.owner().nic();  // Fails in a forked child, which shares the bytes with its parent.
    return object.at(offset, count);
  }
  static int write(ibv_dm* memory, u64 offset, const void* from, size_t count) {
    return verbs_errno([&] { std::memcpy(words(memory, offset, count), from, count); });
  }
  static int read(void* to, ibv_dm* memory, u64 offset, size_t count) {
    return verbs_errno([&] { std::memcpy(to, words(memory, offset, count), count); });
  }

  u8* slot_;
  pid_t owner_pid_ = 0;
};

nic::Region region_for(const void* start, size_t length, u64 address, u32 access) {
  check_bits(access & ~IBV_ACCESS_OPTIONAL_RANGE,
             nic::access::all | IBV_ACCESS_MW_BIND | IBV_ACCESS_ZERO_BASED | IBV_ACCESS_HUGETLB,
             "access flag");
  if ((access & (IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_ATOMIC)) != 0 &&
      (access & IBV_ACCESS_LOCAL_WRITE) == 0) {
    fail(Status::invalid_value, "remote write and atomic access need IBV_ACCESS_LOCAL_WRITE too");
  }
  return {nic::Place::of(start), length, access & nic::access::all,
          (access & IBV_ACCESS_ZERO_BASED) != 0 ? 0 : address};
}

struct Mr : ibv_mr, Handle<Mr>, Resource {
  Mr(Pd& in, const nic::Region& region, void* start)
      : ibv_mr{in.context, &in, start, region.length},
        Resource(in.owner(), "memory region"),
        key(in.domain, region) {
    use(in);
    handle = lkey = rkey = key.key();
  }
  nic::MemoryKey key;
};

ibv_mr* register_memory(ibv_pd* pd, void* start, size_t length, u64 address, u32 access) {
  return new Mr(verbs_object<Pd>(pd), region_for(start, length, address, access), start);
}

ibv_dm* alloc_dm(ibv_context* context, ibv_alloc_dm_attr* attributes) {
  return verbs_pointer([&]() -> ibv_dm* {
    const auto [length, log_alignment, mask] = required(attributes);
    if (length == 0 || length > max_device_memory || mask != 0) {
      fail(Status::invalid_value, "device memory takes from 1 to {} bytes, and no comp_mask",
           max_device_memory);
    }
    for (u32 slot = 1; slot < slot_count; ++slot) {
      auto memory = std::make_unique<DeviceMemory>(context_of(context), slot);
      if (memory->claim(length)) return memory.release();
    }
    fail(Status::no_memory, "the context has {} pieces of device memory already", slot_count - 1);
  });
}

int free_dm(ibv_dm* memory) {
  return verbs_errno([&] { verbs_object<DeviceMemory>(memory).destroy(); });
}

ibv_mr* reg_dm_mr(ibv_pd* pd, ibv_dm* handle, u64 offset, size_t length, unsigned access) {
  return verbs_pointer([&]() -> ibv_mr* {
    auto& memory = verbs_object<DeviceMemory>(handle);
    if ((access & IBV_ACCESS_ZERO_BASED) == 0)
      fail(Status::invalid_value, "device memory needs IBV_ACCESS_ZERO_BASED");
    auto region = std::make_unique<Mr>(
        verbs_object<Pd>(pd), region_for(memory.at(offset, length), length, 0, access), nullptr);
    region->use(memory);
    return region.release();
  });
}

}  // namespace

Pd::Pd(Context& on) : Resource(on, "protection domain") {
  domain = on.nic().new_domain(on.function());
  context = &on.context;
  handle = domain.number;
}

Fd make_context_file(const card::Function& function) {
  constexpr std::string_view what = "cannot make the context's file";
  Fd file = Fd::checked(memfd_create("softdpa-context", MFD_CLOEXEC), what);
  const ContextHeader header{context_magic, function.vhca_id};
  if (ftruncate(file.get(), slot_count * slot_size) != 0 ||
      pwrite(file.get(), &header, sizeof header, 0) < 0)
    fail_errno(what);
  return file;
}

const card::Function& function_of_context_file(int fd) {
  ContextHeader header{};
  if (pread(fd, &header, sizeof header, 0) == sizeof header && header.magic == context_magic) {
    for (const card::Function& function : runtime::card().functions()) {
      if (function.vhca_id == header.function) return function;
    }
  }
  fail(Status::invalid_value, "descriptor {} is not the cmd_fd of a device of ours", fd);
}

void add_memory_operations(verbs_context& table) {
  table.alloc_dm = alloc_dm;
  table.free_dm = free_dm;
  table.reg_dm_mr = reg_dm_mr;
}

}  // namespace softdpa::verbs

using namespace softdpa;
using namespace softdpa::verbs;

ibv_pd* ibv_alloc_pd(ibv_context* context) {
  return verbs_pointer([&] { return new Pd(context_of(context)); });
}

int ibv_dealloc_pd(ibv_pd* pd) {
  return verbs_errno([&] { verbs_object<Pd>(pd).destroy(); });
}

ibv_mr* ibv_reg_mr(ibv_pd* pd, void* start, size_t length, int access) {
  return verbs_pointer(
      [&] { return register_memory(pd, start, length, reinterpret_cast<u64>(start), access); });
}

ibv_mr* ibv_reg_mr_iova(ibv_pd* pd, void* start, size_t length, u64 address, int access) {
  return verbs_pointer([&] { return register_memory(pd, start, length, address, access); });
}

ibv_mr* ibv_reg_mr_iova2(ibv_pd* pd, void* start, size_t length, u64 address, unsigned access) {
  return verbs_pointer([&] { return register_memory(pd, start, length, address, access); });
}

int ibv_rereg_mr(ibv_mr* handle, int flags, ibv_pd* pd, void* start, size_t length, int access) {
  const int error = verbs_errno([&] {
    Mr& mr = verbs_object<Mr>(handle);
    check_bits(flags, IBV_REREG_MR_FLAGS_SUPPORTED, "flag");
    const bool moves = (flags & IBV_REREG_MR_CHANGE_TRANSLATION) != 0;
    Pd& target = verbs_object<Pd>((flags & IBV_REREG_MR_CHANGE_PD) != 0 ? pd : mr.pd);
    if (target.context != mr.context)
      fail(Status::invalid_value, "the domain belongs to another device context");
    const nic::Region old = mr.key.region();
    nic::Region region =
        region_for(start, length, reinterpret_cast<u64>(start),
                   (flags & IBV_REREG_MR_CHANGE_ACCESS) != 0 ? access : old.access);
    if (!moves) region = {old.start, old.length, region.access, old.address};
    mr.key.change(target.domain, region);
    mr.use(target);
    mr.stop_using(verbs_object<Pd>(std::exchange(mr.pd, &target)));
    if (moves) mr.addr = start;
    mr.length = region.length;
  });
  return error == 0 ? 0 : IBV_REREG_MR_ERR_INPUT;  // Which means that the region is as it was.
}

int ibv_dereg_mr(ibv_mr* mr) {
  return verbs_errno([&] { verbs_object<Mr>(mr).destroy(); });
}

ibv_dm* ibv_import_dm(ibv_context* context, u32 handle) {
  return verbs_pointer([&] {
    auto memory = std::make_unique<DeviceMemory>(context_of(context), handle);
    if (memory->length() == 0)
      fail(Status::invalid_value, "no device memory has handle {}", handle);
    return memory.release();
  });
}

void ibv_unimport_dm(ibv_dm* memory) {
  free_dm(memory);
}
