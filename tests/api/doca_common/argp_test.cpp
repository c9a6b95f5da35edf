#include <doca_argp.h>
#include <fmt/core.h>

#include "base/file.h"
#include "printed.h"

namespace softdpa::test {
namespace {

using testing::HasSubstr;
using testing::Not;

/// The program's configuration is a string, to which each callback adds what it got.
template <class T>
doca_error_t note_value(void* value, void* config) {
  std::string& seen = *static_cast<std::string*>(config);
  if constexpr (std::is_same_v<T, char>) {
    seen += fmt::format("[{}]", static_cast<char*>(value));
  } else {
    seen += fmt::format("[{}]", *static_cast<T*>(value));
  }
  return DOCA_SUCCESS;
}

doca_argp_param* make_param(const char* letter, const char* name, doca_argp_type type,
                            doca_argp_param_cb_t callback,
                            void (*mark)(doca_argp_param*) = nullptr) {
  doca_argp_param* param = nullptr;
  EXPECT_EQ(doca_argp_param_create(&param), DOCA_SUCCESS);
  doca_argp_param_set_short_name(param, letter);
  doca_argp_param_set_long_name(param, name);
  doca_argp_param_set_description(param, fmt::format("About {}", name).c_str());
  doca_argp_param_set_type(param, type);
  doca_argp_param_set_callback(param, callback);
  if (mark != nullptr) mark(param);
  return param;
}

class Argp : public testing::Test {
 protected:
  Argp() {
    EXPECT_EQ(doca_argp_init("program", &seen), DOCA_SUCCESS);
    add("pf_dev", "name", DOCA_ARGP_TYPE_STRING, note_value<char>);
    add("n", "count", DOCA_ARGP_TYPE_INT, note_value<int>, doca_argp_param_set_multiplicity);
    add("q", "quiet", DOCA_ARGP_TYPE_BOOLEAN, note_value<bool>, doca_argp_param_set_inherited);
    add("", "factor", DOCA_ARGP_TYPE_DOUBLE, note_value<double>, doca_argp_param_set_cli_only);
  }
  ~Argp() override { doca_argp_destroy(); }

  template <class... Args>
  static void add(Args... args) {
    EXPECT_EQ(doca_argp_register_param(make_param(args...)), DOCA_SUCCESS);
  }

  static doca_error_t start(std::vector<std::string> words) {
    words.insert(words.begin(), "./program");
    std::vector<char*> argv;
    argv.reserve(words.size());
    for (std::string& word : words) argv.push_back(word.data());
    return doca_argp_start(static_cast<int>(argv.size()), argv.data());
  }

  /// What the callbacks got, and then any complaint.
  std::string parse(const std::vector<std::string>& words) {
    seen.clear();
    printed = printed_by([&] { result = start(words); });
    EXPECT_EQ(result == DOCA_SUCCESS, printed.err.empty()) << printed.err;
    return seen + printed.err;
  }

  std::string parse_json(std::string_view text, std::vector<std::string> words = {}) {
    const TempDir folder;
    write_file(folder / "options.json", text);
    words.insert(words.end(), {"--json", folder / "options.json"});
    return parse(words);
  }

  std::string seen;
  Outcome printed;
  doca_error_t result = DOCA_SUCCESS;
};

TEST_F(Argp, TakesEveryTypeAndSpelling) {
  EXPECT_EQ(parse({"-pf_dev", "mlx5_0", "--count", "-7", "-q", "--factor=0.25"}),
            "[mlx5_0][-7][true][0.25]");
  EXPECT_EQ(parse({"-n010", "-n", "0x10", "--count=4294967295", "--name", ""}), "[10][16][-1][]");
  EXPECT_EQ(parse({"--", "--name", "--quiet"}), "[--quiet]");
}

TEST_F(Argp, MistakesStopItBeforeAnyCallback) {
  EXPECT_EQ(parse({"-q", "--cuont", "1"}),
            "program: there is no option --cuont; did you mean 'count'?\n");
  EXPECT_EQ(result, DOCA_ERROR_INVALID_VALUE);
  EXPECT_THAT(printed.out, HasSubstr("Usage: program [DOCA Flags] [Program Flags]"));
  EXPECT_EQ(parse({"-q", "-n"}), "program: --count needs a value\n");
  EXPECT_EQ(parse({"-q", "-q"}), "program: --quiet is given more than once\n");
  EXPECT_THAT(parse({"stray"}), HasSubstr("'stray' is neither an option"));
  EXPECT_THAT(parse({"--factor", "nan"}), HasSubstr("--factor takes a number"));
  for (const char* bad : {"", "1x", "1.5", "4294967296", "-2147483649", "0x"}) {
    EXPECT_THAT(parse({"-q", "-n", bad}), testing::StartsWith("program: --count takes a whole"));
  }
}

TEST_F(Argp, MandatoryAndSingularParameters) {
  add("", "need", DOCA_ARGP_TYPE_INT, note_value<int>, doca_argp_param_set_mandatory);
  add("", "alone", DOCA_ARGP_TYPE_BOOLEAN, note_value<bool>, doca_argp_param_set_singular);
  EXPECT_EQ(parse({}), "program: --need is required\n");
  EXPECT_EQ(parse_json(R"({"need": 1})"), "[1]");
  EXPECT_EQ(parse({"--alone"}), "[true]");
  EXPECT_THAT(parse({"--alone", "--need", "1"}), HasSubstr("cannot be used with other options"));
}

TEST_F(Argp, ReadsJsonAsPeopleWriteIt) {
  EXPECT_EQ(parse_json("\xef\xbb\xbf/* c */{\r\n\"doca_general_flags\": {\"log-level\": 60},\r\n"
                       "// c\r\n\"doca_program_flags\": {\"name\": \"a\", \"count\": [1, 2], "
                       "\"quiet\": false}}"),
            "[a][1][2][false]");
  int level = 0;
  EXPECT_EQ(doca_argp_get_log_level(&level), DOCA_SUCCESS);
  EXPECT_EQ(level, DOCA_LOG_LEVEL_DEBUG);
  EXPECT_EQ(parse_json(R"({"name": "file", "count": 1.0})", {"--name", "line"}), "[1][line]");
}

TEST_F(Argp, NamesMistakesInJson) {
  EXPECT_THAT(parse_json("{\n\"name\" 1}"), HasSubstr("options.json: parse error at line 2"));
  EXPECT_THAT(parse_json("[]"), HasSubstr("must be in an object"));
  EXPECT_THAT(parse_json(R"({"count": 1, "count": 2})"), HasSubstr("\"count\" is given twice"));
  EXPECT_THAT(parse_json(R"({"name": ["a"]})"), HasSubstr("cannot be of type array"));
  EXPECT_THAT(parse_json(R"({"quiet": "no"})"), HasSubstr("cannot be of type string"));
  EXPECT_THAT(parse_json(R"({"factor": 1})"), HasSubstr("only works on the command line"));
  EXPECT_THAT(parse_json(std::string(100000, '[')), HasSubstr("nested too deeply"));
  EXPECT_THAT(parse({"-j", "/no/such"}), HasSubstr("cannot read /no/such"));
  EXPECT_THAT(parse_json(R"({"nam": "a"})"), HasSubstr("did you mean 'name'?"));
  doca_argp_disable_pedantic_config_parsing();
  EXPECT_EQ(parse_json(R"({"nam": "a"})"), "");
}

TEST_F(Argp, SetsTheLogLevels) {
  EXPECT_EQ(parse({"-l", "30", "--sdk-log-level", "Debug"}), "");
  EXPECT_EQ(doca_log_level_get_global_lower_limit(), DOCA_LOG_LEVEL_ERROR);
  EXPECT_EQ(doca_log_level_get_global_sdk_limit(), DOCA_LOG_LEVEL_DEBUG);
  EXPECT_THAT(parse({"-l", "31"}), HasSubstr("--log-level takes 10=disable"));
}

TEST_F(Argp, CommandsHaveTheirOwnParameters) {
  doca_argp_cmd* set = nullptr;
  ASSERT_EQ(doca_argp_cmd_create(&set), DOCA_SUCCESS);
  doca_argp_cmd_set_name(set, "set");
  doca_argp_cmd_set_description(set, "Sets");
  doca_argp_cmd_set_callback(
      set, [](void* config) { return note_value<char>(const_cast<char*>("set"), config); });
  doca_argp_cmd_register_param(set, make_param("v", "value", DOCA_ARGP_TYPE_INT, note_value<int>,
                                               doca_argp_param_set_mandatory));
  ASSERT_EQ(doca_argp_register_cmd(set), DOCA_SUCCESS);
  EXPECT_EQ(parse({"set", "-v", "3", "-q"}), "[set][3][true]");
  EXPECT_EQ(parse({"-q"}), "[true]");
  EXPECT_THAT(parse({"sett"}), HasSubstr("did you mean 'set'?"));
  EXPECT_THAT(parse({"set", "--name", "x"}), HasSubstr("there is no option --name"));
  EXPECT_EQ(parse({"set"}), "program: --value is required\n");
  EXPECT_THAT(printed.out, HasSubstr("Usage: program set"));
}

TEST_F(Argp, ACallbacksFailureIsTheResult) {
  add("", "bad", DOCA_ARGP_TYPE_BOOLEAN, +[](void*, void*) { return DOCA_ERROR_TOO_BIG; });
  EXPECT_THAT(parse({"--bad", "-q"}), testing::StartsWith("program: --bad 'true' was refused"));
  EXPECT_EQ(result, DOCA_ERROR_TOO_BIG);
  doca_argp_register_validation_callback([](void*) { return DOCA_ERROR_EMPTY; });
  EXPECT_EQ(start({}), DOCA_ERROR_EMPTY);
}

TEST_F(Argp, HelpAndVersionEndTheProcess) {
  add("", "secret", DOCA_ARGP_TYPE_INT, note_value<int>, doca_argp_param_set_hidden);
  const std::string usage = printed_by(doca_argp_usage).out;
  EXPECT_THAT(usage, testing::ContainsRegex("-pf_dev, --name +About name"));
  EXPECT_THAT(usage, Not(HasSubstr("secret")));
  EXPECT_EXIT(start({"-h"}), testing::ExitedWithCode(0), "");
  doca_argp_register_version_callback([](void*, void*) {
    std::fputs("version 9", stderr);
    return doca_argp_destroy();
  });
  EXPECT_EXIT(start({"--version"}), testing::ExitedWithCode(0), "version 9");
}

TEST_F(Argp, BadRegistrationsAreRefused) {
  EXPECT_EQ(doca_argp_register_param(make_param("x", "x", DOCA_ARGP_TYPE_INT, nullptr)),
            DOCA_ERROR_INITIALIZATION);
  for (const char* taken : {"n", "j"}) {
    EXPECT_EQ(doca_argp_register_param(make_param(taken, "x", DOCA_ARGP_TYPE_INT, note_value<int>)),
              DOCA_ERROR_INVALID_VALUE);
  }
  doca_argp_param* const param = make_param("x", "x", DOCA_ARGP_TYPE_INT, note_value<int>);
  EXPECT_EQ(doca_argp_register_param(param), DOCA_SUCCESS);
  EXPECT_EQ(doca_argp_register_param(param), DOCA_ERROR_BAD_STATE);
  EXPECT_EQ(doca_argp_init("again", nullptr), DOCA_ERROR_BAD_STATE);
}

TEST_F(Argp, HandsOverDpdksWordsAndItsComplaints) {
  static std::string got;
  doca_argp_set_dpdk_program([](int argc, char** argv) {
    for (int i = 0; i < argc; ++i) got += fmt::format("{} ", argv[i]);
    return DOCA_SUCCESS;
  });
  EXPECT_EQ(parse({"-l", "0-3", "--", "-q"}), "[true]");
  EXPECT_EQ(got, "./program -l 0-3 ");
  doca_argp_register_logger_callback([](doca_log_level, const char* format, va_list arguments) {
    char text[80];
    std::vsnprintf(text, sizeof text, format, arguments);
    got = text;
    return DOCA_SUCCESS;
  });
  EXPECT_EQ(printed_by([] { start({"--%s%n"}); }).err, "");
  EXPECT_THAT(got, testing::StartsWith("there is no option --%s%n"));
}

TEST_F(Argp, OpensDevicesAndRepresentors) {
  setenv("SOFTDPA_SIDE", "dpu", 1);
  static doca_argp_device_ctx device;
  static doca_argp_device_rep_ctx representor;
  add(
      "a", "device", DOCA_ARGP_TYPE_DEVICE, +[](void* value, void*) {
        device = *static_cast<doca_argp_device_ctx*>(value);
        return DOCA_SUCCESS;
      });
  add(
      "r", "rep", DOCA_ARGP_TYPE_DEVICE_REP, +[](void* value, void*) {
        representor = *static_cast<doca_argp_device_rep_ctx*>(value);
        return DOCA_SUCCESS;
      });
  ASSERT_EQ(parse({"-a", "pci/03:00.1,a=1,b=2", "-r", "pci/0000:03:00.1,pf1sf0"}), "");
  EXPECT_STREQ(device.devargs, "a=1,b=2");
  EXPECT_EQ(representor.dev_ctx.dev, device.dev);
  EXPECT_EQ(representor.dev_ctx.devargs, nullptr);
  doca_pci_func_type type = DOCA_PCI_FUNC_TYPE_PF;
  doca_devinfo_rep_get_pci_func_type(doca_dev_rep_as_devinfo(representor.dev_rep), &type);
  EXPECT_EQ(type, DOCA_PCI_FUNC_TYPE_SF);
  EXPECT_EQ(parse({"-a", "aux/2"}), "");
  EXPECT_THAT(parse({"-a", "pci/ff:00.0"}), HasSubstr("there is no device 'ff:00.0'"));
  EXPECT_THAT(parse({"-r", "mlx5_0,pf0vf3"}), HasSubstr("it has pf0, pf0sf0"));
}

}  // namespace
}  // namespace softdpa::test
