#include "dpa/message_queue.h"

namespace softdpa::dpa {

void Mailboxes::add(u32 id, std::shared_ptr<Mailbox> mailbox) {
  const std::lock_guard lock(mutex_);
  mailboxes_[id] = std::move(mailbox);
}

void Mailboxes::remove(u32 id) {
  find(id)->close();
  const std::lock_guard lock(mutex_);
  mailboxes_.erase(id);
}

std::shared_ptr<Mailbox> Mailboxes::find(u32 id) const {
  const std::lock_guard lock(mutex_);
  if (const auto entry = mailboxes_.find(id); entry != mailboxes_.end()) return entry->second;
  auto nobody = std::make_shared<Mailbox>(0, 0, nullptr);
  nobody->close();
  return nobody;
}

Mailbox::Delivery deliver_to(std::shared_ptr<ConsumerCompletions> completions, u32 user_data) {
  return [completions = std::move(completions), user_data](const Message& message) {
    nic::Cqe entry{.user_index = user_data,
                   .immediate = message.producer,
                   .length = message.length,
                   .opcode_and_owner = static_cast<u8>(nic::CqeOpcode::send_immediate) << 4};
    static_assert(Message::max_length <= offsetof(nic::Cqe, user_index));
    std::ranges::copy(message.bytes, reinterpret_cast<u8*>(&entry));
    completions->push(entry);
  };
}

LocalOperation MessageProducer::message_to(u32 consumer, std::span<const u8> data) const {
  LocalOperation operation{.recipient = consumers->find(consumer),
                           .message = {id, static_cast<u32>(data.size())}};
  std::ranges::copy(data.first(std::min<size_t>(data.size(), Message::max_length)),
                    operation.message.bytes.begin());
  return operation;
}

}  // namespace softdpa::dpa
