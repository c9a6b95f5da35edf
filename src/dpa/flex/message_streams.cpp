#include "dpa/flex/message_streams.h"

#include "base/status.h"

namespace softdpa::dpa {
namespace {

bool lets_through(const MessageStreams::Config& stream, int level) {
  return level > FLEXIO_MSG_DEV_NO_PRINT && level <= stream.level;
}

/// A card starts each message with the thread's ID in this form.
void write_message(FILE* file, u32 thread, std::string_view text) {
  const std::string message = fmt::format("/{:3}/{}", thread, text);
  std::fwrite(message.data(), 1, message.size(), file);
  std::fflush(file);
}

}  // namespace

int MessageStreams::open(Config config) {
  const std::lock_guard lock(mutex_);
  int id = 0;
  while (streams_.contains(id)) ++id;
  if (id == FLEXIO_MSG_DEV_MAX_STREAMS_AMOUNT)
    fail(Status::no_memory, "the process already has {} message streams", id);
  if (id == FLEXIO_MSG_DEV_DEFAULT_STREAM_ID) config.level = FLEXIO_MSG_DEV_INFO;
  streams_.emplace(id, std::move(config));
  return id;
}

void MessageStreams::close(int id) {
  const std::lock_guard lock(mutex_);
  streams_.erase(id);
}

void MessageStreams::set_level(int id, flexio_msg_dev_level level) {
  const std::lock_guard lock(mutex_);
  streams_.at(id).level = level;
}

size_t MessageStreams::print(int id, int level, u32 thread,
                             const std::function<std::string()>& text) {
  const std::lock_guard lock(mutex_);
  std::optional<std::string> message;
  for (const auto& [stream_id, stream] : streams_) {
    if (id != stream_id && id != FLEXIO_MSG_DEV_BROADCAST_STREAM) continue;
    if (stream.formats || !lets_through(stream, level)) continue;
    if (!message) message = text();
    write_message(stream.file, thread, *message);
  }
  return message ? message->size() : 0;
}

size_t MessageStreams::trace(int id, int level, u32 thread, int index,
                             const std::function<std::string(const std::string* format)>& text) {
  const std::lock_guard lock(mutex_);
  const auto found = streams_.find(id);
  if (found == streams_.end()) return 0;
  const Config& stream = found->second;
  if (!stream.formats || !lets_through(stream, level)) return 0;
  const bool known = index >= 0 && index < std::ssize(*stream.formats);
  const std::string message = text(known ? &(*stream.formats)[index] : nullptr);
  write_message(stream.file, thread, message);
  return message.size();
}

}  // namespace softdpa::dpa
