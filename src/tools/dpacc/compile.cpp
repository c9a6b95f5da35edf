// Targets differ only in a macro, and few programs look at it. So a source is compiled once, and
// again only for a target that preprocesses it differently.
#include <unistd.h>

#include <algorithm>

#include "base/status.h"
#include "build.h"

namespace softdpa::dpacc {
namespace {

/// The user's -MD and its companions. Each compiler writes a file of its own, and we merge them.
struct DependencyFlags {
  bool wanted = false;
  bool has_target = false;
  std::string file;
};

struct Job {
  const Source* source;
  Words targets;
  std::filesystem::path object;
};

class Compiler {
 public:
  explicit Compiler(Build& build) : build_(build) {
    const Words& flags = build.options.device_flags;
    for (auto flag = flags.begin(); flag != flags.end(); ++flag) {
      if (flag->starts_with("-MF")) {
        dependencies_.file = *flag == "-MF" && flag + 1 != flags.end() ? *++flag : flag->substr(3);
        continue;
      }
      dependencies_.wanted |= *flag == "-MD" || *flag == "-MMD";
      dependencies_.has_target |= flag->starts_with("-MT") || flag->starts_with("-MQ");
      if (flag->starts_with("-mcpu=nv-dpa-")) continue;
      flags_.push_back(flag->starts_with("-flto=") ? "-flto" : *flag);
    }
    // Signatures are read from the debug information, and reports need it.
    flags_ += {"-g", "-gdwarf-5", "-gno-split-dwarf", "-gz=none"};
    if (isatty(STDERR_FILENO) != 0) flags_.insert(flags_.begin(), "-fcolor-diagnostics");
  }

  std::vector<Job> plan(const std::vector<Source>& sources) {
    const Words& targets = build_.options.targets;
    std::vector<Words> commands;
    for (const Source& source : sources) {
      for (const std::string& target : targets) {
        if (targets.size() == 1) break;
        commands.push_back(
            command(source, target, build_.fresh("preprocessed")) +
            Words{"-E", "-P", "-o", "-", "-Wno-builtin-macro-redefined", "-D__TIME__=\"\""});
      }
    }
    std::vector<Outcome> texts = build_.runner.run_all(commands);
    texts.resize(sources.size() * targets.size());

    std::vector<Job> jobs;
    auto text = texts.begin();
    for (const Source& source : sources) {
      std::map<std::pair<int, std::string>, size_t> job_by_text;
      for (const std::string& target : targets) {
        const auto [job, added] = job_by_text.try_emplace({text->status, text->out}, jobs.size());
        if (added) jobs.push_back({&source, {}, build_.fresh("device.o")});
        jobs[job->second].targets.push_back(target);
        ++text;
      }
    }
    return jobs;
  }

  void run(const std::vector<Job>& jobs) {
    const auto compile_command = [&](const Job& job) {
      return command(*job.source, job.targets[0], job.object) + Words{"-c", "-o", job.object};
    };
    std::vector<Words> commands;
    commands.reserve(jobs.size());
    for (const Job& job : jobs)
      commands.push_back(compile_command(job) + Words{"-D_DPACC_TAG_GLOBAL"});
    std::vector<Outcome> outcomes = build_.runner.run_all(commands);
    for (size_t i = 0; i < jobs.size(); ++i) {
      // An enum is marked __dpa_global__: see dpacc_prelude.h.
      if (outcomes[i].status != 0 && outcomes[i].err.find("btf_decl_tag") != std::string::npos) {
        outcomes[i] = build_.runner.run(compile_command(jobs[i]));
      }
    }
    build_.runner.check(outcomes, "the device code does not compile");
  }

  /// By default SOURCE.d, among the kept files or else beside the output.
  void write_dependencies(const std::vector<Job>& jobs) const {
    if (!dependencies_.wanted || build_.runner.dry_run()) return;
    std::map<std::filesystem::path, std::string> files;
    for (const Job& job : jobs) {
      const std::filesystem::path written = job.object.string() + ".d";
      if (!exists(written)) continue;  // Plain assembly is not preprocessed.
      std::filesystem::path file = dependencies_.file;
      if (file.empty()) {
        file = build_.options.keep_folder.value_or(job.source->output.parent_path()) /
               std::filesystem::path(job.source->path).filename().replace_extension(".d");
      }
      files[file] += read_file(written);
    }
    for (const auto& [file, text] : files) write_file(file, text);
  }

 private:
  Words command(const Source& source, const std::string& target, const std::string& object) const {
    Words words = build_.toolchain.compiler(target, flags_);
    if (dependencies_.wanted) words += {"-MF", object + ".d"};
    if (dependencies_.wanted && !dependencies_.has_target) words += {"-MQ", source.output};
    // clang would take a name that starts with @ for a file of options.
    return words += {source.path.starts_with('@') ? "./" + source.path : source.path};
  }

  Build& build_;
  Words flags_;
  DependencyFlags dependencies_;
};

}  // namespace

bool is_source(const std::filesystem::path& path) {
  return path.extension() == ".c" || path.extension() == ".s" || path.extension() == ".S";
}

std::vector<Unit> compile(Build& build, const std::vector<Source>& sources) {
  Compiler compiler(build);
  const std::vector<Job> jobs = compiler.plan(sources);
  compiler.run(jobs);
  compiler.write_dependencies(jobs);

  std::vector<Unit> units(sources.size());
  for (const Job& job : jobs) {
    Unit& unit = units[job.source - sources.data()];
    unit.name = job.source->path;
    const std::string object = build.runner.read(job.object);
    for (const std::string& target : job.targets) unit.objects[target] = object;
  }
  return units;
}

}  // namespace softdpa::dpacc
