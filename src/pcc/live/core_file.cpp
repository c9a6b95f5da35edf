#include "pcc/live/core_file.h"

#include <fmt/core.h>

namespace softdpa::pcc {

std::string core_text(std::string_view app, const Finding& finding, const engine::Hart& hart) {
  std::string text = fmt::format("softdpa PCC core dump, version 1\napp: {}\n{}: {}\n", app,
                                 name_of(finding.rule), finding.message);
  for (const Detail& detail : finding.details) {
    if (detail.frame.function.empty() && detail.text.empty()) continue;
    text += fmt::format("  {}:", detail.label);
    if (!detail.frame.function.empty()) text += " " + detail.frame.function;
    if (!detail.frame.file.empty())
      text += fmt::format(" {}:{}", detail.frame.file, detail.frame.line);
    text += detail.text.empty() ? "\n" : " " + detail.text + "\n";
  }
  text += fmt::format("pc  {:#018x}\n", hart.pc);
  for (size_t i = 1; i < hart.x.size(); ++i) text += fmt::format("x{:<2} {:#018x}\n", i, hart.x[i]);
  return text;
}

}  // namespace softdpa::pcc
