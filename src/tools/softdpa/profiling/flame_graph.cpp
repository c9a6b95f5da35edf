// An SVG file with no script: callers are below their callees, and a box's tooltip has its figures.
#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "profile.h"

namespace softdpa::profile {
namespace {

constexpr double graph_width = 1200;
constexpr double narrowest_box = 0.1;
constexpr int box_height = 18;
constexpr int legend_columns = 4;
constexpr int heading_height = 6 * box_height;

std::string as_xml(const std::string& text) {
  std::string escaped = well_formed(xml_escaped(text));
  // These two are UTF-8, yet XML has no way to write them.
  for (const char* const banned : {"\xef\xbf\xbe", "\xef\xbf\xbf"}) {
    for (size_t at = escaped.find(banned); at != std::string::npos; at = escaped.find(banned, at))
      escaped.replace(at, 3, "\xef\xbf\xbd");
  }
  return escaped;
}

class FlameGraph {
 public:
  explicit FlameGraph(const Profile& profile)
      : measure_(profile.measure),
        scale_(graph_width /
               static_cast<double>(std::max<u64>(measure_of(profile.total, measure_), 1))) {
    double left = 0;
    for (const Entry& entry : profile.entries) {
      const std::string threads =
          entry.threads > 1 ? fmt::format(", {} threads", entry.threads) : "";
      left += draw({entry.app + ": " + entry.name + threads, {}}, {&entry.root}, left, 1);
    }
  }

  /// Boxes hang above y = 0.
  std::string boxes;
  int rows = 0;

 private:
  /// One box for all the calls of a function from one caller. Gives its width.
  double draw(const Function& function, const std::vector<const Node*>& nodes, double left,
              int row) {
    Figures total;
    std::map<Function, std::vector<const Node*>> callees;
    for (const Node* const node : nodes) {
      total += node->total;
      for (const auto& [place, callee] : node->callees) callees[place.function].push_back(&callee);
    }
    const double width = scale_ * static_cast<double>(measure_of(total, measure_));
    if (width < narrowest_box) return width;
    rows = std::max(rows, row);
    boxes += fmt::format(
        R"(<svg x="{:.2f}" y="{}" width="{:.2f}" height="{}"><title>{} {}
{:.1f} %: {} instructions, an estimated {} cycles, {} bytes of stack</title>)"
        R"(<rect width="100%" height="100%" fill="{}" stroke="white"/>)"
        R"(<text x="3" y="13">{}</text></svg>)"
        "\n",
        left, -row * box_height, width, box_height, as_xml(function.name), as_xml(function.file),
        100 * width / graph_width, total.instructions, total.cycles(), total.stack_bytes,
        words_for(total.main_cause()).colour, width < box_height ? "" : as_xml(function.name));
    for (const auto& [callee, calls] : callees) left += draw(callee, calls, left, row + 1);
    return width;
  }

  const Measure measure_;
  const double scale_;
};

std::string legend() {
  std::string text;
  for (int cause = 0; cause < static_cast<int>(Cause::count); ++cause) {
    const CauseWords& words = words_for(static_cast<Cause>(cause));
    const double x = 4 + (cause % legend_columns) * graph_width / legend_columns;
    const int y = (2 + cause / legend_columns) * box_height;
    text += fmt::format(
        R"(<rect x="{}" y="{}" width="12" height="12" fill="{}"/><text x="{}" y="{}">{}</text>)"
        "\n",
        x, y, words.colour, x + 16, y + 11, words.text);
  }
  return text;
}

}  // namespace

std::string as_flame_graph(const Profile& profile) {
  const FlameGraph graph(profile);
  return fmt::format(
      R"svg(<?xml version="1.0" encoding="UTF-8"?>
<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {0} {1}" font-family="sans-serif" font-size="12">
<rect width="100%" height="100%" fill="white"/>
<text x="4" y="20" font-size="15">Width: {2}. Colour: what dominates, by the estimate.</text>
{3}<g transform="translate(0 {1})">
{4}</g>
</svg>
)svg",
      graph_width, heading_height + graph.rows * box_height,
      profile.measure == Measure::cycles ? "estimated BlueField-3 cycles" : "instructions",
      legend(), graph.boxes);
}

}  // namespace softdpa::profile
