/* What a variant can leave behind in the worker's process: threads, their floating-point modes, and
 * limits on the cores that they use. */
#ifndef WORKER_LEFTOVERS_H
#define WORKER_LEFTOVERS_H

/* Records the state that each case starts from. Call it before any variant. */
void leftovers_save(void);

/* Puts back the cores and the count of OpenMP threads. */
void leftovers_restore(void);

/* Sets the count of OpenMP threads, until that is called. */
void leftovers_use_cores(int cores);

/* Ends OpenMP's threads, which would otherwise spin for a while. It starts new ones as needed. */
void leftovers_end_pool(void);

/* As fp_mode_reset, in each of OpenMP's threads. This wakes them, and they may then spin. */
const char *leftovers_reset_fp_modes(void);

/* Whether threads run besides those of the start and OpenMP's, which this ends. */
bool leftovers_have_threads(void);

/* The failure's message, for what fp_mode_reset returned. The caller frees it. */
char *leftovers_word_fp_mode(const char *mode);

#endif
