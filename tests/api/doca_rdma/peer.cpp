#include "peer.h"

namespace softdpa::test {
namespace {

constexpr u32 tasks_of_each_kind = 300;

template <class T>
void note_task(T*, doca_data, doca_data context) {
  Peer& peer = *static_cast<Peer*>(context.ptr);
  peer.events_before_task.push_back(peer.events.size());
}

void note_event(doca_rdma_connection* connection, doca_data context, const char* what) {
  Peer& peer = *static_cast<Peer*>(context.ptr);
  peer.connection = connection;
  peer.events.emplace_back(what);
}

}  // namespace

Peer::Peer(u32 device) : memory(random_bytes(256 * KiB, device)), dev(open_device(device)) {
  ok(doca_mmap_create(&mmap_));
  ok(doca_mmap_set_permissions(mmap_, remote_access));
  ok(doca_mmap_set_memrange(mmap_, memory.data(), memory.size()));
  ok(doca_mmap_add_dev(mmap_, dev));
  ok(doca_mmap_start(mmap_));
  ok(doca_buf_inventory_create(1000, &inventory_));
  ok(doca_buf_inventory_start(inventory_));

  ok(doca_pe_create(&pe));
  ok(doca_rdma_create(dev, &rdma));
  ctx = doca_rdma_as_ctx(rdma);
  ok(doca_pe_connect_ctx(pe, ctx));
  ok(doca_ctx_set_user_data(ctx, {.ptr = this}));
  ok(doca_rdma_set_permissions(rdma, remote_access));
  const auto configure = [&](auto... set_conf) {
    (ok(set_conf(rdma, note_task, note_task, tasks_of_each_kind)), ...);
  };
  configure(doca_rdma_task_send_set_conf, doca_rdma_task_send_imm_set_conf,
            doca_rdma_task_receive_set_conf, doca_rdma_task_write_set_conf,
            doca_rdma_task_write_imm_set_conf, doca_rdma_task_read_set_conf,
            doca_rdma_task_atomic_cmp_swp_set_conf, doca_rdma_task_atomic_fetch_add_set_conf,
            doca_rdma_task_remote_net_sync_event_get_set_conf,
            doca_rdma_task_remote_net_sync_event_notify_set_set_conf,
            doca_rdma_task_remote_net_sync_event_notify_add_set_conf);
  ok(doca_rdma_set_connection_state_callbacks(
      rdma, [](doca_rdma_connection* c, doca_data context) { note_event(c, context, "request"); },
      [](doca_rdma_connection* c, doca_data, doca_data context) {
        note_event(c, context, "established");
      },
      [](doca_rdma_connection* c, doca_data, doca_data context) {
        note_event(c, context, "failure");
      },
      [](doca_rdma_connection* c, doca_data, doca_data context) {
        note_event(c, context, "disconnection");
      }));
}

Peer::~Peer() {
  doca_ctx_stop(ctx);
  while (doca_pe_progress(pe) != 0) {
  }
  free_tasks();
  while (doca_pe_progress(pe) != 0) {
  }
  EXPECT_EQ(doca_rdma_destroy(rdma), DOCA_SUCCESS);
  EXPECT_EQ(doca_pe_destroy(pe), DOCA_SUCCESS);
  for (doca_buf* buffer : buffers_) {
    u16 references = 0;  // A list goes with its first buffer.
    if (doca_buf_get_refcount(buffer, &references) == DOCA_SUCCESS && references != 0)
      doca_buf_dec_refcount(buffer, nullptr);
  }
  EXPECT_EQ(doca_buf_inventory_destroy(inventory_), DOCA_SUCCESS);
  for (doca_mmap* mmap : imports_) EXPECT_EQ(doca_mmap_destroy(mmap), DOCA_SUCCESS);
  EXPECT_EQ(doca_mmap_destroy(mmap_), DOCA_SUCCESS);
  EXPECT_EQ(doca_dev_close(dev), DOCA_SUCCESS);
}

Peer& Peer::start() {
  ok(doca_ctx_start(ctx));
  return *this;
}

doca_ctx_states Peer::state() const {
  doca_ctx_states state{};
  ok(doca_ctx_get_state(ctx, &state));
  return state;
}

doca_buf* Peer::buffer_in(doca_mmap* mmap, u8* start, size_t size, size_t data_size) {
  ok(doca_buf_inventory_buf_get_by_args(inventory_, mmap, start, size, start, data_size,
                                        &buffers_.emplace_back()));
  return buffers_.back();
}

doca_buf* Peer::buffer(size_t offset, size_t size, size_t data_size) {
  return buffer_in(mmap_, &memory[offset], size, data_size);
}

doca_buf* Peer::buffer_of(Peer& owner, size_t offset, size_t size, size_t data_size) {
  const void* descriptor = nullptr;
  size_t length = 0;
  ok(doca_mmap_export_rdma(owner.mmap_, owner.dev, &descriptor, &length));
  ok(doca_mmap_create_from_export(nullptr, descriptor, length, dev, &imports_.emplace_back()));
  return buffer_in(imports_.back(), &owner.memory[offset], size, data_size);
}

doca_error_t Peer::run() {
  ok(submit());
  return wait_for(tasks.back());
}

doca_error_t Peer::wait_for(doca_task* task) {
  until([&] {
    doca_pe_progress(pe);
    return doca_task_get_status(task) != DOCA_ERROR_IN_PROGRESS;
  });
  return doca_task_get_status(task);
}

doca_rdma_task_receive* Peer::receive(doca_buf* into) {
  auto* const made =
      task(doca_rdma_task_receive_allocate_init, doca_rdma_task_receive_as_task, into);
  ok(submit());
  return made;
}

void Peer::free_tasks() {
  for (doca_task* task : std::exchange(tasks, {})) doca_task_free(task);
}

std::string Peer::next_event() {
  until([&] { return !events.empty() || (doca_pe_progress(pe) != 0 && !events.empty()); });
  const std::string event = events.front();
  events.pop_front();
  return event;
}

Bytes export_connection(Peer& peer) {
  const void* details = nullptr;
  size_t size = 0;
  ok(doca_rdma_export(peer.rdma, &details, &size, &peer.connection));
  return {static_cast<const u8*>(details), static_cast<const u8*>(details) + size};
}

void connect_peers(Peer& first, Peer& second) {
  const Bytes of_first = export_connection(first);
  const Bytes of_second = export_connection(second);
  ok(doca_rdma_connect(first.rdma, of_second.data(), of_second.size(), first.connection));
  ok(doca_rdma_connect(second.rdma, of_first.data(), of_first.size(), second.connection));
}

size_t data_length(const doca_buf* buffer) {
  size_t length = 0;
  ok(doca_buf_get_data_len(buffer, &length));
  return length;
}

}  // namespace softdpa::test
