#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "check/picture.h"
#include "check/report.h"

namespace softdpa::check {
namespace {

std::string painted(std::string_view text, std::string_view style, bool colour) {
  return colour ? fmt::format("\x1b[{}m{}\x1b[0m", style, text) : std::string(text);
}

std::string heading(const Report& report, bool colour) {
  constexpr std::array<std::string_view, 3> styles{"1;36", "1;35", "1;31"};
  return fmt::format(
      "softdpa: {}: {}: {}",
      painted(name_of(report.level), styles[static_cast<size_t>(report.level)], colour),
      name_of(report.finding.rule), painted(printable(report.finding.message), "1", colour));
}

std::string file_and_line(const SourceFrame& frame) {
  if (frame.file.empty()) return {};
  const std::string name = frame.file.substr(frame.file.rfind('/') + 1);
  return frame.line == 0 ? name : fmt::format("{}:{}", name, frame.line);
}

std::string describe(const Detail& detail) {
  std::string line;
  for (const std::string& part :
       {detail.text, detail.frame.function, file_and_line(detail.frame)}) {
    if (!part.empty()) line += (line.empty() ? "" : "  ") + printable(part);
  }
  return line;
}

std::string table_of(const std::vector<Detail>& details, size_t indent, bool colour) {
  size_t width = 9;
  for (const Detail& detail : details) width = std::max(width, detail.label.size());
  std::string text;
  for (const Detail& detail : details) {
    const std::string label = fmt::format("{:{}}", printable(detail.label), width);
    text += fmt::format("{:{}}{} {}\n", "", indent, painted(label, "2", colour), describe(detail));
  }
  return text;
}

}  // namespace

std::span<const std::string_view> rule_names() {
  static constexpr std::array names{
#define RULE(id, name, level) std::string_view(name),
#include "base/rules.def"
#undef RULE
  };
  return names;
}

std::string body_of(const Finding& finding, bool colour) {
  std::vector<Detail> details = finding.details;
  if (!finding.advice.empty()) details.push_back({.label = "advice", .text = finding.advice});
  return table_of(details, 2, colour);
}

std::string to_text(const Report& report, bool colour) {
  return heading(report, colour) + "\n" + body_of(report.finding, colour);
}

std::string to_text(const Picture& picture, bool colour, size_t limit) {
  constexpr std::array<std::string_view, 5> titles{"blocked host calls", "device code", "queues",
                                                   "queue pairs", "registered regions"};
  const std::string name =
      fmt::format("process {} ({})", picture.process, printable(picture.program));
  std::string text = fmt::format("softdpa: {}\n", painted(name, "1", colour));
  for (size_t part = 0; part < titles.size(); ++part) {
    size_t count = 0;
    for (const Sight& sight : picture.sights) {
      if (static_cast<size_t>(sight.part) != part || ++count > limit) continue;
      if (count == 1) text += fmt::format("  {}\n", painted(titles[part], "1", colour));
      text += fmt::format("    {}\n{}", printable(sight.text), table_of(sight.details, 6, colour));
    }
    if (count > limit)
      text += fmt::format("    and {} more, which softdpa explain --all shows\n", count - limit);
  }
  return text;
}

std::string repeats_to_text(const Report& report, u64 count, bool colour) {
  return fmt::format("softdpa: {} {} more time{}: {}: {}\n", painted("repeated", "1", colour),
                     count, count == 1 ? "" : "s", name_of(report.finding.rule),
                     printable(report.finding.message));
}

bool wants_colour(int fd) {
  const char* const refused = std::getenv("NO_COLOR");
  const char* const terminal = std::getenv("TERM");
  return isatty(fd) == 1 && (refused == nullptr || *refused == '\0') &&
         (terminal == nullptr || std::string_view(terminal) != "dumb");
}

}  // namespace softdpa::check
