#include "base/user_yaml.h"

#include <yaml-cpp/eventhandler.h>

#include <sstream>

#include "base/status.h"
#include "base/text.h"
#include "base/user_text.h"

namespace softdpa {
namespace {

/// A first pass, for what the library would not refuse. At a stray comma it finds empty documents
/// for ever, all in one place.
class YamlShape : public YAML::EventHandler {
 public:
  explicit YamlShape(const YamlSource& source) : source_(source) {}

 private:
  using Text = const std::string&;
  using Mark = const YAML::Mark&;
  using Anchor = YAML::anchor_t;
  using Style = YAML::EmitterStyle::value;

  void OnDocumentStart(Mark mark) override {
    if (std::exchange(start_, mark.pos) == mark.pos) refuse(mark, "this is not YAML: stray text");
  }
  void OnDocumentEnd() override {}
  void OnNull(Mark /*mark*/, Anchor /*anchor*/) override {}
  void OnAlias(Mark /*mark*/, Anchor /*anchor*/) override {}
  void OnScalar(Mark /*mark*/, Text /*tag*/, Anchor /*anchor*/, Text /*value*/) override {}
  void OnSequenceStart(Mark mark, Text /*tag*/, Anchor /*anchor*/, Style /*style*/) override {
    enter(mark);
  }
  void OnMapStart(Mark mark, Text /*tag*/, Anchor /*anchor*/, Style /*style*/) override {
    enter(mark);
  }
  void OnSequenceEnd() override { --depth_; }
  void OnMapEnd() override { --depth_; }

  void enter(Mark mark) {
    if (++depth_ > max_user_nesting) refuse(mark, "it is nested too deeply");
  }
  [[noreturn]] void refuse(Mark mark, std::string_view cause) const {
    fail(Status::invalid_value, "{}: {}", source_.place(mark), cause);
  }

  const YamlSource& source_;
  int start_ = -1;
  int depth_ = 0;
};

std::vector<YAML::Node> load_documents(const std::string& text, const YamlSource& source) {
  constexpr u64 limit = 2 * MiB;  // The library can take 250 bytes of memory for each one.
  if (text.size() > limit) fail(Status::too_big, "{} is larger than {} bytes", source.name, limit);
  try {
    std::istringstream stream(text);
    YAML::Parser parser(stream);
    YamlShape shape(source);
    while (parser.HandleNextDocument(shape)) {
    }
    return YAML::LoadAll(text);
  } catch (const YAML::Exception& error) {
    // The usual causes cannot be seen in an editor.
    const bool odd_spaces =
        text.find('\t') != std::string::npos || text.find("\xc2\xa0") != std::string::npos;
    fail(Status::invalid_value, "{}: this is not YAML: {}{}", source.place(error.mark),
         printable(error.msg),
         odd_spaces ? "; replace the file's tabs or no-break spaces with spaces" : "");
  }
}

}  // namespace

std::string YamlSource::place(const YAML::Mark& mark) const {
  return has_lines && !mark.is_null() ? fmt::format("{}:{}", name, mark.line + 1) : name;
}

std::vector<YAML::Node> parse_user_yaml_documents(const std::string& text,
                                                  const YamlSource& source) {
  std::vector<YAML::Node> documents;
  for (const YAML::Node& document : load_documents(text, source)) {
    if (!document.IsNull()) documents.push_back(document);
  }
  return documents;
}

YAML::Node parse_user_yaml(const std::string& text, const YamlSource& source) {
  const std::vector<YAML::Node> documents = parse_user_yaml_documents(text, source);
  if (documents.size() > 1) {
    fail(Status::invalid_value, "{}: a second document begins here; keep one in each file",
         source.place(documents[1].Mark()));
  }
  return documents.empty() ? YAML::Node() : documents[0];
}

}  // namespace softdpa
