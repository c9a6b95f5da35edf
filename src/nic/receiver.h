#pragma once

#include "nic/receive_queue.h"
#include "roce/responder.h"

namespace softdpa::nic {

class QpContext;

/// A queue pair's receive side: it gives the responder its buffers and its memory, with every key
/// checked, and sends its responses.
class Receiver final : roce::Responder::Owner {
 public:
  explicit Receiver(QpContext& qp) : qp_(qp) {}

  void start();
  void configure();
  void receive(const roce::Packet& packet, const u8* payload);
  /// Sends one response. Returns its cost, or 0 if nothing can go now.
  u32 send_next();
  bool owes() const { return responder_.owes(); }
  bool owes_data() const { return responder_.owes_data(); }

  /// Takes no more requests. If it was a request that failed, what is owed up to it is still sent.
  void stop();
  /// Completes every receive that is this queue pair's alone as flushed.
  void flush();
  void reset();

  /// For a raw queue pair: whether a frame would find a receive.
  bool can_take_frame();
  /// Then uses up that receive. `entry` has what is known of the frame. Returns the syndrome.
  Syndrome take_frame(std::span<const u8> frame, Cqe& entry);

  u64 received() const { return received_; }
  u32 expected_psn() const { return responder_.expected_psn(); }

 private:
  roce::Verdict take_receive() override;
  roce::Verdict scatter(u32 offset, const u8* data, u32 length) override;
  void deliver(const roce::Packet& last, u32 length) override;
  roce::Verdict permit(roce::Operation operation, u32 key, u64 address, u32 length) override;
  roce::Verdict write(u32 key, u64 address, const u8* data, u32 length) override;
  roce::Verdict atomic(const roce::Packet& request, u64& old_value) override;
  void refused(const roce::Packet& request, roce::Verdict verdict, const char* reason) override;

  roce::Verdict reach(const Sge& piece, u32 needed, u8*& bytes);
  roce::Verdict refuse(roce::Verdict verdict, Refusal reason);
  Syndrome refuse_frame(u32 length);
  void fail_receive(Syndrome syndrome);
  void report(const roce::Packet& request, Syndrome syndrome, Refusal reason) const;

  QpContext& qp_;
  roce::Responder responder_{*this};
  TakenReceive receive_;
  bool has_receive_ = false;
  bool refusing_ = false;
  Syndrome receive_fault_ = Syndrome::none;
  Refusal reason_ = nullptr;
  u64 received_ = 0;
};

}  // namespace softdpa::nic
