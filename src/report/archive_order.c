/* The order of an archive's reports, and which of them are runs by hand. */
#include <string.h>

#include "report/archive.h"
#include "report/context.h"
#include "report/fields.h"

/* Seconds by which the clocks of a cluster's nodes may differ. */
enum { CLOCK_SKEW = 600 };

/* Texts that sort before and after every date. */
#define FIRST_OF_ALL ""
#define LAST_OF_ALL "~"

static const char *own_date(const struct stored *stored)
{
    return member_text(stored->report.context, "date");
}

static bool same_model(const struct stored *a, const struct stored *b)
{
    return context_same_model(a->report.context, b->report.context);
}

/* The date by which to sort a report that is dated in the future. Histories only grow, so it was
 * made no later than the first night that was compared with at least as many reports. */
static const char *true_date(const struct archive *archive, const struct stored *misdated)
{
    const size_t history = misdated->report.outcome.history;
    const char *date = history ? LAST_OF_ALL : FIRST_OF_ALL;
    LIST_EACH(other, archive)
        if (!other->misdated && other->report.outcome.history >= history &&
            strcmp(other->date, date) < 0 && same_model(other, misdated))
            date = other->date;
    return date;
}

static int by_time(struct timespec a, struct timespec b)
{
    return a.tv_sec != b.tv_sec ? (a.tv_sec > b.tv_sec) - (a.tv_sec < b.tv_sec)
                                : (a.tv_nsec > b.tv_nsec) - (a.tv_nsec < b.tv_nsec);
}

static int oldest_first(const void *first, const void *second)
{
    const struct stored *a = first;
    const struct stored *b = second;
    int order = strcmp(a->date, b->date);
    if (!order)
        order = b->misdated - a->misdated;
    if (!order)
        order = strcmp(own_date(a), own_date(b));
    /* A date is only exact to the second. */
    if (!order)
        order = by_time(a->modified, b->modified);
    return order ? order : strverscmp(a->path, b->path);
}

typedef LIST(const struct stored *) stored_list;

static const struct stored *find_model(const stored_list *list, const struct stored *stored)
{
    LIST_EACH(each, list)
        if (same_model(*each, stored))
            return *each;
    return NULL;
}

static bool is_ranking(const struct stored *stored)
{
    return json_is_true(json_object_get(stored->report.context, "ranking"));
}

/* Plain runs, which have no verdict, join a model's history only until its first night. Later ones
 * are marked by_hand, and so is any ranking, whose candidates no night will run. */
static void mark_runs_by_hand(struct archive *archive)
{
    stored_list begun = {};
    stored_list first_nights = {};
    LIST_EACH(stored, archive) {
        if (report_may_join(&stored->report) && !is_ranking(stored) && !find_model(&begun, stored))
            LIST_ADD(&begun, stored);
        if (report_is_night(&stored->report) && find_model(&begun, stored) &&
            !find_model(&first_nights, stored))
            LIST_ADD(&first_nights, stored);
    }
    LIST_EACH(stored, archive) {
        const struct stored *night = find_model(&first_nights, stored);
        stored->by_hand = !report_is_night(&stored->report) &&
                          (is_ranking(stored) || (night && (stored > night || stored->misdated)));
    }
    free(begun.at);
    free(first_nights.at);
}

void archive_sort(struct archive *archive)
{
    const struct number_text latest = context_date(time(NULL) + CLOCK_SKEW);
    LIST_EACH(stored, archive) {
        stored->date = own_date(stored);
        stored->misdated = strcmp(stored->date, latest.text) > 0;
    }
    LIST_EACH(stored, archive)
        if (stored->misdated)
            stored->date = true_date(archive, stored);
    if (archive->count)
        qsort(archive->at, archive->count, sizeof *archive->at, oldest_first);
    mark_runs_by_hand(archive);
}
