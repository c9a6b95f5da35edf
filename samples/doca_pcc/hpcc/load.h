/* What the notification point tells the sender about the most loaded link of its path. */
#ifndef SAMPLES_PCC_HPCC_LOAD_H_
#define SAMPLES_PCC_HPCC_LOAD_H_

#include <stdint.h>

struct load {
  uint32_t usage;    /* The share of the link that has been in use, of 65536. */
  uint32_t queue_ns; /* How long its queue takes to drain. */
  uint32_t sent_ns;  /* The probe's own stamp. */
};

#endif /* SAMPLES_PCC_HPCC_LOAD_H_ */
