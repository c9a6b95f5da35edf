// A program is linked twice. Signatures can only be read from a linked file, since with -flto the
// objects are bitcode, and thunks can only be written from signatures. The first link saves the
// code that LTO generates, so the second is quick.
#include <algorithm>

#include "base/status.h"
#include "base/text.h"
#include "build.h"
#include "generated_code.h"
#include "stack_check.h"

namespace softdpa::dpacc {
namespace {

/// The targets that share all their objects, and so one executable.
struct Variant {
  Words targets;
  Words objects;         ///< Linker arguments.
  Words native_objects;  ///< The same without bitcode.
  std::filesystem::path lto_object;
  std::filesystem::path elf;
};

class Linker {
 public:
  Linker(Build& build, const std::vector<Unit>& units) : build_(build) {
    for (const std::string& target : build.options.targets) {
      const auto same = std::ranges::find_if(variants_, [&](const Variant& variant) {
        return std::ranges::all_of(units, [&](const Unit& unit) {
          return unit.object_for(target) == unit.object_for(variant.targets[0]);
        });
      });
      if (same != variants_.end()) {
        same->targets.push_back(target);
      } else {
        variants_.push_back(write_objects(target, units));
      }
    }
  }

  const std::vector<Variant>& variants() const { return variants_; }

  /// Links without thunks, and returns the entries, on which all variants must agree.
  std::vector<Entry> link_bare(const Words& flags) {
    std::vector<Words> commands;
    commands.reserve(variants_.size());
    for (const Variant& variant : variants_) {
      commands.push_back(command(variant, variant.objects, without_stripping(flags)) +
                         Words{"--lto-obj-path=" + variant.lto_object.string()});
    }
    check(build_.runner.run_all(commands));
    if (build_.runner.dry_run()) return {};

    std::vector<Entry> entries = entries_of(variants_[0]);
    for (size_t i = 1; i < variants_.size(); ++i) {
      if (thunk_source(entries_of(variants_[i])) == thunk_source(entries)) continue;
      fail(Status::invalid_value,
           "the annotated functions or their parameters differ between {} and {}, but the host "
           "has one set of stubs",
           variants_[0].targets[0], variants_[i].targets[0]);
    }
    return entries;
  }

  void link_with(const std::string& thunks, const Words& flags) {
    std::vector<Words> commands;
    for (const Variant& variant : variants_) {
      Words objects = variant.native_objects;
      if (!is_empty(variant.lto_object)) objects.insert(objects.begin(), variant.lto_object);
      commands.push_back(command(variant, objects + Words{thunks}, flags));
    }
    std::vector<Outcome> outcomes = build_.runner.run_all(commands);
    for (size_t i = 0; i < variants_.size(); ++i) {
      // The user's flags can bring the bitcode in again, as --whole-archive does.
      if (outcomes[i].status == 0) continue;
      outcomes[i] =
          build_.runner.run(command(variants_[i], variants_[i].objects + Words{thunks}, flags));
    }
    check(outcomes);
  }

 private:
  Variant write_objects(const std::string& target, const std::vector<Unit>& units) {
    Variant variant{{target}, {}, {}, build_.fresh("lto.o"), build_.fresh("device.elf")};
    write_file(variant.lto_object, "");
    for (const Unit& unit : units) {
      const std::string& object = unit.object_for(target);
      const std::string path = build_.fresh("unit.o");
      write_file(path, object);
      source_names_.emplace_back(path, unit.name);
      Words words = {path};
      if (unit.from_library) {
        words = {"--start-lib", path, "--end-lib"};
        for (const std::string& entry : unit.entries) words += {"--undefined", entry};
      }
      variant.objects += words;
      if (!is_bitcode(object)) variant.native_objects += words;
    }
    for (const std::string& path : {variant.lto_object.string(), variant.elf.string() + ".lto.o"}) {
      source_names_.emplace_back(path, "link-time optimised code");
    }
    return variant;
  }

  Words command(const Variant& variant, const Words& objects, const Words& flags) const {
    const Toolchain& toolchain = build_.toolchain;
    return Words{toolchain.tool("ld.lld"), "-o", variant.elf} + toolchain.link_flags() + objects +
           flags + toolchain.default_libraries();
  }

  static Words without_stripping(Words flags) {
    std::erase_if(flags,
                  [](const std::string& flag) { return flag == "-S" || flag == "--strip-debug"; });
    return flags;
  }

  std::vector<Entry> entries_of(const Variant& variant) const {
    return read_entries(isa::DeviceElf(read_file(variant.elf)), build_.runner);
  }

  /// The linker's messages name our temporary files, and the user knows the sources.
  void check(std::vector<Outcome> outcomes) const {
    std::string_view failure = "the device code does not link";
    for (Outcome& outcome : outcomes) {
      for (const auto& [path, name] : source_names_) {
        for (size_t at = 0; (at = outcome.err.find(path, at)) != std::string::npos;
             at += name.size()) {
          outcome.err.replace(at, path.size(), name);
        }
      }
      if (outcome.err.find("undefined symbol") != std::string::npos) {
        failure =
            "the device code uses something that neither its inputs nor the DPA's libraries "
            "define; the DPA has no operating system and only a small C library";
      }
    }
    build_.runner.check(outcomes, failure);
  }

  Build& build_;
  std::vector<Variant> variants_;
  std::vector<std::pair<std::string, std::string>> source_names_;
};

std::string compile_thunks(Build& build, const std::vector<Entry>& entries) {
  const std::string source = build.kept(build.options.app_name + ".thunks.c");
  std::string object = build.fresh("thunks.o");
  write_file(source, thunk_source(entries));
  // Frame information, but no lines: nobody can look at this source.
  const Words flags = {"-g0",
                       "-fforce-dwarf-frame",
                       "-foptimize-sibling-calls",
                       "-fno-strict-aliasing",
                       "-w",
                       "-c",
                       "-o",
                       object,
                       "--",
                       source};
  Words command = build.toolchain.compiler(default_target, {}) + flags;
  build.runner.check({build.runner.run(command)}, "the generated thunks do not compile");
  return object;
}

}  // namespace

std::vector<Entry> find_entries(Build& build, const std::vector<Unit>& units) {
  return Linker(build, units)
      .link_bare({"--unresolved-symbols=ignore-all", "--noinhibit-exec", "--no-warnings"});
}

Program link_program(Build& build, const LinkInputs& inputs) {
  // The runtime finds functions by their symbols, so at most the debug information may go.
  Words flags = inputs.flags;
  std::ranges::replace_if(
      flags, [](const std::string& flag) { return flag == "-s" || flag == "--strip-all"; },
      "--strip-debug");

  Linker linker(build, inputs.units);
  Program program{linker.link_bare(flags)};
  linker.link_with(compile_thunks(build, program.entries), flags);
  if (build.runner.dry_run()) return program;

  for (const Variant& variant : linker.variants()) {
    const isa::DeviceElf elf(read_file(variant.elf));
    warn_about_stacks(elf, program.entries, build.runner);
    const auto index = std::ranges::find(program.elfs, elf.bytes()) - program.elfs.begin();
    if (index == std::ssize(program.elfs)) program.elfs.emplace_back(elf.bytes());
    for (const std::string& target : variant.targets) {
      program.targets.push_back({target, static_cast<u32>(index)});
    }
  }
  return program;
}

}  // namespace softdpa::dpacc
