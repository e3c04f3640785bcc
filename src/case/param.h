/* Parameter values as text: one parser for -p, case names and a suite's own constants. */
#ifndef CASE_PARAM_H
#define CASE_PARAM_H

#include "assay.h"
#include "base/list.h"

typedef LIST(struct assay_value) value_list;

/* Those that every suite has. */
extern const struct assay_param param_size, param_misalign, param_draw;

int param_parse(const struct assay_param *param, const char *text, struct assay_value *value);

/* Adds the values of "A,B,...", each once. NULL holds none. */
int param_parse_list(const struct assay_param *param, const char *text, value_list *values);

/* The value's one spelling. The caller frees it, as also the next. */
char *param_spell(const struct assay_param *param, struct assay_value value);

/* What the parameter takes, for a person: "bits, real" or "0 to 32". */
char *param_describe(const struct assay_param *param);

static inline struct assay_value param_number(uint64_t number)
{
    return (struct assay_value){ASSAY_NUMBER, number, number};
}

static inline bool param_equal(struct assay_value a, struct assay_value b)
{
    return a.word == b.word && a.lo == b.lo && a.hi == b.hi;
}

#endif
