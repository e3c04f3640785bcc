#include "plugin/description.h"

#include "plugin/registry.h"

static void packet_param(struct packet *packet, struct assay_param *param)
{
    const char **texts[] = {&param->name,    &param->preset,     &param->words,
                            &param->awkward, &param->with_input, &param->help};
    PACKET_VALUE(packet, *param);
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        packet_text(packet, texts[i]);
}

static void packet_suite(struct packet *packet, struct assay_suite *about, struct suite *suite)
{
    const char **texts[] = {&about->name,          &about->help,      &about->sweep,
                            &about->huge,          &about->signature, &about->types,
                            &about->shapes,        &about->flops,     &about->bytes_read,
                            &about->bytes_written, &about->stand_in};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        packet_text(packet, texts[i]);
    for (int i = 0; i < ASSAY_MAX_PARAMS; i++)
        packet_param(packet, &about->params[i]);
    PACKET_VALUE(packet, about->special_values);
    PACKET_VALUE(packet, about->tolerance);
    PACKET_VALUE(packet, about->math);
    PACKET_VALUE(packet, suite->has_plan);
    PACKET_VALUE(packet, suite->has_fill);
    PACKET_VALUE(packet, suite->has_judge);
    PACKET_VALUE(packet, suite->takes_input);
    PACKET_VALUE(packet, suite->has_known_answers);
}

static void packet_variant(struct packet *packet, struct assay_variant *variant)
{
    packet_text(packet, &variant->suite);
    packet_text(packet, &variant->name);
    PACKET_VALUE(packet, variant->where);
    PACKET_VALUE(packet, variant->role);
}

struct packet description_write(const struct loaded *loaded)
{
    const struct assay_module *module = loaded->added;
    struct packet packet = {};
    char *text = loaded->record ? must(json_dumps(loaded->record, JSON_COMPACT)) : NULL;
    packet_own_text(&packet, &text);
    free(text);
    size_t counts[] = {module->suite_count, module->variant_count};
    PACKET_VALUE(&packet, counts);
    for (size_t i = 0; i < module->suite_count; i++) {
        struct assay_suite about = module->suites[i];
        struct suite suite = suite_of(&about);
        packet_suite(&packet, &about, &suite);
    }
    for (size_t i = 0; i < module->variant_count; i++) {
        struct assay_variant variant = module->variants[i];
        packet_variant(&packet, &variant);
    }
    size_t declared_count = loaded->declared->suite_count;
    PACKET_VALUE(&packet, declared_count);
    for (size_t i = 0; i < declared_count; i++)
        packet_text(&packet, &(const char *){loaded->declared->suites[i].name});
    return packet;
}

int description_read(struct description *description, struct registry *registry,
                     struct remote_plan remote, struct plugin *plugin)
{
    struct packet *packet = &description->packet;
    const char *record;
    packet_text(packet, &record);
    if (record)
        plugin->record = json_loads(record, 0, NULL);
    size_t counts[2];
    PACKET_VALUE(packet, counts);
    description->suites = must(calloc(counts[0] + 1, sizeof *description->suites));
    description->variants = must(calloc(counts[1] + 1, sizeof *description->variants));
    for (size_t i = 0; i < counts[0]; i++) {
        struct suite suite = {.about = &description->suites[i]};
        packet_suite(packet, &description->suites[i], &suite);
        if (suite.has_plan)
            suite.remote = remote;
        if (registry_add_suite(registry, suite))
            return -1;
    }
    for (size_t i = 0; i < counts[1]; i++) {
        packet_variant(packet, &description->variants[i]);
        if (registry_add_variant(registry, &description->variants[i],
                                 counts[0] ? description->suites : NULL))
            return -1;
    }
    plugin->variants = description->variants;
    plugin->variant_count = counts[1];
    PACKET_VALUE(packet, counts[0]);
    for (size_t i = 0; i < counts[0]; i++) {
        LIST_ADD(&plugin->suites, NULL);
        packet_own_text(packet, &plugin->suites.at[i]);
    }
    return 0;
}

void description_free(struct description *description)
{
    free(description->packet.bytes);
    free(description->suites);
    free(description->variants);
}
