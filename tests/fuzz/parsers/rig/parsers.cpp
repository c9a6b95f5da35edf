#include "parsers.h"

#include <isa-l/crc.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstring>

#include "../../../support/environment.h"
#include "base/file.h"
#include "base/text.h"
#include "doca/rdma/endpoint_blob.h"
#include "doca/rdmi/commanded_qp.h"
#include "dpa/device_format.h"
#include "dpacc/option_parser.h"
#include "engine/engine.h"
#include "ether/capture_reader.h"
#include "isa/image.h"
#include "nic/work.h"

namespace softdpa::test {
namespace {

using Inputs = std::vector<std::string>;

void insist(bool holds, const char* property) {
  if (!holds) throw std::logic_error(property);
}

void refuse_unless(bool acceptable) {
  if (!acceptable) fail(Status::invalid_value, "refused");
}

std::span<const u8> as_octets(std::string_view text) {
  return {reinterpret_cast<const u8*>(text.data()), text.size()};
}

u32 crc_of(std::string_view text) {
  return crc32_gzip_refl(0, as_octets(text).data(), text.size());
}

// A checksum would stop nearly every changed input, so the two formats that have one get it mended.

Inputs blob_seeds() {
  const u8 extension[] = {1, 2, 3};
  const std::vector<u8> blob = doca::pack_endpoint(
      {{}, 5, 6, 1024, 0}, {{doca::EndpointExtension::Type::gpi_signals, extension}});
  return {{blob.begin(), blob.end()}};
}

void parse_blob(std::string_view input) {
  std::vector<u8> blob(input.begin(), input.end());
  const size_t length = blob.size() >= 12 ? load_big_endian<u16>(&blob[10]) : 0;
  if (length >= sizeof(u32) && length <= blob.size())
    store_big_endian(&blob[length - sizeof(u32)], crc_of(input.substr(0, length - sizeof(u32))));
  const softdpa_conn_info endpoint = doca::unpack_endpoint(blob);
  insist(doca::unpack_endpoint(doca::pack_endpoint(endpoint)).qpn == endpoint.qpn,
         "it packs again");
  const std::span found = doca::find_extension(blob, doca::EndpointExtension::Type::gpi_signals);
  insist(found.empty() || &found.back() < &blob[length - sizeof(u32)], "an extension lies within");
}

Inputs image_seeds() {
  return {isa::write_image({"app", "1", "2", {{"Feature"}}, {{"target", 0}}, {"elf"}, {{"f"}}})};
}

void parse_image(std::string_view input) {
  constexpr size_t crc_offset = 12;
  constexpr size_t payload_offset = 24;
  std::string bytes(input);
  if (bytes.size() >= payload_offset) {
    const u32 crc = crc_of(input.substr(payload_offset));
    std::memcpy(&bytes[crc_offset], &crc, sizeof crc);
  }
  const std::vector<isa::Image> images = isa::find_images(bytes);
  refuse_unless(!images.empty());
  for (const isa::Image& image : images) {
    insist(isa::read_image(isa::write_image(image)) == image, "it is written as it was read");
    for (const isa::Target& target : image.targets)
      insist(image.elf_for(target.name) != nullptr, "each target has an executable");
  }
}

Inputs elf_seeds() {
  return isa::find_images(read_file(STORED_PROGRAM)).at(0).elfs;
}

void parse_elf(std::string_view input) {
  const isa::DeviceElf elf{std::string(input)};
  for (const isa::AddressRange& range : elf.code())
    insist(elf.bytes_at(range.address).size() >= range.size, "all code is stored");
  const TestEnvironment test;
  const engine::Engine translated(elf, test.environment);
}

/// The first byte chooses the kind of queue, and the second the entry's place in a ring of four.
Inputs wqe_seeds() {
  const nic::Sge sges[] = {{0x1000, 8, 1}, {0x2000, 8, 1}, {0x3000, 8, 1}};
  const std::array<u8, 100> data{};
  Inputs seeds;
  for (const nic::SendRequest& request :
       {nic::SendRequest{.opcode = nic::WqeOpcode::send, .inline_data = data},
        nic::SendRequest{.opcode = nic::WqeOpcode::write_immediate, .sges = sges}}) {
    std::array<u8, 4 * nic::block_size> ring{};
    nic::write_send(ring, 3, 1, request);
    seeds.push_back(std::string{0, 3}.append(ring.begin(), ring.end()));
  }
  return seeds;
}

void parse_wqe(std::string_view input) {
  refuse_unless(input.size() > 2);
  constexpr roce::Service services[] = {roce::Service::rc, roce::Service::uc, roce::Service::ud,
                                        roce::Service::rc};
  const std::span bytes = as_octets(input);
  std::vector<u8> ring(bytes.begin() + 2, bytes.end());
  const u32 size = ring.size() > 4 * nic::block_size ? 16 : 4;
  ring.resize(size_t{size} * nic::block_size);
  ring.shrink_to_fit();
  nic::Work work;
  nic::decode_work(nic::Place::of(ring.data()), size, bytes[1], size, services[bytes[0] % 4],
                   bytes[0] % 4 == 3, work);
  insist(work.blocks >= 1 && work.blocks <= size, "it moves on, within the ring");
  insist((work.fault == nic::Syndrome::none) == (work.reason == nullptr), "a fault has a reason");
  refuse_unless(work.reason == nullptr);
  insist(!work.in_bytes || work.request.length == work.bytes.size(), "inline data is all there");
}

constexpr size_t prm_bytes = 256;

/// Commands, one after another, that take a QP from RESET to RTS.
Inputs prm_seeds() {
  std::string commands;
  for (const u16 opcode : {0x500, 0x502, 0x503, 0x504}) {
    std::string command(prm_bytes, 0);
    store_big_endian(reinterpret_cast<u8*>(command.data()), opcode);
    command[32] = 0x60;  // The MTU.
    command[85] = 1;     // The port.
    commands += command;
  }
  return {commands};
}

struct QuietCard : TestEnvironment {
  static const Settings& with_home(Settings& chosen) {
    chosen.set("home", std::getenv("SOFTDPA_HOME"));
    return chosen;
  }

  card::Home home{with_home(settings)};
  card::Card card{settings};
  nic::Nic nic{environment, card, home, {.threaded = false, .seed = 1}};
  nic::ProtectionDomain domain = nic.new_domain(card.functions().front());
};

void parse_prm(std::string_view input) {
  static const QuietCard rig;
  doca::CommandedQp qp(rig.domain);
  const auto query = [&] {
    std::array<u8, 272> reply{};
    qp.write_query_reply(reply);
    return reply;
  };
  bool all_accepted = true;
  for (size_t at = 0; at + 1 < input.size(); at += prm_bytes) {
    const std::span command = as_octets(input.substr(at, prm_bytes));
    const auto before = query();
    if (!qp.run(load_big_endian<u16>(command.data()), command)) continue;
    insist(query() == before, "a rejected command changes nothing");
    all_accepted = false;
  }
  refuse_unless(all_accepted);
}

/// One frame in a pcap file, and one in a pcapng file.
Inputs capture_seeds() {
  const auto bytes_of = [](std::initializer_list<u32> words) {
    return std::string(reinterpret_cast<const char*>(words.begin()), words.size() * sizeof(u32));
  };
  return {bytes_of({0xa1b2c3d4, 0x40002, 0, 0, 9000, 1, /*record*/ 1, 2, 16, 16, 5, 6, 7, 8}),
          bytes_of({0x0a0d0d0a, 28, 0x1a2b3c4d, 1, ~0U, ~0U, 28}) +
              bytes_of({1, 32, 1, 9000, 0x10009, 9, 0, 32}) +
              bytes_of({6, 48, 0, 1, 2, 16, 16, 5, 6, 7, 8, 48})};
}

void parse_capture(std::string_view input) {
  const Fd file = Fd::checked(memfd_create("capture", MFD_CLOEXEC), "memfd_create");
  write_all(file.get(), "capture", input);
  ether::CaptureReader reader(fmt::format("/proc/self/fd/{}", file.get()), {2});
  for (u64 number = 1; const auto packet = reader.next(); ++number) {
    insist(packet->number >= number, "packets are counted");
    const std::vector<u8> frame(packet->frame.begin(), packet->frame.end());
    insist(frame.size() <= ether::max_frame, "a frame fits a port");
  }
}

Inputs format_seeds() {
  return {"%d %-8.3s|%#llx %*.*f %hhu %c %p %% %n"};
}

/// Arguments are small numbers, which as addresses lie in one string.
void parse_format(std::string_view input) {
  static constexpr u8 memory[] = "some text";
  const auto argument = [](int index) { return u64(index) * 5 % 13; };
  const auto byte = [](u64 address) {
    refuse_unless(address < sizeof memory);
    return &memory[address];
  };
  const std::string text = dpa::format_values(input, {argument, byte});
  insist(text.starts_with(input.substr(0, input.find('%'))), "plain text is copied");
}

Inputs options_seeds() {
  return {"a.c --flags=-O2,-Wl,x\\ y -Idir \\\r\n -flags '-DA=\"b c\"' # remark\n--keep \"d e.c\"",
          "\"a backslash and a line's end \\\\\n stay within single quotes\" -Idir --keep"};
}

void parse_options(std::string_view input) {
  const auto take_flags = [](const std::string& value) {
    insist(std::ranges::count(dpacc::split_flags(value), "") == 0, "no flag is empty");
  };
  const dpacc::Option options[] = {{"flags", "FLAGS", "", take_flags},
                                   {"I include", "FOLDER", "", take_flags},
                                   {"keep", "", "", take_flags}};
  const dpacc::Words words = dpacc::split_options_file(input, "file");
  std::string quoted = " ";
  for (const std::string& word : words) quoted += shell_quoted(word) + " ";
  insist(dpacc::split_options_file(quoted, "file") == words, "quoted words come back the same");
  dpacc::parse_words(words, options);
}

}  // namespace

bool FuzzedParser::accepts(std::string_view input) const {
  return failure_of([&] { parse(input); }).empty();
}

std::span<const FuzzedParser> fuzzed_parsers() {
  static constexpr FuzzedParser parsers[] = {
      {"blob", blob_seeds, parse_blob},    {"capture", capture_seeds, parse_capture},
      {"elf", elf_seeds, parse_elf},       {"format", format_seeds, parse_format},
      {"image", image_seeds, parse_image}, {"options", options_seeds, parse_options},
      {"prm", prm_seeds, parse_prm},       {"wqe", wqe_seeds, parse_wqe}};
  return parsers;
}

}  // namespace softdpa::test
