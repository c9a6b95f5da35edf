// What a program tells doca-argp about its options, and what the user then chose.
#pragma once

#include <doca_argp.h>

#include <memory>
#include <string>
#include <vector>

#include "base/handle.h"

namespace softdpa::doca::argp {
struct Param;
struct Command;
}  // namespace softdpa::doca::argp

struct doca_argp_param : softdpa::Handle<softdpa::doca::argp::Param> {};
struct doca_argp_cmd : softdpa::Handle<softdpa::doca::argp::Command> {};

namespace softdpa::doca::argp {

struct Param : doca_argp_param {
  std::string short_name;
  std::string long_name;
  std::string arguments;
  std::string description;
  doca_argp_type type = DOCA_ARGP_TYPE_UNKNOWN;
  doca_argp_param_cb_t callback = nullptr;
  bool mandatory = false;
  bool multiple = false;
  bool cli_only = false;
  bool hidden = false;
  bool inherited = false;
  bool singular = false;

  /// For messages: --long, or else -short.
  std::string spelling() const { return long_name.empty() ? "-" + short_name : "--" + long_name; }
};

/// The program itself is a command too, whose parent has the flags that every program gets.
struct Command : doca_argp_cmd {
  std::string name;
  std::string description;
  doca_argp_cmd_cb_t callback = nullptr;
  bool hidden = false;
  const Command* parent = nullptr;
  std::vector<std::unique_ptr<Param>> params;
  std::vector<std::unique_ptr<Command>> commands;

  /// These fail with incomplete if the newcomer is, or with invalid_value if its name is taken.
  void add(std::unique_ptr<Param> param);
  void add(std::unique_ptr<Command> command);

  /// Its own and then those that it inherits, nearest first.
  std::vector<const Param*> usable_params() const;
  /// Null if there is none.
  const Param* find_param(std::string Param::* kind, std::string_view wanted) const;
  const Command* find_command(std::string_view wanted) const;
  /// "; did you mean ...?", or nothing.
  std::string suggest_param(std::string_view long_name) const;
};

/// One value for one parameter. That of a boolean is "true" or "false".
struct Argument {
  const Param* param;
  std::string text;
};

/// Reads `words`, moving `command` down to each command that they name. Fails with invalid_value.
std::vector<Argument> read_command_line(const Command*& command,
                                        const std::vector<std::string>& words);

/// Reads a JSON file of options for `command`. Unless `pedantic`, unknown keys are ignored.
std::vector<Argument> read_json_file(const Command& command, const std::string& path,
                                     bool pedantic);

std::string usage_of(const Command& command);

}  // namespace softdpa::doca::argp
