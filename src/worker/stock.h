/* The inputs that the harness makes. Stored reports rely on them, so they never change; and they
 * use no function of the C library, so they are the same on every machine. */
#ifndef WORKER_STOCK_H
#define WORKER_STOCK_H

#include "assay.h"
#include "case/special.h"

/* Special values keep within a stock's bounds, and leave a constant buffer as it always is. */
void stock_fill(const struct assay_buffer *buffer, uint64_t draw, unsigned slot,
                enum special special);

#endif
