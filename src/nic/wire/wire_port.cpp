#include "nic/wire/wire_port.h"

#include <thread>

#include "base/status.h"
#include "card/address.h"
#include "roce/datagram.h"

namespace softdpa::nic {
namespace {

using namespace std::chrono_literals;

constexpr size_t largest_datagram = 64 * KiB;
constexpr Nanoseconds attempt_interval = 10ms;
/// A process that is ending can lose its claim before it has closed the port.
constexpr u32 attempts_at_start = 50;

u64 slot_of_address(const roce::Gid& address) {
  u64 hash = 0;
  for (const u8 byte : address) hash = hash * 0x100000001b3 + byte;
  return hash >> 2 ^ (hash & 3) << 60;
}

}  // namespace

WirePort::WirePort(const roce::Gid& address, const Environment& environment, card::Home& home,
                   const Epoll& sleeper)
    : address_(address), environment_(environment), home_(home), sleeper_(sleeper) {
  for (u32 attempt = 1; !try_to_take(); ++attempt) {
    if (attempt == attempts_at_start) {
      fail(Status::in_use,
           "UDP port {} of {} is taken: by Soft-RoCE or a card's driver, by another user, or by a "
           "program with another SOFTDPA_HOME",
           roce::udp_port, card::to_ip_string(address));
    }
    std::this_thread::sleep_for(attempt_interval);
  }
}

bool WirePort::try_to_take() {
  std::unique_ptr<card::Claim> claim = home_.claim("roce-ports", slot_of_address(address_));
  if (claim == nullptr) return true;
  socket_ = UdpSocket::bind_to(address_, roce::udp_port);
  if (!socket_) return false;
  claim_ = std::move(claim);
  buffer_ = std::make_unique_for_overwrite<u8[]>(batch * largest_datagram);
  for (size_t index = 0; index < batch; ++index) prepare(index);
  if (wants_wakeups_) sleeper_.add(socket_.fd());
  return true;
}

void WirePort::want_wakeups(bool wanted) {
  if (std::exchange(wants_wakeups_, wanted) == wanted || !socket_) return;
  wanted ? sleeper_.add(socket_.fd()) : sleeper_.remove(socket_.fd());
}

void WirePort::prepare(size_t index) {
  Slot& slot = slots_[index];
  slot.piece = {&buffer_[index * largest_datagram], largest_datagram};
  messages_[index].msg_hdr = {&slot.name.storage, sizeof slot.name.storage, &slot.piece, 1,
                              &slot.ancillary,    sizeof slot.ancillary};
}

[[gnu::noinline]] void WirePort::try_again(Nanoseconds now) {
  next_attempt_ = now + attempt_interval;
  try {
    try_to_take();
  } catch (const Error& error) {  // The address has gone, and may come back.
    environment_.log.write(LogLevel::debug, "{}", error.what());
  }
}

bool WirePort::fetch(Nanoseconds now) {
  if (!socket_ && now >= next_attempt_) try_again(now);
  // After a lull there is seldom a second message, and looking for it would delay the first.
  fetched_ = socket_ ? socket_.receive(std::span(messages_).first(fetched_ > 0 ? batch : 1)) : 0;
  return fetched_ > 0;
}

void WirePort::receive(const std::function<void(const Arrival&)>& take) {
  for (int index = 0; index < fetched_; ++index) {
    unpack(messages_[index], slots_[index], take);
    prepare(index);
  }
}

void WirePort::unpack(mmsghdr& message, const Slot& slot,
                      const std::function<void(const Arrival&)>& take) {
  Arrival arrival{.function = wire_function, .route = {slot.name.gid(), address_}};
  const u32 segment = read_ancillary(message.msg_hdr, arrival.route);
  roce::Envelope envelope{arrival.route, slot.name.port()};
  std::span rest(static_cast<const u8*>(slot.piece.iov_base), message.msg_len);
  do {
    const std::span datagram =
        rest.first(segment == 0 ? rest.size() : std::min<size_t>(segment, rest.size()));
    rest = rest.subspan(datagram.size());
    const std::optional parsed = roce::parse_packet(
        datagram.first(std::max<size_t>(datagram.size(), roce::crc_size) - roce::crc_size));
    if (!parsed) {
      environment_.findings.count("RoCE packets dropped as malformed or unsupported", 1);
    } else if (!has_valid_crc(envelope, datagram)) {
      environment_.findings.count("RoCE packets dropped for a wrong ICRC", 1);
    } else {
      arrival.packet = parsed->packet;
      arrival.payload = parsed->payload.data();
      take(arrival);
    }
    ++envelope.identification;
  } while (!rest.empty());
}

}  // namespace softdpa::nic
