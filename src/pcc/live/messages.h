// What the active process of a role is asked over its socket. Each request has one reply.
#pragma once

#include <sys/socket.h>

#include "base/clock.h"
#include "base/file.h"
#include "pcc/live/ppcc.h"
#include "pcc/probe.h"

namespace softdpa::pcc {

/// To a reaction point, and back.
struct RegisterMessage {
  static constexpr u32 own_kind = 0x5050'0001;  ///< The low half is the version.

  u32 kind = own_kind;
  u32 port = 0;  ///< Of the function that was named.
  Ppcc contents;
  std::array<char, 256> refusal{};
};

/// To a notification point, and back.
struct ProbeMessage {
  static constexpr u32 own_kind = 0x4e50'0001;

  u32 kind = own_kind;
  Probe probe;  ///< Its spans stand for the next two.
  std::array<u32, max_header_words> custom_header{};
  Hop hop;
  bool answered = false;
  Response response{};
};

template <class Message>
bool send_message(const Fd& socket, const Message& message) {
  return send(socket.get(), &message, sizeof message, MSG_NOSIGNAL | MSG_DONTWAIT) ==
         sizeof message;
}

/// Nothing if the other end has gone, or speaks another version.
template <class Message>
std::optional<Message> receive_message(const Fd& socket) {
  Message message;
  if (recv(socket.get(), &message, sizeof message, MSG_DONTWAIT | MSG_TRUNC) != sizeof message ||
      message.kind != Message::own_kind)
    return std::nullopt;
  return message;
}

}  // namespace softdpa::pcc
