#include "trace/census.h"

#include <nlohmann/json.hpp>

#include "base/status.h"
#include "base/text.h"

namespace softdpa::trace {
namespace {

using Json = nlohmann::ordered_json;

constexpr int census_version = 1;

Json thread_to_json(const ThreadCensus& thread, bool counts) {
  Json json{
      {"id", thread.id}, {"name", thread.name}, {"kind", thread.kind}, {"running", thread.running}};
  if (!counts) return json;
  json.update({{"exists", thread.exists},
               {"instructions", thread.instructions},
               {"host_nanoseconds", thread.host_nanoseconds},
               {"executions", thread.executions}});
  return json;
}

ThreadCensus thread_from(const Json& json) {
  return {json.at("id"),
          json.at("name"),
          json.at("kind"),
          json.at("exists"),
          json.at("running"),
          json.at("instructions"),
          json.at("host_nanoseconds"),
          json.at("executions")};
}

}  // namespace

std::string to_text(const Errand& errand) {
  return fmt::format("watch {} {} {:d} {:d}", errand.process, static_cast<int>(errand.counting),
                     errand.resets, errand.seeks_tracer);
}

Errand errand_from(std::string_view text) {
  const std::vector<std::string_view> words = split(text, " ");
  const auto number = [&](size_t index) {
    return static_cast<u32>(index < words.size() ? parse_size(words[index]).value_or(0) : 0);
  };
  return {number(1), static_cast<Errand::Counting>(number(2)), number(3) != 0, number(4) != 0};
}

std::string to_json(const std::vector<ProcessCensus>& census, bool counts) {
  Json processes = Json::array();
  for (const ProcessCensus& process : census) {
    Json threads = Json::array();
    for (const ThreadCensus& thread : process.threads)
      threads.push_back(thread_to_json(thread, counts));
    processes.push_back({{"id", fmt::format("{:x}", process.id)},
                         {"name", process.name},
                         {"pid", process.pid},
                         {"program", process.program},
                         {"crashed", process.has_crashed},
                         {"collecting", process.is_collecting},
                         {"threads", std::move(threads)}});
  }
  return Json{{"version", census_version}, {"processes", std::move(processes)}}.dump(
             -1, ' ', true, Json::error_handler_t::replace) +
         "\n";
}

std::vector<ProcessCensus> census_from(std::string_view json) {
  try {
    const Json all = Json::parse(json);
    if (all.at("version") != census_version) throw std::range_error("its version is unknown");
    std::vector<ProcessCensus> census;
    for (const Json& process : all.at("processes")) {
      census.push_back({static_cast<u32>(std::stoul(process.at("id").get<std::string>(), {}, 16)),
                        process.at("name"), process.at("pid"), process.at("program"),
                        process.at("crashed"), process.at("collecting")});
      for (const Json& thread : process.at("threads"))
        census.back().threads.push_back(thread_from(thread));
    }
    return census;
  } catch (const std::exception& error) {
    fail(Status::unsupported_version, "a process answers as another softdpa would: {}",
         error.what());
  }
}

}  // namespace softdpa::trace
