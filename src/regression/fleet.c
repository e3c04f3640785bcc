#include "regression/fleet.h"

#include <string.h>

#include "base/stats.h"
#include "regression/series.h"
#include "report/context.h"
#include "report/groups.h"

/* Wider than the regression check's floors, as healthy cards of one model differ by 2%. */
static const struct floors card_floors = {.relative = 0.05, .absolute = 1500};

enum {
    MIN_CARDS = 3,   /* with only two, either could be the odd one */
    SLOW_SHARE = 10, /* a card is slow where one case in this many is */
};

struct card {
    const char *host, *device;
    char *code; /* of its newest report; reports of other code do not count */
    size_t compared, slow, wrong;
    const struct row *slowest;
    double slowest_ratio;
    const struct untimed *failure;
};

/* A card's newest result for a case: a row or a failure. */
struct result {
    struct card *card;
    const struct row *row;
    const struct untimed *failure;
};

struct survey {
    struct groups cards; /* by UUID; one card each */
    struct groups cases; /* by code and name; results */
    struct groups seen;  /* by UUID and name */
};

static char *seen_key(const char *device, const char *name)
{
    return text_format("%s %s", device, name);
}

/* Whether to count a result: it is from the code that the card ran last, and the survey has not yet
 * seen this case on this card. */
static bool is_news(const struct survey *survey, const char *code, const char *name,
                    const char *device)
{
    const struct group *card = groups_find(&survey->cards, device);
    if (strcmp(device, "cpu") == 0 ||
        (card && strcmp(((const struct card *)card->members.at[0])->code, code) != 0))
        return false;
    char *key = seen_key(device, name);
    const bool is_seen = groups_find(&survey->seen, key);
    free(key);
    return !is_seen;
}

static void add_result(struct survey *survey, const char *code, const char *name, struct card at,
                       struct result result)
{
    if (!is_news(survey, code, name, at.device))
        return;
    if (!groups_find(&survey->cards, at.device)) {
        at.code = text_copy(code);
        groups_add(&survey->cards, at.device, memcpy(must(malloc(sizeof at)), &at, sizeof at));
    }
    result.card = (struct card *)groups_find(&survey->cards, at.device)->members.at[0];

    char *own = seen_key(at.device, name);
    char *shared = text_format("%s %s", code, name);
    groups_add(&survey->seen, own, NULL);
    groups_add(&survey->cases, shared, memcpy(must(malloc(sizeof result)), &result, sizeof result));
    free(shared);
    free(own);
}

static int add_report(struct survey *survey, struct stored *stored)
{
    const struct report *report = &stored->report;
    if (!context_has_gpu(report->context) || context_profiled(report->context))
        return 0;
    char *code = context_code(report->context);
    text_append(&code, " on %s", context_model(report->context));
    bool has_news = false;
    for (size_t i = 0; i < stored->time_count && !has_news; i++)
        has_news = is_news(survey, code, stored->times[i].name, stored->times[i].device);
    const int status = has_news ? archive_restore(stored) : 0;
    LIST_EACH(row, &report->rows)
        add_result(survey, code, row->name, (struct card){.host = row->host, .device = row->device},
                   (struct result){.row = row});
    LIST_EACH(failure, &report->failures)
        add_result(survey, code, failure->name,
                   (struct card){.host = failure->host, .device = failure->device},
                   (struct result){.failure = failure});
    free(code);
    return status;
}

static void weigh(const struct result *result, double median, size_t timed)
{
    struct card *card = result->card;
    card->compared++;
    if (result->failure) {
        card->wrong++;
        card->failure = card->failure ? card->failure : result->failure;
    } else if (timed >= MIN_CARDS && !result->row->timed_once &&
               result->row->interval[0] >
                   median +
                       series_margin(median, 0,
                                     series_floors(true, card_floors, result->row->timer_step))) {
        card->slow++;
        if (result->row->time / median > card->slowest_ratio) {
            card->slowest = result->row;
            card->slowest_ratio = result->row->time / median;
        }
    }
}

static void weigh_case(const struct group *results)
{
    double *times = must(calloc(results->members.count, sizeof *times));
    size_t timed = 0;
    LIST_EACH(member, &results->members) {
        const struct result *result = *member;
        if (result->row)
            times[timed++] = result->row->time;
    }
    stats_sort(times, timed);
    /* A case that most cards fail is the code's fault. */
    if (results->members.count > 1 && 2 * timed >= results->members.count)
        LIST_EACH(member, &results->members)
            weigh(*member, stats_quantile(times, timed, 0.5), timed);
    free(times);
}

static void add_outliers(struct fleet *fleet, const struct card *card)
{
    fleet->cards += card->compared > 0;
    if (card->failure)
        LIST_ADD(&fleet->outliers, (struct outlier){card->host, card->device, card->wrong,
                                                    card->compared, .failure = card->failure});
    if (card->slowest && SLOW_SHARE * card->slow >= card->compared)
        LIST_ADD(&fleet->outliers,
                 (struct outlier){card->host, card->device, card->slow, card->compared,
                                  .slowest = card->slowest, .ratio = card->slowest_ratio});
}

int fleet_survey(struct fleet *fleet, struct archive *archive)
{
    struct survey survey = {};
    int status = 0;
    for (size_t i = archive->count; i-- && !status;)
        status = add_report(&survey, &archive->at[i]);
    LIST_EACH(results, &survey.cases) {
        weigh_case(results);
        LIST_EACH(result, &results->members)
            free((void *)*result);
    }
    *fleet = (struct fleet){};
    LIST_EACH(group, &survey.cards) {
        struct card *card = (struct card *)group->members.at[0];
        add_outliers(fleet, card);
        free(card->code);
        free(card);
    }
    groups_free(&survey.cards);
    groups_free(&survey.cases);
    groups_free(&survey.seen);
    return status;
}

void fleet_free(struct fleet *fleet)
{
    free(fleet->outliers.at);
}
