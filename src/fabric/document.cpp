#include "fabric/document.h"

#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <charconv>

#include "base/file.h"
#include "base/text.h"

namespace softdpa::fabric {
namespace {

class YamlImport {
 public:
  YamlImport(std::string source, bool has_lines, std::filesystem::path folder)
      : source_(std::move(source)), has_lines_(has_lines), folder_(std::move(folder)) {}

  Value load(const std::string& text) {
    try {
      std::vector<YAML::Node> documents = YAML::LoadAll(text);
      std::erase_if(documents, [](const YAML::Node& node) { return node.IsNull(); });
      if (documents.empty()) fail(Status::invalid_value, "{}: it is empty", source_);
      if (documents.size() > 1) {
        fail(Status::invalid_value, "{}: a second document begins here; keep one in each file",
             place(documents[1].Mark()));
      }
      return convert(documents[0], "", documents[0].Mark(), 0);
    } catch (const YAML::Exception& error) {
      fail(Status::invalid_value, "{}: this is not YAML: {}", place(error.mark),
           printable(error.msg));
    }
  }

 private:
  /// Aliases can make a short text endless.
  static constexpr u32 max_depth = 16;
  static constexpr u32 max_values = 4'000'000;

  std::string place(const YAML::Mark& mark) const {
    return has_lines_ && !mark.is_null() ? fmt::format("{}:{}", source_, mark.line + 1) : source_;
  }

  Value convert(const YAML::Node& node, const std::string& name, const YAML::Mark& mark,
                u32 depth) {
    Value value = Value::scalar(name, node.IsScalar() ? node.Scalar() : "", place(mark));
    value.folder = folder_;
    if (depth > max_depth || ++values_ > max_values) value.refuse("too deeply nested, or too long");
    if (node.IsSequence()) {
      value.kind = Value::Kind::list;
      for (const auto& item : node) {
        value.items.push_back(convert(item, name, item.IsNull() ? mark : item.Mark(), depth + 1));
      }
    } else if (node.IsMap()) {
      value.kind = Value::Kind::map;
      for (const auto& pair : node) {
        Value item = convert(pair.second, pair.first.Scalar(), pair.first.Mark(), depth + 1);
        if (const Value* earlier = value.find(item.name)) {
          item.refuse("it was already given at {}", earlier->where);
        }
        value.items.push_back(std::move(item));
      }
    }
    return value;
  }

  std::string source_;
  bool has_lines_;
  std::filesystem::path folder_;
  u32 values_ = 0;
};

std::optional<u64> parse_whole(std::string_view text) {
  const bool hex = text.starts_with("0x");
  u64 number = 0;
  const auto [end, error] =
      std::from_chars(text.begin() + (hex ? 2 : 0), text.end(), number, hex ? 16 : 10);
  if (error != std::errc() || end != text.end()) return {};
  return number;
}

/// What these files mean is all ASCII, so other characters need only stay other characters.
std::string narrow_utf16(std::string_view bytes, bool little_endian) {
  std::string text;
  for (size_t i = 2; i + 1 < bytes.size(); i += 2) {
    const u32 unit = u8(bytes[i + !little_endian]) | u8(bytes[i + little_endian]) << 8;
    if (unit >= 0x800) text += char(0xe0 | unit >> 12);
    if (unit >= 0x80) text += char(unit >= 0x800 ? 0x80 | (unit >> 6 & 63) : 0xc0 | unit >> 6);
    text += char(unit >= 0x80 ? 0x80 | (unit & 63) : unit);
  }
  return text;
}

}  // namespace

std::string read_text(const std::filesystem::path& file) {
  std::string text = read_file(file, GiB);
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
    text = narrow_utf16(text, text[0] == '\xff');
  }
  std::string plain;
  for (size_t i = text.starts_with("\xef\xbb\xbf") ? 3 : 0; i < text.size(); ++i) {
    if (text.compare(i, 2, "\r\n") == 0) continue;
    const bool unbreakable_space = text.compare(i, 2, "\xc2\xa0") == 0;
    i += unbreakable_space;
    plain += unbreakable_space ? ' ' : text[i] == '\r' ? '\n' : text[i];
  }
  return plain;
}

Value Value::scalar(std::string name, std::string text, std::string where) {
  return {Kind::scalar, std::move(name), std::move(where), std::move(text)};
}

Value Value::from_yaml_file(const std::filesystem::path& file) {
  return YamlImport(printable(file.string()), true, file.parent_path()).load(read_text(file));
}

Value Value::from_yaml(const std::string& text, const std::string& where) {
  return YamlImport(where, false, {}).load(text);
}

void Value::set(std::string_view path, Value value) {
  if (path.empty()) {
    value.name = name;
    *this = std::move(value);
    return;
  }
  const std::string key(path.substr(0, path.find('.')));
  const std::string_view rest = path.substr(std::min(key.size() + 1, path.size()));
  if (kind == Kind::list) {
    const auto index = parse_whole(key);
    if (index >= items.size()) value.refuse("{} has no item {}; the first is 0", name, key);
    if (index) return items[*index].set(rest, std::move(value));
    for (Value& item : items) item.set(path, value);
    return;
  }
  if (kind == Kind::scalar && !text.empty()) value.refuse("{} has no keys", printable(name));
  kind = Kind::map;
  auto item = std::ranges::find(items, key, &Value::name);
  if (item == items.end()) item = items.insert(item, {Kind::map, key, value.where});
  item->set(rest, std::move(value));
}

void Value::allow(std::span<const std::string_view> keys) const {
  if (kind == Kind::list || !text.empty()) expected("lines of the form KEY: VALUE");
  for (const Value& item : items) {
    if (std::ranges::find(keys, item.name) != keys.end()) continue;
    std::string hint = suggestion(item.name, keys);
    if (hint.empty()) hint = fmt::format("; there are {}", fmt::join(keys, ", "));
    item.refuse("there is no such key here{}", hint);
  }
}

const Value* Value::find(std::string_view key) const {
  const auto item = std::ranges::find(items, key, &Value::name);
  return kind != Kind::map || item == items.end() ? nullptr : &*item;
}

const Value& Value::need(std::string_view key) const {
  if (kind == Kind::list || !text.empty()) expected(fmt::format("a map with the key {}", key));
  const Value* item = find(key);
  if (item == nullptr) refuse("the key {} is missing", key);
  return *item;
}

Value Value::get(std::string_view key, std::string_view fallback) const {
  const Value* item = find(key);
  return item != nullptr ? *item : scalar(std::string(key), std::string(fallback), where);
}

std::span<const Value> Value::each() const {
  return kind == Kind::list ? std::span(items) : std::span(this, 1);
}

const std::string& Value::word() const {
  if (kind != Kind::scalar || text.empty()) expected("a single value");
  return text;
}

size_t Value::choice(std::initializer_list<std::string_view> words) const {
  std::string spelling = to_lower(word());
  std::ranges::replace(spelling, '_', '-');
  const auto* match = std::ranges::find(words, spelling);
  if (match == words.end()) expected(fmt::format("one of {}", fmt::join(words, ", ")));
  return match - words.begin();
}

bool Value::flag() const {
  return choice({"off", "on", "false", "true", "no", "yes", "0", "1"}) % 2 == 1;
}

u64 Value::count(u64 min, u64 max) const {
  const auto whole = parse_whole(trim(word()));
  if (!whole || *whole < min || *whole > max) {
    expected(fmt::format("a whole number from {} to {}", min, max));
  }
  return *whole;
}

double Value::number(double max) const {
  const auto real = parse_number(word());
  if (!real || *real > max) expected(fmt::format("a number from 0 to {}", max));
  return *real;
}

double Value::fraction() const {
  const auto share = parse_fraction(word());
  if (!share || *share > 1) expected("a number from 0 to 1, or a percentage such as 5%");
  return *share;
}

Picoseconds Value::time(Picoseconds min, Picoseconds max) const {
  const auto span = parse_time(word());
  if (!span) expected("a time with its unit, such as 500ns, 2us or 10ms");
  if (*span < min || *span > max) {
    expected(fmt::format("a time from {}us to {}s", in_microseconds(min), max / second));
  }
  return *span;
}

BitsPerSecond Value::rate() const {
  const auto bits = parse_rate(word());
  if (!bits || *bits < gbps / 100 || *bits > 10'000 * gbps) {
    expected("a rate in bits a second, from 10M to 10T, such as 100G");
  }
  return *bits;
}

u64 Value::bytes(u64 min, u64 max) const {
  const auto size = parse_bytes(word());
  if (!size) expected("a size such as 1500, 64KB or 1.5MB");
  if (*size < min || *size > max) expected(fmt::format("from {} to {} bytes", min, max));
  return *size;
}

std::filesystem::path Value::file() const {
  std::filesystem::path path = folder / word();
  std::error_code error;
  if (!exists(path, error) || is_directory(path, error)) {
    refuse("there is no file {}", printable(path.string()));
  }
  return path;
}

void Value::refuse_with(const std::string& cause) const {
  fail(Status::invalid_value, "{}: {}{}{}", where, printable(name), name.empty() ? "" : ": ",
       cause);
}

void Value::expected(std::string_view what) const {
  const std::string found = kind == Kind::list  ? "a list"
                            : kind == Kind::map ? "a map"
                            : text.empty()      ? "nothing"
                                                : "'" + printable(text.substr(0, 80)) + "'";
  refuse("expected {}, not {}", what, found);
}

}  // namespace softdpa::fabric
