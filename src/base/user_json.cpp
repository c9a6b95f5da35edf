#include "base/user_json.h"

#include <algorithm>
#include <set>
#include <sstream>

#include "base/status.h"
#include "base/text.h"
#include "base/user_text.h"

namespace softdpa {

/// Left to itself, the library lets the last of two equal keys win in silence, nests as deep as it
/// is led, and takes time that grows with the square of an object's size.
nlohmann::ordered_json read_user_json(const std::filesystem::path& file) {
  using Json = nlohmann::ordered_json;
  using Event = Json::parse_event_t;
  constexpr int max_values = 20'000;

  const std::string text = read_text(file), name = printable(file.string());
  std::istringstream stream(text);
  const auto refuse = [&](std::string_view cause) {
    const std::string read =
        text.substr(0, stream.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in));
    fail(Status::invalid_value, "{}:{}: {}", name, 1 + std::ranges::count(read, '\n'), cause);
  };

  std::vector<std::set<std::string>> keys;
  int values = 0;
  const auto watch = [&](int depth, Event event, const Json& parsed) {
    if (depth > max_user_nesting) refuse("it is nested too deeply");
    if (event == Event::value || event == Event::object_end || event == Event::array_end) ++values;
    if (values > max_values) refuse(fmt::format("it has more than {} values", max_values));
    if (event == Event::object_start) keys.emplace_back();
    if (event == Event::object_end) keys.pop_back();
    if (event == Event::key && !keys.back().insert(parsed.get<std::string>()).second)
      refuse(fmt::format("\"{}\" is given twice", printable(parsed.get<std::string>())));
    return true;
  };
  try {
    return Json::parse(stream, watch, /*allow_exceptions=*/true, /*ignore_comments=*/true);
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();  // It starts with a code in brackets.
    fail(Status::invalid_value, "{}: {}", name,
         printable(message.substr(message.find(' ') + 1, 400)));
  }
}

}  // namespace softdpa
