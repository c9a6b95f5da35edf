#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "base/file.h"

namespace softdpa::doca_bench {

/// Short messages between doca_bench and its companion. Each call fails with not_connected once the
/// other process has gone.
class Channel {
 public:
  static std::pair<Channel, Channel> make_pair();

  void send(std::string_view message) const;
  std::string receive() const;
  void send_number(u64 number) const { send(std::to_string(number)); }
  u64 receive_number() const { return std::stoull(receive()); }
  /// Whether `receive` would not wait.
  bool is_ready() const;

  void close() { socket_ = Fd(); }

 private:
  explicit Channel(int socket) : socket_(socket) {}

  Fd socket_;
};

}  // namespace softdpa::doca_bench
