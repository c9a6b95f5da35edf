// What each command of the PPCC register does to a reaction point.
#include <algorithm>

#include "pcc/live/ppcc.h"
#include "pcc/reaction_point.h"

namespace softdpa::pcc {
namespace {

enum class PpccCommand : u32 {
  algorithm_info,
  enable,
  disable,
  status,
  parameter_count,
  parameter_info,
  get_parameter,
  clear_parameter,
  set_parameter,
  get_parameters = 0xa,
  set_parameters,
  get_counters,
  clear_counters,
  counter_count,
  counter_info,
  list_algorithms,
  list_histograms = 0x12,
  histogram_text,
  get_histogram,
  set_histogram,
  list_apps = 0xf0
};

constexpr u32 clearable = 2;

class Execution {
 public:
  Execution(Ppcc& contents, ReactionPoint& point, u32 port)
      : register_(contents),
        point_(point),
        port_(port),
        number_(contents.get("algo_slot")),
        index_(contents.get("algo_param_index")),
        slot_(point.slots().at(port, number_)) {}

  void run() {
    using enum PpccCommand;
    switch (static_cast<PpccCommand>(register_.get("cmd_type"))) {
      case algorithm_info:
        give_text(slot_.algorithm != nullptr ? slot_.algorithm->text : "");
        return give(slot_.algorithm != nullptr ? slot_.algorithm->id : 0);
      case enable:
        return switch_on();
      case disable:
        algorithm();
        slot_.enabled = false;
        return;
      case status:
        register_.set("counter_en", slot_.algorithm != nullptr && slot_.counting);
        register_.set("trace_en", slot_.tracing);
        return give(slot_.enabled);
      case parameter_count:
        return give(algorithm().parameters.size());
      case counter_count:
        return give(algorithm().counters.size());
      case parameter_info:
        return describe(item(algorithm().parameters, "parameters"));
      case counter_info:
        return describe(item(algorithm().counters, "counters"));
      case get_parameter:
        item(algorithm().parameters, "parameters");
        return give(shown_parameters()[index_]);
      case clear_parameter:
        return take_parameter();
      case set_parameter:
        item(algorithm().parameters, "parameters");
        return store(index_, std::array{register_.get("value")});
      case get_parameters:
        return give_words(shown_parameters());
      case set_parameters:
        return store(0, text_words(std::min<u32>(register_.get("text_length") / 4,
                                                 algorithm().parameters.size())));
      case get_counters:
        return read_counters(false);
      case clear_counters:
        return read_counters(true);
      case list_algorithms:
        return give_algorithms();
      case list_histograms:
        give_words(algorithm().histograms);
        return give(algorithm().histograms.size());
      case histogram_text:
        return give_text(histogram().text);
      case get_histogram:
        return describe(histogram());
      case set_histogram:
        return change(histogram());
      case list_apps:
        return give(1);
    }
    fail(Status::not_supported, "there is no cmd_type {:#x}", register_.get("cmd_type"));
  }

 private:
  const Algorithm& algorithm() const {
    if (slot_.algorithm == nullptr)
      fail(Status::invalid_value, "slot {} has no algorithm", number_);
    return *slot_.algorithm;
  }

  const Item& item(const std::vector<Item>& items, std::string_view what) const {
    if (index_ >= items.size()) {
      fail(Status::invalid_value, "algo_param_index is {}, and slot {} has {} {}", index_, number_,
           items.size(), what);
    }
    return items[index_];
  }

  Histogram& histogram() const {
    const auto found = point_.slots().histograms().find({port_, number_});
    if (found == point_.slots().histograms().end())
      fail(Status::invalid_value, "there is no histogram {}", number_);
    return found->second;
  }

  void give(u32 value) { register_.set("value", value); }

  std::span<u32> text_words(u32 count = Ppcc::text_words) {
    return std::span(register_.words).subspan(Ppcc::text_word, std::min(count, Ppcc::text_words));
  }

  void give_words(std::span<const u32> words) {
    std::ranges::fill(text_words(), 0);
    const std::span<u32> room = text_words(words.size());
    std::copy_n(words.begin(), room.size(), room.begin());
    register_.set("text_length", room.size_bytes());
  }

  void give_text(std::string_view text) {
    std::vector<u32> words((text.size() + 3) / 4);
    for (size_t i = 0; i < text.size(); ++i)
      words[i / 4] |= u32{static_cast<u8>(text[i])} << (24 - i % 4 * 8);
    give_words(words);
    register_.set("text_length", text.size());
  }

  void give_algorithms() {
    std::array<u32, slot_count> words{};
    for (u32 slot = 0; slot < slot_count; ++slot) {
      if (const Algorithm* const own = point_.slots().at(port_, slot).algorithm)
        words[slot] = own->id << 16 | (own->major & 0xff) << 8 | (own->minor & 0xff);
    }
    give_words(words);
  }

  void switch_on() {
    algorithm();
    slot_.enabled = true;
    slot_.tracing = register_.get("trace_en") != 0;
    point_.slots().set_counting(port_, number_, register_.get("counter_en") != 0);
  }

  void describe(const Item& own) {
    register_.set("param_value1", own.initial);
    register_.set("param_value2", own.min);
    register_.set("param_value3", own.max);
    register_.set("prm", own.permissions);
    give_text(own.text);
  }

  std::vector<u32> shown_parameters() const {
    algorithm();
    std::vector<u32> values(slot_.parameters.begin(), slot_.parameters.end());
    for (const auto& [id, value] : slot_.unstored) values.at(id) = value;
    return values;
  }

  void take_parameter() {
    const bool clears = item(algorithm().parameters, "parameters").permissions == clearable;
    give(shown_parameters()[index_]);
    if (clears) slot_.parameters[index_] = 0;
  }

  /// As on a card, a value that is out of range, read-only or refused is ignored in silence.
  void store(u32 first, std::span<const u32> values) {
    if (point_.set_parameters(port_, number_, first, values) == ReactionPoint::Change::not_stored)
      point_.report_unstored(number_, first);
  }

  void read_counters(bool clear) {
    for (auto& [key, own] : point_.slots().histograms()) {
      if (register_.get("cfg_counter_group_en") == 0 || key.first != port_ ||
          own.group != register_.get("counter_group_id"))
        continue;
      give_words(own.counts());
      if (clear) std::ranges::fill(own.counts(), 0);
      return;
    }
    const std::vector<Item>& counters = algorithm().counters;
    give_words(slot_.counters);
    for (size_t id = 0; clear && id < counters.size(); ++id) {
      if (counters[id].permissions != 0) slot_.counters[id] = 0;
    }
  }

  void describe(const Histogram& own) {
    give_words(own.edges());
    give(own.bins + 1);
    register_.set("param_value1", own.data->enabled != 0);
    register_.set("algo_param_index", own.mode);
    register_.set("counter_group_id", own.group);
  }

  void change(Histogram& own) {
    const u32 value = register_.get("value");
    if (value > 1) {
      const std::span<u32> edges = text_words(value);
      if (value > DOCA_PCC_DEV_HISTOGRAM_MAX_BINS + 1 ||
          std::ranges::adjacent_find(edges, std::greater_equal()) != edges.end())
        fail(Status::invalid_value, "a histogram has from 2 to 33 rising edges");
      own.mode = index_;
      own.group = register_.get("counter_group_id");
      own.bins = value - 1;
      *own.data = {.bins = own.bins};
      std::ranges::copy(edges, own.data->edges);
    }
    own.data->enabled = value != 0;
  }

  Ppcc& register_;
  ReactionPoint& point_;
  const u32 port_;
  const u32 number_;
  const u32 index_;
  Slot& slot_;
};

}  // namespace

void execute(Ppcc& command, ReactionPoint& point, u32 port) {
  const u32 local_port = command.get("lp_msb") << 8 | command.get("local_port");
  const u64 chosen = u64{port} + std::max(local_port, 1U) - 1;
  if (chosen >= max_ports) fail(Status::invalid_value, "there is no local_port {}", local_port);
  if (command.get("target_app") != 0)
    fail(Status::not_supported, "only target_app 0, the reaction point, has algorithms");
  Execution(command, point, chosen).run();
}

}  // namespace softdpa::pcc
