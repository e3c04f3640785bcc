/* A thread's floating-point mode: rounding, traps, and the flushing of subnormal numbers. */
#ifndef BASE_FP_MODE_H
#define BASE_FP_MODE_H

/* Puts this thread back in the default mode. Returns NULL where it was in that mode already, and
 * otherwise what differed: "flush-to-zero on". */
const char *fp_mode_reset(void);

#endif
