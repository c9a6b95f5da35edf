#include <algorithm>
#include <iostream>

#include "base/status.h"
#include "base/text.h"
#include "runtime/card.h"
#include "tools.h"

namespace softdpa::mft {

Arguments::Arguments(const Words& words, std::vector<Option> options) {
  options.insert(options.end(),
                 {{"dev", "-d", true}, {"dev", "--device", true}, {"yes", "-y"}, {"help", "-h"}});
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (!word->starts_with('-')) {
      rest_.push_back(*word);
      continue;
    }
    const size_t equals = word->find('=');
    const std::string flag = word->substr(0, equals);
    const auto option = std::ranges::find_if(options, [&](const Option& known) {
      return flag == known.alias || (flag.starts_with("--") && flag.substr(2) == known.name);
    });
    if (option == options.end() || (equals != std::string::npos && !option->takes_value))
      fail(Status::invalid_value, "Unknown option {}; try --help", printable(*word));
    std::string& value = options_[std::string(option->name)];
    if (!option->takes_value) continue;
    if (equals == std::string::npos && word + 1 == words.end())
      fail(Status::invalid_value, "Option {} needs a value", flag);
    value = equals == std::string::npos ? *++word : word->substr(equals + 1);
  }
}

const card::Function& Arguments::device() const {
  if (!has("dev")) fail(Status::invalid_value, "Name a device, such as -d mlx5_0");
  return runtime::card().function(value("dev"));
}

bool Arguments::confirm(std::string_view question) const {
  fmt::print("{}{}", question, has("yes") ? "y\n" : "");
  if (has("yes")) return true;
  std::fflush(stdout);
  std::string answer;
  std::getline(std::cin, answer);
  answer = to_lower(trim(answer));
  return answer == "y" || answer == "yes";
}

}  // namespace softdpa::mft
