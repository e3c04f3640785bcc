/* The one table of a row's optional numbers. Each name is its key in a report, its member in C and
 * its column in CSV, where new columns go last. A figure that is absent is 0. */
#ifndef REPORT_ROW_FIGURES_H
#define REPORT_ROW_FIGURES_H

#define ROW_FIGURES(X)       \
    X(bytes_per_second)      \
    X(items_per_second)      \
    X(speedup)               \
    X(ceiling_share)         \
    X(peer_ratio)            \
    X(sm_clock)              \
    X(transfer_time)         \
    X(ceiling_time)          \
    X(wait_time)             \
    X(host_time)             \
    X(mean_time)             \
    X(flops_per_second)      \
    X(peak_flops_per_second) \
    X(memory_time)           \
    X(worst_error)           \
    X(kernel_time)           \
    X(rank)                  \
    X(rank_ratio)            \
    X(recording_cost)

/* ROW_FIGURES(ROW_FIGURE_MEMBER) declares them all in a struct. */
#define ROW_FIGURE_MEMBER(name) double name;

#endif
