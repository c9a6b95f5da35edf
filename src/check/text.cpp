#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "base/text.h"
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

}  // namespace

std::string to_text(const Report& report, bool colour) {
  size_t width = 9;
  for (const Detail& detail : report.finding.details) width = std::max(width, detail.label.size());
  std::string text = heading(report, colour) + "\n";
  const auto add_line = [&](std::string_view label, const std::string& content) {
    text +=
        fmt::format("  {} {}\n", painted(fmt::format("{:{}}", label, width), "2", colour), content);
  };
  for (const Detail& detail : report.finding.details) {
    add_line(printable(detail.label), describe(detail));
  }
  if (!report.finding.advice.empty()) add_line("advice", printable(report.finding.advice));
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
