/* What was found wrong after a call, and how that is worded. */
#ifndef WORKER_FINDING_H
#define WORKER_FINDING_H

#include "device/match.h"

struct finding {
    unsigned index; /* of the buffer, where the mismatch is not all zero */
    struct mismatch mismatch;
    bool late;           /* an output or the scratch changed after the call had ended */
    bool superseded;     /* later calls have overwritten the outputs */
    const char *fp_mode; /* NULL, or what fp_mode_reset found */
};

/* "wrote 4 bytes past the end of out". The caller frees it, as also the next. */
char *finding_stray_write(const struct mismatch *mismatch, const char *name);

/* "out[3]: expected 0x01, got 0x02; 5 of 150 wrong". `span` describes the buffer, and `expected` is
 * all of its right words in the host's memory. */
char *finding_wrong_words(const struct mismatch *mismatch, const struct assay_buffer *buffer,
                          const struct span *span, const uint8_t *expected);

#endif
