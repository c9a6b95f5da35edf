#include "objects.h"

#include <doca_buf.h>
#include <doca_ctx.h>

#include <bit>
#include <cstring>
#include <span>

#include "base/random.h"
#include "base/status.h"
#include "base/text.h"

namespace softdpa::doca_bench {
namespace {

constexpr u32 rdma_access = DOCA_ACCESS_FLAG_RDMA_READ | DOCA_ACCESS_FLAG_RDMA_WRITE;

template <class T, class Create, class... Args>
T* created(std::string_view what, Create create, Args... arguments) {
  T* object = nullptr;
  must(create(arguments..., &object), what);
  return object;
}

std::string ask_name(const doca_devinfo* info, decltype(doca_devinfo_get_ibdev_name) getter) {
  std::array<char, DOCA_DEVINFO_IFACE_NAME_SIZE> name{};
  must(getter(info, name.data(), name.size()), "name a device");
  return name.data();
}

bool goes_by(const doca_devinfo* info, const std::string& name) {
  u8 equal = 0;
  if (name.find(':') != std::string::npos)
    return doca_devinfo_is_equal_pci_addr(info, name.c_str(), &equal) == DOCA_SUCCESS && equal != 0;
  return name == ask_name(info, doca_devinfo_get_ibdev_name) ||
         name == ask_name(info, doca_devinfo_get_iface_name);
}

bool is_idle(const doca_ctx* context) {
  doca_ctx_states state = DOCA_CTX_STATE_IDLE;
  doca_ctx_get_state(context, &state);
  return state == DOCA_CTX_STATE_IDLE;
}

}  // namespace

void must(doca_error_t result, std::string_view what) {
  if (result != DOCA_SUCCESS)
    fail(Status::driver, "cannot {}: {}", what, doca_error_get_name(result));
}

Device open_device(const std::string& name) {
  doca_devinfo** first = nullptr;
  u32 count = 0;
  must(doca_devinfo_create_list(&first, &count), "list the devices");
  const Owned<doca_devinfo*, doca_devinfo_destroy_list> list(first);
  for (doca_devinfo* info : std::span(first, count)) {
    if (goes_by(info, name))
      return Device(created<doca_dev>("open the device", doca_dev_open, info));
  }
  fail(Status::invalid_value, "there is no device '{}'; doca_caps lists them", printable(name));
}

std::string name_of(const Device& device) {
  return ask_name(doca_dev_as_devinfo(device.get()), doca_devinfo_get_ibdev_name);
}

Region::Region(const Device& device, const Workload& workload)
    : job_size_(workload.job_size),
      stride_(workload.buffer_size()),
      memory_(workload.slots() * stride_),
      start_(memory_.data()),
      map_(created<doca_mmap>("make a memory map", doca_mmap_create)) {
  constexpr u32 access =
      rdma_access | DOCA_ACCESS_FLAG_LOCAL_READ_WRITE | DOCA_ACCESS_FLAG_PCI_READ_WRITE;
  must(doca_mmap_set_memrange(map(), start_, memory_.size()), "map memory");
  must(doca_mmap_set_permissions(map(), access), "map memory");
  must(doca_mmap_add_dev(map(), device.get()), "map memory");
  must(doca_mmap_start(map()), "map memory");
}

Region::Region(const Device& device, const Workload& workload, const Channel& channel)
    : job_size_(workload.job_size), stride_(workload.buffer_size()) {
  const std::string description = channel.receive();
  map_.reset(created<doca_mmap>("import the companion's memory", doca_mmap_create_from_export,
                                nullptr, description.data(), description.size(), device.get()));
  void* start = nullptr;
  size_t size = 0;
  must(doca_mmap_get_memrange(map(), &start, &size), "find the companion's memory");
  start_ = static_cast<char*>(start);
}

void Region::offer(const Device& device, Step step, const Channel& channel) const {
  const void* description = nullptr;
  size_t size = 0;
  const auto describe = step == Step::dma ? doca_mmap_export_pci : doca_mmap_export_rdma;
  must(describe(map(), device.get(), &description, &size), "export memory");
  channel.send({static_cast<const char*>(description), size});
}

void Region::fill(const Workload& workload, u64 thread) {
  Random random(thread);
  u64 word = 0;
  u64 taken = 0;
  for (u64 index = 0; index < workload.slots(); ++index) {
    for (char& byte : std::span(slot(index), job_size_)) {
      word = taken % sizeof word == 0 ? random.next() : word >> 8;
      byte =
          workload.file ? (*workload.file)[taken % workload.file->size()] : static_cast<char>(word);
      ++taken;
    }
  }
}

u64 Region::digest(u64 slots) const {
  u64 sum = 0;
  for (u64 index = 0; index < slots; ++index)
    sum = sum * 31 + std::hash<std::string_view>()({slot(index), job_size_});
  return sum;
}

Station::Station(const Device& device, u64 buffers)
    : device_(device.get()),
      engine_(created<doca_pe>("make a progress engine", doca_pe_create)),
      inventory_(created<doca_buf_inventory>("make buffers", doca_buf_inventory_create, buffers)) {
  must(doca_buf_inventory_start(inventory_.get()), "make buffers");
}

Station::~Station() {
  for (doca_ctx* context : contexts_) doca_ctx_stop(context);
  for (doca_task* task : tasks_) {
    while (doca_task_get_status(task) == DOCA_ERROR_IN_PROGRESS) progress();
    doca_task_free(task);
  }
  while (!std::ranges::all_of(contexts_, is_idle)) progress();
  for (doca_buf* held : buffers_) doca_buf_dec_refcount(held, nullptr);
}

doca_dma* Station::add_dma() {
  dma_.reset(created<doca_dma>("make a DMA context", doca_dma_create, device_));
  contexts_.push_back(doca_dma_as_ctx(dma_.get()));
  must(doca_dma_set_ordered_completions(dma_.get(), 1), "order DMA's completions");
  return dma_.get();
}

doca_rdma* Station::add_rdma(const Workload& workload) {
  rdma_.reset(created<doca_rdma>("make an RDMA context", doca_rdma_create, device_));
  contexts_.push_back(doca_rdma_as_ctx(rdma_.get()));
  const int doublings = std::countr_zero(workload.mtu / 256);
  must(doca_rdma_set_mtu(rdma_.get(), doca_mtu_size(DOCA_MTU_SIZE_256_BYTES + doublings)),
       "set the MTU");
  must(doca_rdma_set_permissions(rdma_.get(), rdma_access), "let the peer in");
  return rdma_.get();
}

void Station::start(void* owner) {
  for (doca_ctx* context : contexts_) {
    must(doca_pe_connect_ctx(engine_.get(), context), "start a context");
    must(doca_ctx_set_user_data(context, {.ptr = owner}), "start a context");
    must(doca_ctx_start(context), "start a context");
  }
}

doca_rdma_connection* Station::connect(const Channel& channel) const {
  const void* own = nullptr;
  size_t size = 0;
  auto* const connection = created<doca_rdma_connection>("make a connection", doca_rdma_export,
                                                         rdma_.get(), &own, &size);
  channel.send({static_cast<const char*>(own), size});
  const std::string theirs = channel.receive();
  must(doca_rdma_connect(rdma_.get(), theirs.data(), theirs.size(), connection), "connect");
  return connection;
}

doca_buf* Station::buffer(const Region& region, u64 slot, u64 size, u64 data) {
  char* const start = region.slot(slot);
  return buffers_.emplace_back(
      created<doca_buf>("make a buffer", doca_buf_inventory_buf_get_by_args, inventory_.get(),
                        region.map(), start, size, start, data));
}

}  // namespace softdpa::doca_bench
