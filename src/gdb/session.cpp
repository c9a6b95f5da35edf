#include "gdb/session.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/status.h"
#include "base/text.h"

namespace softdpa::gdb {
namespace {

constexpr const char* done = "OK";
constexpr const char* refused = "E01";
/// What fits a packet, in hex or escaped.
constexpr size_t max_data = max_payload / 2 - 1;

/// Takes what precedes the first `separator` off `text`, or all of it.
std::string_view take_field(std::string_view& text, char separator) {
  const std::string_view field = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(field.size() + 1, text.size()));
  return field;
}

bool take_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

template <class T>
T well_formed(std::optional<T> value) {
  if (!value) fail(Status::invalid_value, "a packet is malformed");
  return std::move(*value);
}

u64 take_number(std::string_view& text, char separator) {
  return well_formed(parse_digits(take_field(text, separator), 16));
}

ThreadId thread_id_of(std::string_view text) {
  return text.empty() || text == "-1" ? every_thread : well_formed(parse_digits(text, 16));
}

/// With an OS, gdb would step by planting breakpoints.
std::string target_description() {
  std::string text =
      "<target><architecture>riscv:rv64</architecture><osabi>none</osabi>"
      "<feature name=\"org.gnu.gdb.riscv.cpu\">";
  for (size_t number = 0; number < pc_register; ++number)
    text += fmt::format(R"(<reg name="x{}" bitsize="64"/>)", number);
  return text + R"(<reg name="pc" bitsize="64" type="code_ptr"/></feature></target>)";
}

/// `range` is "OFFSET,LENGTH".
std::string part_of(std::string_view document, std::string_view range) {
  document.remove_prefix(std::min<u64>(take_number(range, ','), document.size()));
  const std::string_view part = document.substr(0, std::min(take_number(range, ','), max_data));
  return (part.size() == document.size() ? "l" : "m") + std::string(part);
}

}  // namespace

Session::Session(Target& target, Stop first, bool was_launched)
    : target_(target),
      was_launched_(was_launched),
      stop_(std::move(first)),
      selected_(stop_.thread) {}

std::string Session::receive(std::string_view bytes) {
  for (const char byte : bytes) {
    if (is_over_) break;
    if (const std::optional<Input> input = reader_.take(byte)) take(*input);
  }
  return std::exchange(output_, {});
}

std::string Session::report(Stop stop) {
  is_running_ = false;
  stop_ = std::move(stop);
  selected_ = stop_.thread;
  print(stop_.text);
  send(stop_.kind == Stop::Kind::none_left ? "N" : stop_reply());
  return std::exchange(output_, {});
}

void Session::take(const Input& input) {
  using enum Input::Kind;
  // A web page can make a browser send packets to a local port, but only after an HTTP header.
  if (input.kind == noise) is_over_ = true;
  if (input.kind == interrupt && is_running_) target_.interrupt();
  if (input.kind == resend && acknowledges_) output_ += last_packet_;
  if (input.kind == corrupt && acknowledges_) output_ += '-';
  if (input.kind != packet) return;
  if (acknowledges_) output_ += '+';
  try {
    if (const Answer reply = is_running_ ? refused : answer(input.payload)) send(*reply);
  } catch (const Error&) {
    send(refused);
  }
}

void Session::send(std::string_view payload) {
  last_packet_ = frame(payload);
  output_ += last_packet_;
}

void Session::print(std::string_view text) {
  for (size_t at = 0; at < text.size(); at += max_data)
    send("O" + to_hex(text.substr(at, max_data)));
}

Session::Answer Session::answer(std::string_view packet) {
  if (packet.empty()) return "";
  switch (packet[0]) {
    case '?':
      return stop_reply();
    case '!':
      return done;
    case 'D':
      is_over_ = true;
      return done;
    case 'q':
    case 'Q':
    case 'v':
      return answer_named(packet);
    default:
      return stop_.is_end() ? refused : answer_about_target(packet[0], packet.substr(1));
  }
}

Session::Answer Session::answer_named(std::string_view packet) {
  if (packet.starts_with("qSupported")) {
    return fmt::format(
        "PacketSize={:x};QStartNoAckMode+;qXfer:features:read+;qXfer:threads:read+;vContSupported+",
        max_payload);
  }
  if (packet == "QStartNoAckMode") {
    acknowledges_ = false;
    return done;
  }
  if (packet == "vCont?") return "vCont;c;C;s;S";
  if (packet.starts_with("qAttached")) return was_launched_ ? "0" : "1";
  if (take_prefix(packet, "qXfer:features:read:target.xml:"))
    return part_of(target_description(), packet);
  if (take_prefix(packet, "qXfer:threads:read::")) return part_of(thread_list(), packet);
  if (stop_.is_end()) return "";

  if (packet == "qC") return fmt::format("QC{:x}", stop_.thread);
  if (take_prefix(packet, "vCont;")) return resume(packet);
  if (take_prefix(packet, "qRcmd,")) {
    print(target_.monitor(well_formed(bytes_from_hex(packet))));
    return done;
  }
  if (packet.starts_with("vKill")) {
    target_.kill();
    is_over_ = true;
    return done;
  }
  return "";
}

Session::Answer Session::answer_about_target(char letter, std::string_view rest) {
  switch (letter) {
    case 'H':  // vCont names its threads, so only the choice for registers counts.
      if (take_prefix(rest, "g")) selected_ = find_thread(thread_id_of(rest)).id;
      return done;
    case 'T':
      find_thread(thread_id_of(rest));
      return done;
    case 'g':
    case 'p':
      return read_registers(rest);
    case 'G':
    case 'P': {
      const u64 first = letter == 'P' ? take_number(rest, '=') : 0;
      write_registers(first, rest);
      return done;
    }
    case 'm':
      return read_memory(rest);
    case 'M':
    case 'X':
      write_memory(rest, letter == 'M');
      return done;
    case 'Z':
    case 'z':
      return set_point(rest, letter == 'Z');
    case 'c':
    case 's':
      if (!rest.empty()) return refused;
      return resume(letter == 'c' ? "c" : fmt::format("s:{:x}", selected_));
    case 'k':
      target_.kill();
      is_over_ = true;
      return std::nullopt;
    default:
      return "";
  }
}

std::string Session::stop_reply() const {
  const auto signal = static_cast<unsigned>(stop_.signal);
  if (stop_.kind == Stop::Kind::exited) return "W00";
  if (stop_.kind == Stop::Kind::terminated) return fmt::format("X{:02x}", signal);
  std::string reply = fmt::format("T{:02x}thread:{:x};", signal, stop_.thread);
  if (stop_.kind != Stop::Kind::watchpoint) return reply;
  if (stop_.point.kind != Point::Kind::write)
    reply += stop_.point.kind == Point::Kind::read ? 'r' : 'a';
  return reply + fmt::format("watch:{:x};", stop_.point.address);
}

const Thread& Session::find_thread(ThreadId id) const {
  const std::span<const Thread> threads = target_.threads();
  const auto found =
      std::ranges::find(threads, id == every_thread ? stop_.thread : id, &Thread::id);
  if (found == threads.end()) fail(Status::not_found, "there is no thread {}", id);
  return *found;
}

std::string Session::read_registers(std::string_view number) const {
  std::span<const u64> values = find_thread(selected_).registers;
  if (!number.empty()) {
    const u64 index = well_formed(parse_digits(number, 16));
    if (index >= values.size()) return refused;
    values = values.subspan(index, 1);
  }
  return to_hex({reinterpret_cast<const char*>(values.data()), values.size_bytes()});
}

void Session::write_registers(size_t first, std::string_view digits) {
  const std::string bytes = well_formed(bytes_from_hex(digits));
  const Registers before = find_thread(selected_).registers;
  const size_t count = bytes.size() / sizeof(u64);
  if (bytes.size() % sizeof(u64) != 0 || first >= before.size() || count > before.size() - first)
    fail(Status::invalid_value, "there are no such registers");
  for (size_t index = 0; index < count; ++index) {
    u64 value = 0;
    std::memcpy(&value, &bytes[index * sizeof value], sizeof value);
    if (value != before[first + index]) target_.set_register(selected_, first + index, value);
  }
}

std::string Session::read_memory(std::string_view range) const {
  const u64 address = take_number(range, ',');
  const std::string bytes = target_.read(address, std::min(take_number(range, ','), max_data));
  return bytes.empty() ? refused : to_hex(bytes);
}

void Session::write_memory(std::string_view text, bool in_hex) {
  const u64 address = take_number(text, ',');
  const u64 size = take_number(text, ':');
  const std::string bytes = in_hex ? well_formed(bytes_from_hex(text)) : std::string(text);
  if (bytes.size() != size) fail(Status::invalid_value, "a write's length is wrong");
  if (size != 0) target_.write(address, bytes);
}

Session::Answer Session::set_point(std::string_view text, bool inserted) {
  const u64 kind = take_number(text, ',');
  if (kind > static_cast<u64>(Point::Kind::access)) return "";
  const u64 address = take_number(text, ',');
  target_.set_point({static_cast<Point::Kind>(kind), address, take_number(text, ';')}, inserted);
  return done;
}

Session::Answer Session::resume(std::string_view actions) {
  std::vector<Action> parsed;
  for (std::string_view action : split(actions, ";")) {
    const std::string_view verb = take_field(action, ':');
    const bool has_signal = verb.starts_with('C') || verb.starts_with('S');
    if (!has_signal && verb != "c" && verb != "s") return refused;
    parsed.push_back({thread_id_of(action), verb[0] == 's' || verb[0] == 'S',
                      has_signal && well_formed(parse_digits(verb.substr(1), 16)) != 0});
  }
  if (parsed.empty()) return refused;
  target_.resume(parsed);
  is_running_ = true;
  return std::nullopt;
}

std::string Session::thread_list() const {
  std::string text = "<threads>";
  for (const Thread& thread : stop_.is_end() ? std::span<const Thread>() : target_.threads()) {
    text += fmt::format(R"(<thread id="{:x}" name="{}">{}</thread>)", thread.id,
                        xml_escaped(thread.name), xml_escaped(thread.state));
  }
  return text + "</threads>";
}

}  // namespace softdpa::gdb
