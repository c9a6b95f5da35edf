#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "base/text.h"
#include "profile.h"

namespace softdpa::profile {
namespace {

using Row = std::vector<std::string>;

/// The last column is text, and the others are numbers.
std::string laid_out(const std::vector<Row>& rows) {
  std::vector<size_t> widths(rows.front().size() - 1);
  for (const Row& row : rows) {
    for (size_t column = 0; column < widths.size(); ++column)
      widths[column] = std::max(widths[column], row[column].size());
  }
  std::string text = "\n";
  for (const Row& row : rows) {
    for (size_t column = 0; column < widths.size(); ++column)
      text += fmt::format("{:>{}}  ", row[column], widths[column]);
    text += printable(row.back()) + '\n';
  }
  return text;
}

std::string grouped(u64 number) {
  std::string digits = std::to_string(number);
  for (size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, ",");
  return digits;
}

std::string percent(u64 part, u64 whole) {
  return fmt::format(
      "{:.1f}", 100.0 * static_cast<double>(part) / static_cast<double>(std::max<u64>(whole, 1)));
}

std::string short_place(const Place& place) {
  if (place.line == 0) return place.function.name;
  return fmt::format("{}:{} in {}", std::filesystem::path(place.function.file).filename().string(),
                     place.line, place.function.name);
}

std::string entry_table(const Profile& profile) {
  const bool has_one_app = std::ranges::all_of(
      profile.entries, [&](const Entry& entry) { return entry.app == profile.entries[0].app; });
  std::vector<Row> rows{{"Runs", "Threads", "Instructions", "Stack", "~Cycles each", "~Longest, us",
                         "Entry, and what dominates it"}};
  for (const Entry& entry : profile.entries) {
    const Figures& total = entry.root.total;
    const double longest =
        static_cast<double>(entry.longest_ticks) / (ticks_per_cycle * cycles_per_microsecond);
    rows.push_back({grouped(entry.activations / std::max<u64>(entry.threads, 1)),
                    grouped(entry.threads), grouped(total.instructions), grouped(total.stack_bytes),
                    grouped(total.cycles() / std::max<u64>(entry.activations, 1)),
                    fmt::format("{:.2f}", longest),
                    fmt::format("{}{}: {}", entry.name, has_one_app ? "" : " of " + entry.app,
                                words_for(total.main_cause()).text)});
  }
  return laid_out(rows);
}

Row with_headings(const Profile& profile, const Row& more) {
  Row row{profile.measure == Measure::cycles ? "~%" : "%",
          "~Cycles",
          "Instructions",
          "Read",
          "Written",
          "Window",
          "~L1 misses",
          "Stack"};
  row.insert(row.end(), more.begin(), more.end());
  return row;
}

std::string share_of(const Profile& profile, const Figures& figures) {
  return percent(measure_of(figures, profile.measure), measure_of(profile.total, profile.measure));
}

Row with_figures(const Profile& profile, const Figures& self, const Row& more) {
  Row row{share_of(profile, self),     grouped(self.cycles()),
          grouped(self.instructions),  grouped(self.bytes_read),
          grouped(self.bytes_written), grouped(self.window_bytes_read + self.window_bytes_written),
          grouped(self.l1_misses()),   grouped(self.stack_bytes)};
  row.insert(row.end(), more.begin(), more.end());
  return row;
}

std::string function_table(const Profile& profile, size_t top) {
  const bool by_cycles = profile.measure == Measure::cycles;
  std::vector<Row> rows{
      with_headings(profile, {by_cycles ? "~% in all" : "% in all", "Calls", "Function"})};
  for (const FunctionRow& row : profile.functions) {
    if (rows.size() > top) break;
    rows.push_back(
        with_figures(profile, row.self,
                     {share_of(profile, row.total), row.calls == 0 ? "inlined" : grouped(row.calls),
                      row.function.name}));
  }
  return laid_out(rows);
}

std::string line_table(const Profile& profile, size_t top) {
  std::vector<Row> rows{with_headings(profile, {"Line"})};
  for (const LineRow& row : profile.lines) {
    if (rows.size() > top) break;
    rows.push_back(with_figures(profile, row.self, {short_place(row.place)}));
  }
  return laid_out(rows);
}

std::string cause_table(const Profile& profile) {
  const Figures& total = profile.total;
  std::vector<Cause> causes;
  for (size_t cause = 0; cause < total.ticks.size(); ++cause) {
    const auto each = static_cast<Cause>(cause);
    if (total.cycles(each) * 1000 > total.cycles()) causes.push_back(each);
  }
  if (causes.empty()) return {};
  std::ranges::stable_sort(causes, std::greater<>(), [&](Cause each) { return total.ticks[each]; });
  std::vector<Row> rows{{"~%", "~Cycles", "Cause"}};
  for (const Cause cause : causes) {
    rows.push_back({percent(total.cycles(cause), total.cycles()), grouped(total.cycles(cause)),
                    std::string(words_for(cause).text)});
  }
  const LineRow& worst = *std::ranges::max_element(
      profile.lines, {}, [&](const LineRow& row) { return row.self.ticks[causes[0]]; });
  return laid_out(rows) +
         fmt::format("\nBy the estimate, what dominates is {}, most of all at {}:\n  {}.\n",
                     words_for(causes[0]).text, printable(short_place(worst.place)),
                     words_for(causes[0]).advice);
}

std::string caveats(const Profile& profile) {
  std::string text;
  if (profile.total.library_calls != 0) {
    text += fmt::format("The work inside library calls is not counted; there were {}.\n",
                        grouped(profile.total.library_calls));
  }
  for (const Entry& entry : profile.entries) {
    if (entry.waiting_instructions * 100 <= entry.root.total.instructions) continue;
    text += fmt::format(
        "About {} % of {}'s instructions spin in a wait, for as long as this machine made it.\n",
        percent(entry.waiting_instructions, entry.root.total.instructions), printable(entry.name));
  }
  return text;
}

}  // namespace

std::string as_table(const Profile& profile, size_t top) {
  if (profile.entries.empty()) return "No device code ran.\n";
  return "Columns marked ~ are estimates for a BlueField-3, from a model. The rest are exact; "
         "memory "
         "is in bytes.\n" +
         entry_table(profile) + function_table(profile, top) + line_table(profile, top) +
         cause_table(profile) + caveats(profile);
}

}  // namespace softdpa::profile
