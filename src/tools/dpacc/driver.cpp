// dpacc's three jobs, each as a list of steps.
#include <algorithm>
#include <set>

#include "attributes.h"
#include "base/sdk.h"
#include "base/status.h"
#include "base/version.h"
#include "build.h"
#include "generated_code.h"
#include "isa/signature.h"
#include "outputs.h"

namespace softdpa::dpacc {
namespace {

std::filesystem::path object_path(const Options& options, const std::filesystem::path& input) {
  return options.output.empty() ? input.stem().string() + ".dpa.o" : options.output;
}

std::filesystem::path library_path(const Options& options, std::string_view side) {
  std::string name = options.output.empty() ? "a" : options.output;
  if (name.ends_with(".a")) name.resize(name.size() - 2);
  return fmt::format("{}_{}.a", name, side);
}

std::vector<std::filesystem::path> output_paths(const Options& options) {
  if (options.mode == Mode::library) {
    return {library_path(options, "device"), library_path(options, "host")};
  }
  if (options.mode == Mode::program) {
    return {options.output.empty() ? options.app_name + ".a" : options.output};
  }
  std::vector<std::filesystem::path> paths;
  for (const std::string& input : options.inputs) {
    if (!is_source(input)) fail(Status::invalid_value, "--compile takes sources, not {}", input);
    if (std::ranges::count(paths, object_path(options, input)) != 0) {
      fail(Status::invalid_value, "two inputs would become {}",
           object_path(options, input).string());
    }
    paths.push_back(object_path(options, input));
  }
  return paths;
}

/// Compiles the sources, whose units come first, and reads the other inputs.
LinkInputs gather(Build& build) {
  const Options& options = build.options;
  std::vector<Source> sources;
  for (const std::string& input : options.inputs) {
    if (!is_source(input)) continue;
    sources.push_back({input, options.mode == Mode::objects ? object_path(options, input)
                                                            : output_paths(options)[0]});
  }
  LinkInputs inputs;
  add_objects_and_libraries(build, inputs);
  const std::vector<Unit> compiled = compile(build, sources);
  inputs.units.insert(inputs.units.begin(), compiled.begin(), compiled.end());
  return inputs;
}

/// Writes NAME.dpa.host.c and NAME.stub.inc for each unit, and returns the former.
Words write_object_sources(const Build& build, std::span<const Unit> units) {
  Words sources;
  std::set<std::string> stems;
  for (const Unit& unit : units) {
    std::string stem = std::filesystem::path(unit.name).stem();
    std::ranges::replace_if(stem, [](char c) { return c == '"' || c == '\\' || c == '\n'; }, '_');
    while (!stems.insert(stem).second) stem += '_';
    write_file(build.kept(stem + ".stub.inc"), c_literal(write_unit(unit)) + "\n");
    sources.push_back(build.kept(stem + ".dpa.host.c"));
    write_file(sources.back(), object_source(unit.entries, stem + ".stub.inc"));
  }
  return sources;
}

Words compile_for_host(Build& build, const Words& sources) {
  Words objects;
  std::vector<Words> commands;
  for (const std::filesystem::path source : sources) {
    objects.push_back(build.scratch / source.stem().concat(".o"));
    // Whatever warnings the user enables are not about this code. LTO would hide the image.
    commands.push_back(
        build.options.host_compiler + build.options.host_flags +
        Words{"-w", "-fPIC", "-fno-lto", "-c", "-x", "c", absolute(source), "-o", objects.back()});
  }
  build.runner.check(build.runner.run_all(commands), "the host stubs do not compile");
  return objects;
}

std::string make_archive(Build& build, const Words& objects) {
  std::string archive = build.fresh("host.a");
  build.runner.check(
      {build.runner.run(Words{build.toolchain.tool("llvm-ar"), "rcsD", archive} + objects)},
      "the archive cannot be made");
  return archive;
}

/// The sdk setting is the only one that concerns dpacc.
std::string stamped_release() {
  Settings settings;
  const char* const chosen = std::getenv("SOFTDPA_SDK");
  if (chosen != nullptr && *chosen != '\0') settings.set("sdk", chosen);
  return sdk_release(settings);
}

/// Each of these returns the files that become output_paths().
Words make_program(Build& build) {
  const Options& options = build.options;
  isa::Image image{options.app_name, version(), stamped_release()};
  if (!options.attributes.empty()) image.features = read_attributes(options.attributes);

  const LinkInputs inputs = gather(build);
  Program program = link_program(build, inputs);
  image.targets = std::move(program.targets);
  image.elfs = std::move(program.elfs);
  for (const Entry& entry : program.entries) {
    if (entry.function.name == options.app_name) {
      fail(Status::invalid_value, "--app-name '{}' is also a function's name", options.app_name);
    }
    image.functions.push_back(entry.function);
  }

  if (options.keep_folder) {
    write_object_sources(
        build, std::span(inputs.units).first(std::ranges::count_if(options.inputs, is_source)));
    for (const isa::Target& target : image.targets) {
      write_file(build.kept(fmt::format("{}.{}.elf", options.app_name, target.name)),
                 image.elfs[target.elf]);
    }
  }
  const std::string source = build.kept(options.app_name + ".meta.c");
  write_file(build.kept(std::string(image_include_name)),
             c_literal(write_image(image) + isa::write_signature({})) + "\n");
  write_file(source, app_source(options.app_name, program.entries,
                                read_file(build.toolchain.prefix() / "include/softdpa/app.h")));
  return {make_archive(build, compile_for_host(build, {source}))};
}

/// Each unit is checked alone: those of a library need not be fit to be linked together.
std::vector<Unit> units_with_entries(Build& build) {
  std::vector<Unit> units = gather(build).units;
  for (Unit& unit : units) {
    unit.from_library = false;
    unit.entries = names_of(find_entries(build, {unit}));
  }
  return units;
}

Words make_objects(Build& build) {
  return compile_for_host(build, write_object_sources(build, units_with_entries(build)));
}

Words make_library(Build& build) {
  const std::vector<Unit> units = units_with_entries(build);
  std::set<std::string> names;
  for (const Unit& unit : units) names.insert(unit.entries.begin(), unit.entries.end());
  const std::string stubs =
      build.kept(library_path(build.options, "host").stem().concat(".stubs.c"));
  write_file(stubs, stub_source({names.begin(), names.end()}));

  Words objects = compile_for_host(build, write_object_sources(build, units) + Words{stubs});
  const std::string host = make_archive(build, {objects.back()});
  objects.pop_back();
  return {make_archive(build, objects), host};
}

}  // namespace

void run_dpacc(const Words& arguments) {
  const std::optional<Options> options = parse_options(arguments);
  if (!options) return;
  const std::vector<std::filesystem::path> outputs = output_paths(*options);
  if (!options->dry_run) {
    for (const auto& output : outputs)
      clear_output(output, options->inputs + Words{options->attributes});
    if (options->keep_folder) create_directories(*options->keep_folder);
  }

  Build build(*options);
  const Words made = options->mode == Mode::program   ? make_program(build)
                     : options->mode == Mode::objects ? make_objects(build)
                                                      : make_library(build);
  if (options->dry_run) return;
  for (size_t i = 0; i < outputs.size(); ++i) write_output(outputs[i], read_file(made[i]));
}

}  // namespace softdpa::dpacc
