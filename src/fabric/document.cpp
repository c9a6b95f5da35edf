#include "fabric/document.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "base/user_text.h"
#include "base/user_yaml.h"

namespace softdpa::fabric {
namespace {

class YamlImport {
 public:
  YamlImport(YamlSource source, std::filesystem::path folder)
      : source_(std::move(source)), folder_(std::move(folder)) {}

  Value load(const std::string& text) {
    const YAML::Node document = parse_user_yaml(text, source_);
    if (document.IsNull()) fail(Status::invalid_value, "{}: it is empty", source_.name);
    return convert(document, "", document.Mark(), 0);
  }

 private:
  static constexpr u32 max_values = 1'000'000;

  Value convert(const YAML::Node& node, const std::string& name, const YAML::Mark& mark,
                int depth) {
    Value value = Value::scalar(name, node.IsScalar() ? node.Scalar() : "", source_.place(mark));
    value.folder = folder_;
    if (depth > max_user_nesting || ++values_ > max_values)
      value.refuse("too deeply nested, or too long");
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

  YamlSource source_;
  std::filesystem::path folder_;
  u32 values_ = 0;
};

}  // namespace

std::string with_plain_spaces(std::string text) {
  size_t kept = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const bool no_break = text[at] == '\xc2' && text[at + 1] == '\xa0';
    text[kept++] = no_break ? ' ' : text[at];
    at += no_break;
  }
  text.resize(kept);
  return text;
}

Value Value::scalar(std::string name, std::string text, std::string where) {
  return {Kind::scalar, std::move(name), std::move(where), std::move(text)};
}

Value Value::from_yaml_file(const std::filesystem::path& file) {
  return YamlImport({printable(file.string())}, file.parent_path())
      .load(with_plain_spaces(read_text(file)));
}

Value Value::from_yaml(const std::string& text, const std::string& where) {
  return YamlImport({where, false}, {}).load(text);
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
