#include "doca/dma/dma.h"

#include <algorithm>

#include "base/survey.h"

namespace softdpa::doca {
namespace {

/// Pieces that the NIC has at once, on all queue pairs together.
constexpr u32 dma_depth = 256;

/// Why the task is bound to fail, or nothing.
std::string fault_of(const CopyTask& task) {
  const Buffer& source = live_buffer(task.source);
  const Buffer& destination = live_buffer(task.destination);
  const Device& device = task.context<Dma>().device();
  const u64 size = source.list_data_size();
  if (size == 0) return "the source has no data; doca_buf_set_data gives it some";
  if (size > Dma::max_size)
    return fmt::format("a task copies at most {} bytes, not {}", Dma::max_size, size);
  if (const u64 room = destination.list_tailroom(); room < size) {
    return fmt::format(
        "the source has {} bytes, and the destination room for {} after its data; "
        "doca_buf_reset_data_len empties it",
        size, room);
  }
  for (const Buffer* list : {&source, &destination}) {
    if (list->list_length() > Dma::max_list)
      return fmt::format("a list has at most {} buffers", Dma::max_list);
    for (const Buffer* link = list; link != nullptr; link = link->next()) {
      const Mmap& mmap = link->mmap();
      if (mmap.is_imported() && !mmap.pci())
        return "DMA cannot reach a map from doca_mmap_export_rdma";
      if (!mmap.heap() && !mmap.has_device(device)) {
        return fmt::format("an mmap does not have {}; {}", device.function().name,
                           mmap.is_imported() ? "import it on that device"
                                              : "call doca_mmap_add_dev before doca_mmap_start");
      }
    }
  }
  return {};
}

}  // namespace

Dma::Dma(Hub& hub, Device& device)
    : Context("DMA context"),
      hub_(hub),
      device_(device),
      domain_(hub.nic().new_domain(device.function())) {}

Dma::Remote::Remote(Dma& dma, const std::shared_ptr<PciImport>& imported)
    : import(imported), channel(dma.domain_, dma.queue_config(), &dma.waker_) {
  if (channel.dial(imported->contact())) return;
  channel.close();
  imported->report_if_owner_died();
}

nic::HostQpConfig Dma::queue_config() {
  return {.capacity = {.sends = dma_depth, .send_sges = 2}, .send_cq = &*cq_, .receive_cq = &*cq_};
}

Status Dma::on_start() {
  if (!tasks.is_configured()) {
    fail(Status::bad_state,
         "the DMA context has no tasks; call doca_dma_task_memcpy_set_conf first");
  }
  local_.reset();
  cq_.emplace(hub_.nic(), nic::CqConfig{.size = dma_depth, .sink = &waker_});
  local_.emplace(domain_, queue_config()).connect({});
  broken_ = aborted_ = false;
  watch();
  return Status::ok;
}

void Dma::watch() {
  watch_.emplace([this, look_at_completions = engine()->look_at(*cq_, kind()),
                  started = current_host_call()](Survey& survey) {
    look_at_completions(survey);
    const u32 count = unflushed_.load(std::memory_order_relaxed);
    if (count == 0 || !survey.persists(this, Rule::unflushed_post, count + cq_->consumed())) return;
    Finding finding{Rule::unflushed_post,
                    fmt::format("{} submitted to the DMA context never started",
                                count == 1 ? "1 task" : fmt::format("{} tasks", count)),
                    {},
                    "give the last DOCA_TASK_SUBMIT_FLAG_FLUSH, or call doca_ctx_flush_tasks"};
    survey.raise(finding.add("started", started));
  });
}

void Dma::on_stop() {
  unflushed_ = 0;
  broken_ = true;
  for (Remote& remote : remotes_) remote.channel.close();
  for (; !waiting_.empty(); waiting_.pop()) end_piece(*waiting_.front().task, true);
  poll();
}

void Dma::on_idle() {
  watch_.reset();
  remotes_.clear();
  local_.reset();
  cq_.reset();
}

void Dma::copy(CopyTask& task) {
  const std::string fault = fault_of(task);
  if (!fault.empty() && !broken_) {
    Finding finding{Rule::completion_error, "a DMA task fails: " + fault};
    hub_.nic().environment().findings.raise(finding.add("submitted", current_host_call()));
    broken_ = true;
  }
  task.failed = broken_;
  task.pieces_left = 0;
  if (!broken_) cut(task);
  started_.push(&task);
  unflushed_.store(unflushed_.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
}

Dma::Side Dma::side_of(const Buffer& buffer, u64 address) {
  const Mmap& mmap = buffer.mmap();
  if (!mmap.pci()) return {nullptr, address, mmap.key()};
  auto remote = std::ranges::find_if(
      remotes_, [&](const Remote& each) { return each.import.lock() == mmap.pci(); });
  if (remote == remotes_.end()) {
    if (started_.empty())
      remotes_.remove_if([](const Remote& each) { return each.import.expired(); });
    remote = remotes_.emplace(remotes_.end(), *this, mmap.pci());
  }
  return {&remote->channel.qp(), address, mmap.key()};
}

void Dma::cut(CopyTask& task) {
  task.size = 0;
  const Buffer* target = &live(task.destination);
  Range room = target->tailroom();
  for (const Buffer* source = &live(task.source); source != nullptr; source = source->next()) {
    for (Range data = source->data(); data.size != 0;) {
      while (room.size == 0) room = (target = target->next())->tailroom();
      const u64 size = std::min(data.size, room.size);
      add_piece({&task, side_of(*source, data.address), side_of(*target, room.address),
                 static_cast<u32>(size)});
      data = {data.address + size, data.size - size};
      room = {room.address + size, room.size - size};
      task.size += size;
    }
  }
}

void Dma::add_piece(const Piece& piece) {
  if (piece.from.remote == nullptr || piece.to.remote == nullptr) {
    ++piece.task->pieces_left;
    waiting_.push(piece);
    return;
  }
  if (!relay_key_) {
    relay_.resize(max_size);
    relay_key_.emplace(domain_, local_region(relay_.data(), relay_.size()));
  }
  const Side relay{nullptr, reinterpret_cast<u64>(relay_.data()), relay_key_->key()};
  piece.task->pieces_left += 2;
  waiting_.push({piece.task, piece.from, relay, piece.size, true});
  waiting_.push({piece.task, relay, piece.to, piece.size, true});
}

void Dma::flush() {
  unflushed_.store(0, std::memory_order_relaxed);
  for (; !waiting_.empty() && posted_ < dma_depth; waiting_.pop()) {
    const Piece& piece = waiting_.front();
    if (piece.after_all_others && posted_ != 0) break;
    if (!piece.task->failed && post_piece(piece) == Status::ok) {
      ++posted_;
    } else {
      end_piece(*piece.task, true);
    }
  }
  flushed_ = waiting_.size();
  finish_tasks();
}

Status Dma::post_piece(const Piece& piece) {
  const std::array<nic::Sge, 2> ends{{{piece.from.address, piece.size, piece.from.key},
                                      {piece.to.address, piece.size, piece.to.key}}};
  const auto post_to = [&](nic::HostQp& qp, nic::WqeOpcode opcode, const Side& far,
                           std::span<const nic::Sge> near) {
    return qp.post(reinterpret_cast<u64>(piece.task), {.opcode = opcode,
                                                       .flags = nic::wqe_flag::signaled,
                                                       .key = far.key,
                                                       .address = far.address,
                                                       .sges = near});
  };
  if (piece.from.remote != nullptr)
    return post_to(*piece.from.remote, nic::WqeOpcode::read, piece.from, {&ends[1], 1});
  if (piece.to.remote != nullptr)
    return post_to(*piece.to.remote, nic::WqeOpcode::write, piece.to, {ends.data(), 1});
  return post_to(*local_, nic::WqeOpcode::copy, {}, ends);
}

void Dma::poll() {
  for (Remote& remote : remotes_) {
    if (remote.channel.is_closed()) remote.channel.close();
  }
  drain(*cq_, [&](const nic::Completion& completion) {
    --posted_;
    end_piece(*reinterpret_cast<CopyTask*>(completion.id), completion.entry.failed());
  });
  flushed_ != 0 ? flush() : finish_tasks();
}

void Dma::end_piece(CopyTask& task, bool failed) {
  task.failed |= failed;
  --task.pieces_left;
}

void Dma::finish_tasks() {
  for (; !started_.empty() && started_.front()->pieces_left == 0; started_.pop()) {
    CopyTask& task = *started_.front();
    if (!task.failed) {
      task.append(task.size);
    } else if (!std::exchange(aborted_, true)) {
      abort();
    }
    task.finish(task.failed ? Status::io_failed : Status::ok);
  }
}

}  // namespace softdpa::doca

void doca_dma_task_memcpy::validate() const {
  const std::string fault = softdpa::doca::fault_of(*this);
  if (!fault.empty()) softdpa::fail(softdpa::Status::invalid_value, "{}", fault);
}

softdpa::Status doca_dma_task_memcpy::start() {
  context<softdpa::doca::Dma>().copy(*this);
  pin(destination, source);
  return softdpa::Status::ok;
}
