// Results in each form that the commands write.
#pragma once

#include <nlohmann/json.hpp>

#include "fabric/results.h"
#include "fabric/scenario.h"
#include "options.h"

namespace softdpa::pcc_tool {

using Json = nlohmann::ordered_json;
using Runs = std::span<const fabric::Results>;

/// Of the JSON and the CSV. Keys and columns are only ever added within one.
inline constexpr int output_version = 1;

/// To six significant digits; null for NaN.
Json rounded(double value);
/// Bytes that are not UTF-8 become U+FFFD.
std::string dump(const Json& json);

/// The single figures of a run, but for its wall time. Every run has the same keys.
Json figures_of(const fabric::Results& results);
/// Those, and the tables about links, slowdowns and the program.
Json summary_of(const fabric::Results& results, const fabric::Topology& topology);
Json flow_of(const fabric::Results& results, u32 id, const fabric::Topology& topology);

std::string as_json(Runs runs, const fabric::Topology& topology);
std::string as_text(Runs runs, const fabric::Topology& topology);
std::string as_html(Runs runs, const fabric::Scenario& scenario, const fabric::Value& document);
std::string flows_as_csv(Runs runs, const fabric::Topology& topology);
std::string series_as_csv(Runs runs);

/// Adds an object's values as a line, after a line of its keys if the table is empty.
void add_csv_row(std::string& table, const Json& row);

/// Refuses, before a long run, a file that could not be written or that is one of the inputs.
void check_outputs(const Options& options);
/// To stdout if the name is "-".
void write_output(const std::string& file, std::string_view text);

}  // namespace softdpa::pcc_tool
