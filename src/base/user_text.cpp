#include "base/user_text.h"

#include <iconv.h>

#include <algorithm>

#include "base/file.h"
#include "base/status.h"
#include "base/text.h"

namespace softdpa {
namespace {

[[noreturn]] void refuse_encoding(std::string_view name, std::string_view good_part) {
  fail(Status::invalid_value, "{}:{}: this is not UTF-8 text, nor UTF-16 with a byte-order mark",
       name, 1 + std::ranges::count(good_part, '\n'));
}

std::string from_utf16(std::string bytes, std::string_view name) {
  std::string text(2 * bytes.size(), 0);
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<intptr_t>(converter) == -1) fail_errno("cannot read UTF-16");
  char *in = bytes.data(), *out = text.data();
  size_t unread = bytes.size(), room = text.size();
  iconv(converter, &in, &unread, &out, &room);
  iconv_close(converter);
  text.resize(text.size() - room);
  if (unread != 0) refuse_encoding(name, text);
  return text;
}

}  // namespace

std::string plain_text(std::string_view bytes, std::string_view name) {
  if (bytes.starts_with("\xef\xbb\xbf")) bytes.remove_prefix(3);
  std::string text(bytes);
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff"))
    text = from_utf16(std::move(text), name);
  size_t kept = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\0') refuse_encoding(name, {text.data(), kept});
    if (text[at] != '\r' || text[at + 1] != '\n') text[kept++] = text[at] == '\r' ? '\n' : text[at];
  }
  text.resize(kept);
  return text;
}

std::string read_text(const std::filesystem::path& file, u64 limit) {
  return plain_text(read_file(file, limit), printable(file.string()));
}

}  // namespace softdpa
