/* What the tests and their PCC programs agree on. */
#ifndef PCC_TEST_SHARED_H_
#define PCC_TEST_SHARED_H_

enum Parameter { RATE, BEHAVIOUR, PROBING, FIXED, DROPPED, PARAMETER_COUNT };

enum Behaviour {
  OBEY,
  OVERFLOW_CONTEXT,
  NEVER_RETURN,
  GIVE_NO_RATE,
  SAMPLE_TOO_EARLY,
  BAD_COUNTER
};

enum Counter {
  /* Below these, one for each type of event. */
  BYTES = 8,
  PACKETS,
  MARKS,
  FLOWS,
  PROBES_SENT,
  DEFAULT_SLOT_EVENTS,
  LAST_QPN,
  LAST_SN,
  LAST_RANK,
  LAST_RTT,
  LONGEST_RTT,
  RESPONSE, /* Three words. */
  PORT_BYTES = RESPONSE + 3,
  PORT_GBPS,
  COUNTER_COUNT
};

#endif /* PCC_TEST_SHARED_H_ */
