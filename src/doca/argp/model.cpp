#include "doca/argp/model.h"

#include "base/text.h"

namespace softdpa::doca::argp {
namespace {

const char* missing_part(const Param& param) {
  if (param.short_name.empty() && param.long_name.empty()) return "name";
  if (param.description.empty()) return "description";
  if (param.type == DOCA_ARGP_TYPE_UNKNOWN) return "type";
  return param.callback == nullptr ? "callback" : nullptr;
}

bool share_a_name(const Param& a, const Param& b) {
  return (!a.short_name.empty() && a.short_name == b.short_name) ||
         (!a.long_name.empty() && a.long_name == b.long_name);
}

}  // namespace

void Command::add(std::unique_ptr<Param> param) {
  const std::string spelling = printable(param->spelling());
  if (const char* part = missing_part(*param)) {
    fail(Status::incomplete, "parameter {} has no {}", spelling, part);
  }
  if (param->short_name == "j" || param->long_name == "json") {
    fail(Status::invalid_value, "-j and --json are reserved");
  }
  for (const auto& other : params) {
    if (share_a_name(*param, *other)) {
      fail(Status::invalid_value, "{} shares a name with {}", spelling,
           printable(other->spelling()));
    }
  }
  params.push_back(std::move(param));
}

void Command::add(std::unique_ptr<Command> command) {
  if (command->name.empty() || command->description.empty()) {
    fail(Status::incomplete, "a command needs a name and a description");
  }
  if (find_command(command->name) != nullptr) {
    fail(Status::invalid_value, "there is already a command '{}'", printable(command->name));
  }
  command->parent = this;
  commands.push_back(std::move(command));
}

std::vector<const Param*> Command::usable_params() const {
  std::vector<const Param*> usable;
  for (const Command* owner = this; owner != nullptr; owner = owner->parent) {
    for (const auto& param : owner->params) {
      if (owner == this || param->inherited) usable.push_back(param.get());
    }
  }
  return usable;
}

const Param* Command::find_param(std::string Param::* kind, std::string_view wanted) const {
  for (const Param* param : usable_params()) {
    if (!wanted.empty() && param->*kind == wanted) return param;
  }
  return nullptr;
}

const Command* Command::find_command(std::string_view wanted) const {
  for (const auto& command : commands) {
    if (command->name == wanted) return command.get();
  }
  return nullptr;
}

std::string Command::suggest_param(std::string_view long_name) const {
  std::vector<std::string_view> names;
  for (const Param* param : usable_params()) {
    if (!param->hidden && !param->long_name.empty()) names.push_back(param->long_name);
  }
  return suggestion(long_name, names);
}

}  // namespace softdpa::doca::argp
