// The half of a queue pair that carries out a peer's requests (specification, sections 9.7
// and 9.8).
//
// Requests are executed strictly in sequence. A gap gets one NAK, and then silence until it is
// filled. A duplicate is never executed again: a send or a write is only acknowledged, a read is
// served again, and an atomic is answered from the record of the last few. Answers leave in order,
// so an acknowledgement waits for the reads before it, and one covers all that arrived meanwhile.
#pragma once

#include "base/fifo.h"
#include "roce/packet.h"

namespace softdpa::roce {

/// The owner's answer to a request. The values of the refusals are their NAK syndromes.
enum class Verdict : u8 {
  accepted = 0,
  not_ready = syndrome::not_ready,
  invalid_request = syndrome::invalid_request,
  access_error = syndrome::access_error,
  operation_error = syndrome::operation_error,
};

class Responder {
 public:
  class Owner {
   public:
    /// Makes sure that a receive buffer is in hand. It stays so until deliver().
    virtual Verdict take_receive() = 0;
    virtual Verdict scatter(u32 offset, const u8* data, u32 length) = 0;
    /// A message of `length` bytes that uses up the receive has ended with this packet.
    virtual void deliver(const Packet& last, u32 length) = 0;

    /// Whether the whole of a read or a write is allowed.
    virtual Verdict permit(Operation operation, u32 key, u64 address, u32 length) = 0;
    virtual Verdict write(u32 key, u64 address, const u8* data, u32 length) = 0;
    virtual Verdict atomic(const Packet& request, u64& old_value) = 0;

    /// A reliable connection has failed, or an unreliable one dropped a message. `reason` is null
    /// if the verdict was the owner's. After a failure, only what is already owed is still sent.
    virtual void refused(const Packet& request, Verdict verdict, const char* reason) = 0;

   protected:
    ~Owner() = default;
  };

  explicit Responder(Owner& owner) : owner_(owner) {}

  void start(const Connection& connection, u32 psn);
  /// The code of the pause that a sender is asked for when no receive is posted.
  void set_not_ready_code(u8 code) { not_ready_code_ = code & 31; }
  /// Takes no more requests, and serves no more reads.
  void stop();

  u32 expected_psn() const { return expected_ & psn_mask; }

  void receive(const Packet& packet, const u8* payload);

  bool owes() const { return answer_due_ || fetches_due_ != 0; }
  bool owes_data() const { return fetches_due_ != 0; }
  /// The next response, as for Requester::peek. Its payload is at its `key` and `address`.
  bool peek(Packet& packet, u32 max_payload) const;
  void sent(const Packet& packet);
  /// In place of sent(): the payload can no longer be read.
  void abandon(const Packet& packet);

 private:
  /// A read or an atomic, kept in case it is asked for again.
  struct Fetch {
    Operation operation = Operation::read;
    bool served = false;  ///< Once, in full.
    u32 key = 0;
    u32 length = 0;
    u32 msn = 0;
    u64 address = 0;  ///< For an atomic, the old value.
    u64 first = 0;
    u64 start = 0;  ///< Where the current run of responses began.
    u64 next = 0;
    u64 end = 0;
  };

  void receive_unreliable(const Packet& packet, const u8* payload);
  void receive_duplicate(const Packet& packet, u64 psn);
  Verdict execute(const Packet& packet, const u8* payload);
  Verdict execute_send(const Packet& packet, const u8* payload);
  Verdict execute_write(const Packet& packet, const u8* payload);
  Verdict execute_fetch(const Packet& packet);
  Verdict invalid(const char* reason);
  void answer(u8 code);
  u32 oldest_due() const;

  Owner& owner_;
  Connection connection_;
  u64 expected_ = 0;
  u32 msn_ = 0;
  u8 not_ready_code_ = 0;
  bool running_ = false;
  bool gap_reported_ = false;
  bool answer_due_ = false;
  u8 answer_ = syndrome::ack;
  const char* reason_ = nullptr;

  // The message that is arriving.
  Operation current_ = Operation::invalid;
  u32 offset_ = 0;
  u32 total_ = 0;
  u32 key_ = 0;
  u64 address_ = 0;

  Fifo<Fetch> fetches_;
  u32 fetches_due_ = 0;
};

}  // namespace softdpa::roce
