// The card's management tools. Each returns its exit status, or fails with what to tell the user.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "card/card.h"

namespace softdpa::mft {

using Words = std::vector<std::string>;

int configure(const Words& words);
int reset_firmware(const Words& words);
int access_register(const Words& words);
int query_flash(const Words& words);
int show_counters(const Words& words);

struct Option {
  std::string_view name;   ///< As in --name.
  std::string_view alias;  ///< With its dashes, or empty.
  bool takes_value = false;
};

/// A command line. Every tool takes --dev, --yes and --help.
class Arguments {
 public:
  Arguments(const Words& words, std::vector<Option> options);

  bool has(const std::string& name) const { return options_.contains(name); }
  /// Empty if it was not given.
  std::string value(const std::string& name) const { return has(name) ? options_.at(name) : ""; }
  const Words& rest() const { return rest_; }

  const card::Function& device() const;
  /// Asks, unless --yes was given. Anything but yes is no.
  bool confirm(std::string_view question) const;

 private:
  std::map<std::string, std::string> options_;
  Words rest_;
};

}  // namespace softdpa::mft
