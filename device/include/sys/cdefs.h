/* What the C library's headers share. */
#ifndef SOFTDPA_SYS_CDEFS_H_
#define SOFTDPA_SYS_CDEFS_H_

/* Declares a function only to explain, at the user's call, that the DPA cannot do it. */
#define _DPACC_LACKS(why) __attribute__((__unavailable__("the DPA has no " why)))

#endif /* SOFTDPA_SYS_CDEFS_H_ */
