/* The suites and variants on offer: the built-in modules, then the plug-ins. */
#ifndef PLUGIN_REGISTRY_H
#define PLUGIN_REGISTRY_H

#include "assay.h"
#include "base/text.h"

/* A suite's parameters, in the order of a case's name: size, its own, misalign, draw. */
enum { SLOT_SIZE, SLOT_OWN, MAX_SLOTS = ASSAY_MAX_PARAMS + 3 };

typedef LIST(const struct assay_variant *) variant_list;

bool variant_list_has(const variant_list *list, const struct assay_variant *variant);

/* Returns whether the variant was new to the list. */
bool variant_list_add(variant_list *list, const struct assay_variant *variant);

struct suite {
    const struct assay_suite *about;
    int slots, misalign_slot, draw_slot;
    const struct assay_param *param[MAX_SLOTS];
    struct assay_value preset[MAX_SLOTS];
    variant_list variants; /* the reference is first */
};

/* Suites do not move once the registry is open. */
struct registry {
    LIST(struct suite) suites;
};

/* It has no hooks: the suite's own `reference` is what runs. */
extern const struct assay_variant reference_variant;

/* Close it even where this fails. Plug-ins stay loaded: unloading is unsafe with OpenMP. */
int registry_open(struct registry *registry, const text_list *plugins);
void registry_close(struct registry *registry);

/* Each fails with the nearest name offered. */
const struct suite *registry_suite(const struct registry *registry, const char *name);
const struct assay_variant *suite_variant(const struct suite *suite, const char *name);
int suite_slot(const struct suite *suite, const char *key);

/* As reports spell it. */
const char *variant_role(const struct assay_variant *variant);

#endif
