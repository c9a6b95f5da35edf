/* Command lines and JSON files of options. Library: doca-argp.
 *
 * Call doca_argp_init, register parameters and commands, call doca_argp_start, and at the end
 * doca_argp_destroy. None of this is thread-safe. Outside that span, calls return
 * DOCA_ERROR_BAD_STATE; for a NULL pointer they return DOCA_ERROR_INVALID_VALUE.
 *
 * Every program also gets -h/--help, -v/--version, -l/--log-level, --sdk-log-level and -j/--json.
 */
#ifndef DOCA_ARGP_H_
#define DOCA_ARGP_H_

#include <doca_compat.h>
#include <doca_dev.h>
#include <doca_error.h>
#include <doca_log.h>
#include <stdarg.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

struct doca_argp_param;
struct doca_argp_cmd;

/* What a parameter's callback is given a pointer to. It stays valid until doca_argp_destroy. */
enum doca_argp_type {
  DOCA_ARGP_TYPE_UNKNOWN = 0,
  DOCA_ARGP_TYPE_STRING,     /* The first char. */
  DOCA_ARGP_TYPE_INT,        /* An int, written in decimal or with 0x. */
  DOCA_ARGP_TYPE_BOOLEAN,    /* A bool. On a command line it takes no value. */
  DOCA_ARGP_TYPE_DEVICE,     /* A doca_argp_device_ctx: pci/03:00.0, aux/2 or mlx5_0. */
  DOCA_ARGP_TYPE_DEVICE_REP, /* A doca_argp_device_rep_ctx: pci/03:00.0,pf0 or ...,pf0sf0. */
  DOCA_ARGP_TYPE_DOUBLE      /* A double. */
};

/* The program closes the devices and the representors that it is given. */
struct doca_argp_device_ctx {
  struct doca_dev* dev;
  const char* devargs; /* What followed the device's name after a comma, or NULL. */
};

struct doca_argp_device_rep_ctx {
  struct doca_argp_device_ctx dev_ctx;
  struct doca_dev_rep* dev_rep;
};

/* `config` is what doca_argp_init was given. A callback's failure ends doca_argp_start with it. */
typedef doca_error_t (*doca_argp_param_cb_t)(void* param, void* config);
typedef doca_error_t (*doca_argp_cmd_cb_t)(void* config);
typedef doca_error_t (*doca_argp_validation_cb_t)(void* config);
typedef doca_error_t (*doca_argp_dpdk_cb_t)(int argc, char** argv);
typedef doca_error_t (*doca_argp_dev_open_cb_t)(struct doca_devinfo* devinfo, void* usr_ctx,
                                                struct doca_dev** dev);
typedef doca_error_t (*doca_argp_logger_cb_t)(enum doca_log_level level, const char* format,
                                              va_list args);

/* With a NULL name, the executable's is used. */
DOCA_STABLE doca_error_t doca_argp_init(const char* program_name, void* program_config);

/* Reads and checks all options; then calls the callbacks of the commands, those of the parameters
 * in the order given, and the validation callback. A mistake is printed, with the usage, and gives
 * DOCA_ERROR_INVALID_VALUE. --help and --version end the process with status 0. */
DOCA_STABLE doca_error_t doca_argp_start(int argc, char** argv);

/* Frees every parameter and command too. A callback may call it. */
DOCA_STABLE doca_error_t doca_argp_destroy(void);

/* Prints the usage of the program, or of the command that was chosen, to stdout. */
DOCA_STABLE void doca_argp_usage(void);

/* The levels that are in force. */
DOCA_STABLE doca_error_t doca_argp_get_log_level(int* log_level);
DOCA_STABLE doca_error_t doca_argp_get_sdk_log_level(int* log_level);

/* A parameter needs a name, a description, a type and a callback. Text is copied. */
DOCA_STABLE doca_error_t doca_argp_param_create(struct doca_argp_param** param);
/* Only for one that was never registered. */
DOCA_STABLE doca_error_t doca_argp_param_destroy(struct doca_argp_param* param);
/* Written -name. It may have several letters. */
DOCA_STABLE void doca_argp_param_set_short_name(struct doca_argp_param* param, const char* name);
/* Written --name, and the key in a JSON file. */
DOCA_STABLE void doca_argp_param_set_long_name(struct doca_argp_param* param, const char* name);
/* What the usage calls its value. */
DOCA_STABLE void doca_argp_param_set_arguments(struct doca_argp_param* param,
                                               const char* arguments);
DOCA_STABLE void doca_argp_param_set_description(struct doca_argp_param* param,
                                                 const char* description);
DOCA_STABLE void doca_argp_param_set_callback(struct doca_argp_param* param,
                                              doca_argp_param_cb_t callback);
DOCA_STABLE void doca_argp_param_set_type(struct doca_argp_param* param, enum doca_argp_type type);
DOCA_STABLE void doca_argp_param_set_mandatory(struct doca_argp_param* param);
/* It may be given many times; in a JSON file, as an array. */
DOCA_STABLE void doca_argp_param_set_multiplicity(struct doca_argp_param* param);
/* A JSON file may not give it. */
DOCA_STABLE void doca_argp_param_set_cli_only(struct doca_argp_param* param);
/* The usage leaves it out. */
DOCA_STABLE void doca_argp_param_set_hidden(struct doca_argp_param* param);
/* The commands below its own take it too. */
DOCA_STABLE void doca_argp_param_set_inherited(struct doca_argp_param* param);
/* It must come alone, and then nothing is mandatory. */
DOCA_STABLE void doca_argp_param_set_singular(struct doca_argp_param* param);

/* A command is a word that selects its own parameters. It needs a name and a description. */
DOCA_STABLE doca_error_t doca_argp_cmd_create(struct doca_argp_cmd** cmd);
/* Only for one that was never registered. */
DOCA_STABLE doca_error_t doca_argp_cmd_destroy(struct doca_argp_cmd* cmd);
DOCA_STABLE void doca_argp_cmd_set_name(struct doca_argp_cmd* cmd, const char* name);
DOCA_STABLE void doca_argp_cmd_set_description(struct doca_argp_cmd* cmd, const char* description);
DOCA_STABLE void doca_argp_cmd_set_callback(struct doca_argp_cmd* cmd, doca_argp_cmd_cb_t callback);
DOCA_STABLE void doca_argp_cmd_set_hidden(struct doca_argp_cmd* cmd);

/* These take the parameter or command over, even if they fail. DOCA_ERROR_INITIALIZATION: it lacks
 * something. DOCA_ERROR_INVALID_VALUE: its name is taken. DOCA_ERROR_BAD_STATE: it is registered.
 */
DOCA_STABLE doca_error_t doca_argp_register_param(struct doca_argp_param* input_param);
DOCA_STABLE doca_error_t doca_argp_register_cmd(struct doca_argp_cmd* input_cmd);
DOCA_STABLE doca_error_t doca_argp_cmd_register_param(struct doca_argp_cmd* cmd,
                                                      struct doca_argp_param* input_param);
DOCA_STABLE doca_error_t doca_argp_cmd_register_cmd(struct doca_argp_cmd* cmd,
                                                    struct doca_argp_cmd* input_cmd);

/* Called for --version, in place of printing DOCA's. */
DOCA_STABLE doca_error_t doca_argp_register_version_callback(doca_argp_param_cb_t callback);
DOCA_STABLE doca_error_t doca_argp_register_validation_callback(doca_argp_validation_cb_t callback);
/* Called in place of doca_dev_open, once for each device that is named. */
DOCA_STABLE doca_error_t doca_argp_register_dev_open_callback(doca_argp_dev_open_cb_t callback,
                                                              void* usr_ctx);
/* Takes the messages about mistakes, in place of stderr. DOCA_ERROR_ALREADY_EXIST: there is one. */
DOCA_STABLE doca_error_t doca_argp_register_logger_callback(doca_argp_logger_cb_t callback);
/* DOCA_ERROR_BAD_STATE: there is none. */
DOCA_STABLE doca_error_t doca_argp_disable_logger_callback(void);

/* Unknown keys in a JSON file are then ignored. The signature is inferred. */
DOCA_STABLE doca_error_t doca_argp_disable_pedantic_config_parsing(void);

/* The arguments before "--" are then not read, but given to `callback` ahead of all others. */
DOCA_STABLE void doca_argp_set_dpdk_program(doca_argp_dpdk_cb_t callback);

#ifdef __cplusplus
}
#endif

#endif /* DOCA_ARGP_H_ */
