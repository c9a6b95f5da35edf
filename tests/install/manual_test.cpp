// The manual's tutorials, as a reader would follow them, and its links.
#include <gmock/gmock.h>

#include <algorithm>
#include <set>

#include "base/text.h"
#include "support/paths.h"
#include "support/user_program.h"

namespace softdpa::test {
namespace {

/// The text between each `open` and the next `close`.
std::vector<std::string> pieces_of(const std::string& page, const std::string& open,
                                   const std::string& close) {
  std::vector<std::string> pieces;
  for (size_t at = 0; (at = page.find(open, at)) != std::string::npos;) {
    at += open.size();
    pieces.push_back(page.substr(at, page.find(close, at) - at));
  }
  return pieces;
}

/// A page may leave out whole lines of output, and parts of one where it has "...".
void expect_shown(const std::vector<std::string>& blocks, const std::string& output) {
  size_t reached = 0;
  for (const std::string& block : blocks) {
    for (std::string_view rest : split(block, "\n")) {
      while (!rest.empty()) {
        const std::string_view part = rest.substr(0, rest.find("..."));
        reached = output.find(part, reached);
        ASSERT_NE(reached, std::string::npos) << "'" << part << "' is not in\n" << output;
        rest.remove_prefix(std::min(rest.size(), part.size() + 3));
      }
    }
  }
}

class Tutorial : public testing::TestWithParam<const char*> {};

TEST_P(Tutorial, GoesAsWritten) {
  const std::string page = read_file(in_source("docs") / GetParam());
  std::string script = "exec 2>&1\n";
  for (const std::string& block : pieces_of(page, "```sh\n", "```")) script += block;
  const UserProgram reader;
  const std::string output =
      reader.execute({"softdpa", "run", "bash", "-ec", script + "echo Done."}).out;
  std::vector<std::string> shown = pieces_of(page, "```text\n", "```");
  shown.emplace_back("Done.");
  expect_shown(shown, output);

  const std::string sources = reader.must({"find", in_source("templates"), in_source("samples"),
                                           "-name", "*.c", "-exec", "cat", "{}", "+"});
  for (const std::string& code : pieces_of(page, "```c\n", "```"))
    EXPECT_NE(sources.find(code), std::string::npos) << code;
}

INSTANTIATE_TEST_SUITE_P(Pages, Tutorial, testing::Values("tutorial.md", "pcc-tutorial.md"));

std::set<std::string> anchors_of(const std::string& page) {
  std::set<std::string> anchors;
  for (const std::string& heading : pieces_of(page, "# ", "\n")) {
    std::string anchor = to_lower(heading);
    std::ranges::replace(anchor, ' ', '-');
    std::erase_if(anchor, [](unsigned char c) { return isalnum(c) == 0 && c != '-' && c != '_'; });
    anchors.insert(anchor);
  }
  return anchors;
}

TEST(Manual, ItsLinksLeadSomewhere) {
  std::vector<std::filesystem::path> pages{in_source("README.md")};
  for (const auto& entry : std::filesystem::directory_iterator(in_source("docs"))) {
    if (entry.path().extension() == ".md") pages.push_back(entry);
  }
  for (const std::filesystem::path& page : pages) {
    for (const std::string& link : pieces_of(read_file(page), "](", ")")) {
      if (link.starts_with("http")) continue;
      const size_t mark = link.find('#');
      const std::filesystem::path target =
          mark == 0 ? page : page.parent_path() / link.substr(0, mark);
      EXPECT_TRUE(exists(target) && (mark == std::string::npos ||
                                     anchors_of(read_file(target)).contains(link.substr(mark + 1))))
          << page.filename() << " links to " << link;
    }
  }
}

}  // namespace
}  // namespace softdpa::test
