#include <doca_argp.h>

#include "runtime/argp.h"
#include "runtime/doca_guard.h"
#include "runtime/logging.h"

using namespace softdpa;
using doca::argp::Command;
using doca::argp::Param;
using runtime::argp;

namespace {

int level_in_force(doca::LogKind kind) {
  argp();
  return static_cast<int>(runtime::logging().global_range(kind).lower);
}

}  // namespace

doca_error_t doca_argp_init(const char* program_name, void* program_config) {
  return guarded([&] { runtime::create_argp(program_name, program_config); });
}

doca_error_t doca_argp_start(int argc, char** argv) {
  doca_error_t answer = DOCA_SUCCESS;
  const doca_error_t refusal = guarded([&] { answer = argp()->start(argc, argv); });
  return refusal != DOCA_SUCCESS ? refusal : answer;
}

doca_error_t doca_argp_destroy() {
  return guarded([&] { runtime::destroy_argp(); });
}

void doca_argp_usage() {
  guarded([&] { argp()->print_usage(); });
}

doca_error_t doca_argp_get_log_level(int* log_level) {
  return guarded([&] { required(log_level) = level_in_force(doca::LogKind::program); });
}

doca_error_t doca_argp_get_sdk_log_level(int* log_level) {
  return guarded([&] { required(log_level) = level_in_force(doca::LogKind::sdk); });
}

doca_error_t doca_argp_param_create(doca_argp_param** param) {
  return guarded([&] { required(param) = &argp()->create<Param>(); });
}

doca_error_t doca_argp_param_destroy(doca_argp_param* param) {
  return guarded([&] { argp()->take(live(param)); });
}

void doca_argp_param_set_short_name(doca_argp_param* param, const char* name) {
  guarded([&] { live(param).short_name = &required(name); });
}

void doca_argp_param_set_long_name(doca_argp_param* param, const char* name) {
  guarded([&] { live(param).long_name = &required(name); });
}

void doca_argp_param_set_arguments(doca_argp_param* param, const char* arguments) {
  guarded([&] { live(param).arguments = &required(arguments); });
}

void doca_argp_param_set_description(doca_argp_param* param, const char* description) {
  guarded([&] { live(param).description = &required(description); });
}

void doca_argp_param_set_callback(doca_argp_param* param, doca_argp_param_cb_t callback) {
  guarded([&] { live(param).callback = callback; });
}

void doca_argp_param_set_type(doca_argp_param* param, doca_argp_type type) {
  guarded([&] { live(param).type = type; });
}

void doca_argp_param_set_mandatory(doca_argp_param* param) {
  guarded([&] { live(param).mandatory = true; });
}

void doca_argp_param_set_multiplicity(doca_argp_param* param) {
  guarded([&] { live(param).multiple = true; });
}

void doca_argp_param_set_cli_only(doca_argp_param* param) {
  guarded([&] { live(param).cli_only = true; });
}

void doca_argp_param_set_hidden(doca_argp_param* param) {
  guarded([&] { live(param).hidden = true; });
}

void doca_argp_param_set_inherited(doca_argp_param* param) {
  guarded([&] { live(param).inherited = true; });
}

void doca_argp_param_set_singular(doca_argp_param* param) {
  guarded([&] { live(param).singular = true; });
}

doca_error_t doca_argp_cmd_create(doca_argp_cmd** cmd) {
  return guarded([&] { required(cmd) = &argp()->create<Command>(); });
}

doca_error_t doca_argp_cmd_destroy(doca_argp_cmd* cmd) {
  return guarded([&] { argp()->take(live(cmd)); });
}

void doca_argp_cmd_set_name(doca_argp_cmd* cmd, const char* name) {
  guarded([&] { live(cmd).name = &required(name); });
}

void doca_argp_cmd_set_description(doca_argp_cmd* cmd, const char* description) {
  guarded([&] { live(cmd).description = &required(description); });
}

void doca_argp_cmd_set_callback(doca_argp_cmd* cmd, doca_argp_cmd_cb_t callback) {
  guarded([&] { live(cmd).callback = callback; });
}

void doca_argp_cmd_set_hidden(doca_argp_cmd* cmd) {
  guarded([&] { live(cmd).hidden = true; });
}

doca_error_t doca_argp_register_param(doca_argp_param* input_param) {
  return guarded([&] { argp()->program().add(argp()->take(live(input_param))); });
}

doca_error_t doca_argp_register_cmd(doca_argp_cmd* input_cmd) {
  return guarded([&] { argp()->register_command(argp()->program(), live(input_cmd)); });
}

doca_error_t doca_argp_cmd_register_param(doca_argp_cmd* cmd, doca_argp_param* input_param) {
  return guarded([&] { live(cmd).add(argp()->take(live(input_param))); });
}

doca_error_t doca_argp_cmd_register_cmd(doca_argp_cmd* cmd, doca_argp_cmd* input_cmd) {
  return guarded([&] { argp()->register_command(live(cmd), live(input_cmd)); });
}

doca_error_t doca_argp_register_version_callback(doca_argp_param_cb_t callback) {
  return guarded([&] { argp()->version_callback = &required(callback); });
}

doca_error_t doca_argp_register_validation_callback(doca_argp_validation_cb_t callback) {
  return guarded([&] { argp()->validation_callback = &required(callback); });
}

doca_error_t doca_argp_register_dev_open_callback(doca_argp_dev_open_cb_t callback, void* usr_ctx) {
  return guarded([&] {
    argp()->values().open_callback = &required(callback);
    argp()->values().open_context = usr_ctx;
  });
}

doca_error_t doca_argp_register_logger_callback(doca_argp_logger_cb_t callback) {
  return guarded([&] {
    if (argp()->logger_callback != nullptr) fail(Status::already_exists, "there is a logger");
    argp()->logger_callback = &required(callback);
  });
}

doca_error_t doca_argp_disable_logger_callback() {
  return guarded([&] {
    if (argp()->logger_callback == nullptr) fail(Status::bad_state, "there is no logger");
    argp()->logger_callback = nullptr;
  });
}

doca_error_t doca_argp_disable_pedantic_config_parsing() {
  return guarded([&] { argp()->pedantic = false; });
}

void doca_argp_set_dpdk_program(doca_argp_dpdk_cb_t callback) {
  guarded([&] { argp()->dpdk_callback = callback; });
}
