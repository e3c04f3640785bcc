/* From a command line to cases, with all bad input refused before anything runs. */
#ifndef CASE_SELECTION_H
#define CASE_SELECTION_H

#include "case/sampling.h"
#include "case/workload.h"

enum { MOST_CASES = 100000 };

#define DEFAULT_SIZES "64Ki,16Mi,256Mi"

/* What the user asked for. */
struct request {
    text_list filters;
    text_list params;   /* "KEY=V,V" */
    text_list variants; /* globs */
    text_list plugins;
    text_list build_options; /* for source files: "-DN=4", "-Iinclude", "-Llib", "-lcublas" */
    json_t *files;           /* NULL, or maps each file among the filters to what it selects */
    const char *input;
    bool ranks; /* the command is `assay rank` */
    bool quick;
    uint64_t shard, shards; /* shards is 0 where there are none */
};

/* A workload and its cases. */
struct selected {
    struct workload workload;
    char *name;
    struct traffic traffic;
    variant_list variants;
    variant_list named;       /* those of them that a filter or --variant spells out */
    bool typed;               /* the user, or the user's file, set the size */
    char *skip;               /* why none of it can run, or NULL */
    enum plan_status planned; /* unless the plan is made, `skip` says what happened */
};

/* Plans the workload, with no variants yet. Where that fails, the result holds the reason. */
struct selected selected_plan(struct workload workload);
void selected_free(struct selected *selected);

/* Whether it has variants besides the reference, and all of them run on a GPU. */
bool selected_is_for_gpu(const struct selected *selected);

/* A case that only serves as a yardstick gets fewer samples. */
enum sampling selected_sampling(const struct selected *selected,
                                const struct assay_variant *variant);

static inline bool selected_is_faulty(const struct selected *selected)
{
    return selected->planned < PLAN_REFUSES;
}

struct selection;

/* How a command turns a request into cases: `run` and `check` want different workloads. */
struct purpose {
    /* Calls selection_add for each workload that `base` expands to, varying only the parameters
     * that the user did not set. NULL gives the default sizes and sweeps. */
    int (*expand)(struct selection *selection, const struct workload *base, const void *context);
    const void *context;
    bool all_variants;   /* also those that are only checked */
    bool with_reference; /* add the reference even where no filter picks it */
};

struct selection {
    const struct request *request;
    struct purpose purpose;
    struct registry registry;
    struct input input;
    bool is_borrowed; /* those two belong to another selection */
    LIST(struct selected) workloads;
    size_t cases;
    text_list filters;         /* the request's, with case names in their one spelling */
    text_list quick_workloads; /* of suites with axes: those that --quick keeps, in any shard */
    const char *gpu_demand;    /* a filter or --variant that picks nothing but GPU cases, or NULL */

    /* While it is built. */
    struct picker *picker;
    json_t *index;
    size_t planned;
    bool in_first_shape; /* of a suite's default shapes */
    char *refusal;       /* a suite's first reason to refuse, in the current `expand` */
    char *file_refusal;  /* the first reason of a suite that cannot read the input at all */
};

/* Opens the input. The caller then fills the registry, and calls selection_make. Close the
 * selection even where either fails. It must not move while it is open. */
int selection_open(struct selection *selection, const struct request *request);

/* In place of opening and filling it: shares the other's input and registry. */
void selection_borrow(struct selection *selection, const struct selection *other,
                      const struct request *request);

/* Fills in the workloads and their cases. A filter that matches nothing is an error, unless a
 * plug-in crashed or hung as it loaded: the filter may have meant that one's cases. */
int selection_make(struct selection *selection, struct purpose purpose);

void selection_close(struct selection *selection);

/* For purpose.expand. A workload that is already there is not added again. */
int selection_add(struct selection *selection, struct workload workload);

/* Adds `base` with each of "SETTINGS SETTINGS ..." applied, except those that would change a
 * parameter that the user set. */
int selection_add_each(struct selection *selection, const struct workload *base, const char *list);

#endif
