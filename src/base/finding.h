// What the checker found, as data. Any layer raises findings; check/ alone renders them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/host_call.h"
#include "base/types.h"

namespace softdpa {

enum class Level { note, warning, error };

enum class Rule {
#define RULE(id, name, level) id,
#include "base/rules.def"
#undef RULE
};

std::string_view name_of(Rule rule);
std::string_view name_of(Level level);
/// With `strict`, warnings are errors, and so is going beyond the card's time limits.
Level level_of(Rule rule, bool strict = false);

/// A place in source code. Without debug information, `file` is empty and `line` is 0.
struct SourceFrame {
  std::string function;
  std::string file;
  u32 line = 0;
};

/// One labelled line of a finding: text, then a place. Either may be missing.
struct Detail {
  std::string label;  ///< A word or two: "at", "called from", "address", "allocated".
  std::string text;
  SourceFrame frame;   ///< A place in device code.
  HostCall host_call;  ///< Or one in the host program, whose line the reporter looks up.
};

struct Finding {
  Rule rule;
  std::string message;  ///< What happened, in one line.
  std::vector<Detail> details;
  std::string advice;  ///< What to do about it.
  bool fatal = false;  ///< It ended a DPA process, so it is told in full even if it is a repeat.

  Finding& add(std::string label, std::string text);
  Finding& add(std::string label, SourceFrame frame, std::string text = {});
  /// Adds nothing if `call` is empty.
  Finding& add(std::string label, HostCall call, std::string text = {});
};

class FindingSink {
 public:
  virtual ~FindingSink() = default;
  /// Safe from any thread. Never calls back into a layer, so the caller may hold locks.
  virtual void raise(const Finding& finding) = 0;
  /// Adds to a figure in the run's summary, which shows it as "`what`: N". Safe as raise() is. A
  /// run keeps 64 figures, each with a name of up to 110 bytes.
  virtual void count(std::string_view /*what*/, u64 /*amount*/) {}
};

}  // namespace softdpa
