#include "dpa/message_queue.h"
#include "dpa/services/support.h"

namespace softdpa::dpa {
namespace {

Reply post_message_receives(Activation& caller) {
  const std::shared_ptr<Mailbox> mailbox = resource<MessageConsumer>(caller)->mailbox;
  const auto count = static_cast<u32>(caller.argument(1));
  if (mailbox->post_receives(count)) return {.only_looked = count == 0};
  throw DeviceError({Rule::queue_overrun,
                     fmt::format("a consumer with {} of its {} receives posted is given {} more",
                                 mailbox->receives(), mailbox->max_receives(), count),
                     {},
                     "post one receive for each message; doca_comch_consumer_set_dev_max_num_recv "
                     "makes room for more"});
}

template <bool copies>
Reply send_message(Activation& caller) {
  const std::shared_ptr producer = resource<MessageProducer>(caller);
  PostArguments arguments(caller, Form::addresses, 1);
  const auto consumer = arguments.take<u32>();
  const Copy copy = copies ? arguments.take_copy() : Copy{};
  const auto data = arguments.take<u64>();
  LocalOperation operation =
      producer->message_to(consumer, guest_bytes(caller, data, arguments.take<u32>()));
  const PostArguments::Flags flags = arguments.take_flags();
  operation.copy = copy;
  operation.reports = flags.report;
  if (!flags.flush) producer->queue->unflushed().note_poster(caller);
  producer->queue->post(std::move(operation), flags.flush);
  return {};
}

Reply is_consumer_empty(Activation& caller) {
  const std::shared_ptr<Mailbox> mailbox =
      resource<MessageProducer>(caller)->consumers->find(static_cast<u32>(caller.argument(1)));
  return {.value = mailbox->receives() == 0 ? 1U : 0U, .only_looked = true};
}

}  // namespace

ServiceTable message_services() {
  return {
      {"doca_dpa_dev_comch_consumer_ack", post_message_receives},
      {"doca_dpa_dev_comch_producer_dma_copy", send_message<true>},
      {"doca_dpa_dev_comch_producer_is_consumer_empty", is_consumer_empty},
      {"doca_dpa_dev_comch_producer_post_send_imm_only", send_message<false>},
  };
}

}  // namespace softdpa::dpa
