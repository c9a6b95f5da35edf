/* What the algorithms share: how one describes itself, and arithmetic on rates. */
#ifndef SAMPLES_PCC_ALGORITHM_H_
#define SAMPLES_PCC_ALGORITHM_H_

#include <doca_pcc_dev.h>
#include <string.h>

#define LENGTH(array) (sizeof(array) / sizeof(array)[0])

/* Rates are shares of the port's speed, with 20 fraction bits. Factors have 16. */
#define LINE_RATE ((uint32_t)DOCA_PCC_DEV_MAX_RATE)
#define RATE(share) ((uint32_t)((share) * LINE_RATE + 0.5))
#define ONE 65536
#define FACTOR(number) ((uint32_t)((number) * ONE + 0.5))

struct parameter {
  const char* text; /* "NAME, what it is" */
  uint32_t initial;
  uint32_t min;
  uint32_t max;
};

struct algorithm {
  uint32_t id;
  const char* text;
  const struct parameter* parameters;
  uint32_t parameter_count;
  const char* const* counters;
  uint32_t counter_count;
  uint32_t discarded_events; /* A bit for each type that it has no use for. */
};

/* Describes the algorithm at `index`, and enables it in `slot` of every port. */
static inline void install(const struct algorithm* algorithm, uint32_t index, uint32_t slot) {
  const struct doca_pcc_dev_algo_meta_data about = {.algo_id = algorithm->id,
                                                    .algo_major_version = 1,
                                                    .algo_desc_size = strlen(algorithm->text) + 1,
                                                    .algo_desc_addr = (uint64_t)algorithm->text};
  doca_pcc_dev_algo_init_metadata(index, &about, algorithm->parameter_count,
                                  algorithm->counter_count);
  for (uint32_t i = 0; i < algorithm->parameter_count; ++i) {
    const struct parameter* parameter = &algorithm->parameters[i];
    doca_pcc_dev_algo_init_param(index, i, parameter->initial, parameter->max, parameter->min, 1,
                                 strlen(parameter->text) + 1, (uint64_t)parameter->text);
  }
  for (uint32_t i = 0; i < algorithm->counter_count; ++i) {
    const char* text = algorithm->counters[i];
    doca_pcc_dev_algo_init_counter(index, i, UINT32_MAX, 2, strlen(text) + 1, (uint64_t)text);
  }
  for (uint32_t port = 0; port < DOCA_PCC_DEV_MAX_NUM_PORTS; ++port) {
    doca_pcc_dev_init_algo_slot(port, slot, index, 1);
  }
}

/* `counters` is NULL while they are switched off. */
static inline void count(uint32_t* counters, uint32_t id) {
  if (counters != NULL) ++counters[id];
}

static inline int64_t clamp(int64_t value, int64_t low, int64_t high) {
  return value < low ? low : value > high ? high : value;
}

/*
 * Stamps wrap after 4.3 s, and events of different types can overtake each other. So a stamp that
 * is up to 0.1 s early counts as no time, and any other as later.
 */
static inline uint32_t elapsed(uint32_t since, uint32_t now) {
  return since - now < 100000000 ? 0 : now - since;
}

#endif /* SAMPLES_PCC_ALGORITHM_H_ */
