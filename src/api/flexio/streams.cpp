#include <bit>

#include "base/thread.h"
#include "objects.h"

namespace softdpa::flex {
class MessageStream;
}

struct flexio_msg_stream : softdpa::Handle<softdpa::flex::MessageStream> {};

namespace softdpa::flex {
namespace {

flexio_msg_dev_level checked_level(flexio_msg_dev_level level) {
  if (static_cast<u32>(level) > FLEXIO_MSG_DEV_DEBUG)
    fail(Status::invalid_value, "{} is no FLEXIO_MSG_DEV level", static_cast<int>(level));
  return level;
}

/// Older programs leave most of the attributes unset, so only those that the mode needs are read.
dpa::MessageStreams::Config stream_config(const flexio_msg_stream_attr& attributes, FILE* file) {
  if (!std::has_single_bit(attributes.data_bsize) || attributes.data_bsize < 2 * KiB) {
    fail(Status::invalid_value, "data_bsize is a power of two from 2048 on, not {}",
         attributes.data_bsize);
  }
  if (static_cast<u32>(attributes.sync_mode) > FLEXIO_MSG_DEV_SYNC_MODE_TRACER)
    fail(Status::invalid_value, "{} is no sync mode", static_cast<int>(attributes.sync_mode));
  dpa::MessageStreams::Config config{&required(file), checked_level(attributes.level)};
  if (attributes.sync_mode != FLEXIO_MSG_DEV_SYNC_MODE_TRACER) return config;
  if (attributes.tracer_msg_formats == nullptr)
    fail(Status::invalid_value, "a tracer needs tracer_msg_formats");
  std::vector<std::string>& formats = config.formats.emplace();
  for (char* const* format = attributes.tracer_msg_formats; *format != nullptr; ++format)
    formats.emplace_back(*format);
  return config;
}

}  // namespace

class MessageStream final : public flexio_msg_stream, public Member {
 public:
  MessageStream(Process& process, const dpa::MessageStreams::Config& config)
      : Member(process), file(config.file), id(process.state().streams.open(config)) {}

  ~MessageStream() override {
    owner.state().streams.close(id);
    ended_.raise();
    if (reader_.joinable()) reader_.join();
  }

  /// On a card a thread reads the stream. Ours has nothing to do, and is made only for a program
  /// that wants to name it.
  pthread_t start_reader() {
    reader_ = start_service_thread("softdpa-stream", [this] { ended_.wait(); });
    return reader_.native_handle();
  }

  FILE* const file;
  const int id;

 private:
  dpa::Signal ended_;
  std::thread reader_;
};

}  // namespace softdpa::flex

using namespace softdpa;
using namespace softdpa::flex;

flexio_status flexio_msg_stream_create(flexio_process* process, flexio_msg_stream_attr_t* attr,
                                       FILE* out, pthread_t* thread, flexio_msg_stream** stream) {
  return flexio_guarded([&] {
    make_on<MessageStream>(process, stream, stream_config(required(attr), out));
    if (thread != nullptr) *thread = live(*stream).start_reader();
  });
}

flexio_status flexio_msg_stream_destroy(flexio_msg_stream* stream) {
  return destroy_member(stream);
}

int flexio_msg_stream_get_id(flexio_msg_stream* stream) {
  return guarded_value<int>(-1, [&] { return live(stream).id; });
}

flexio_status flexio_msg_stream_level_set(flexio_msg_stream* stream, flexio_msg_dev_level level) {
  return flexio_guarded(
      [&] { live(stream).owner.state().streams.set_level(live(stream).id, checked_level(level)); });
}

flexio_status flexio_msg_stream_flush(flexio_msg_stream* stream) {
  return flexio_guarded([&] {
    FILE* const file = live(stream).file;
    if (std::fflush(file) != 0 || std::ferror(file) != 0)
      fail(Status::io_failed, "the stream's file could not be written");
  });
}
