#include "render/swept.h"

#include <string.h>

/* A size may be spelt 64Ki in one place and 65536 in another. */
static const char *value_of(const struct param *param)
{
    return param->decimal ? param->decimal : param->spelling;
}

static void sort_keys(struct points *points)
{
    struct groups keys = {};
    LIST_EACH(point, points)
        LIST_EACH(param, &point->params)
            groups_add(&keys, param->key, param);
    LIST_EACH(key, &keys) {
        const struct param *first = key->members.at[0];
        bool varies = key->members.count < points->count;
        LIST_EACH(param, &key->members)
            varies = varies || strcmp(value_of(*param), value_of(first)) != 0;
        if (varies)
            groups_add(&points->varying, key->key, NULL);
        if (varies || first->is_named || strcmp(key->key, "type") == 0)
            LIST_ADD(&points->shown, text_copy(key->key));
    }
    groups_free(&keys);
}

struct points points_of(const struct group *rows)
{
    struct points points = {};
    LIST_EACH(member, &rows->members) {
        const struct row *row = *member;
        if (row->bytes_per_second <= 0)
            continue;
        LIST_ADD(&points, (struct point){row, params_of(row->name, row->params)});
        points.counts_flops = points.counts_flops || row->flops_per_second > 0;
        groups_add(&points.variants, row->variant, row);
    }
    sort_keys(&points);
    return points;
}

void points_free(struct points *points)
{
    LIST_EACH(point, points)
        params_free(&point->params);
    free(points->at);
    groups_free(&points->varying);
    text_list_free(&points->shown);
    groups_free(&points->variants);
}

struct groups points_grouped(const struct points *points,
                             bool (*varies)(const struct param *param, const void *context),
                             const void *context)
{
    struct groups groups = {};
    LIST_EACH(point, points) {
        char *title = text_copy("");
        LIST_EACH(key, &points->shown) {
            const struct param *param = params_find(&point->params, *key);
            if (param && !varies(param, context))
                text_append(&title, "%s%s=%s", *title ? "." : "", param->key, param->spelling);
        }
        groups_add(&groups, title, point);
        free(title);
    }
    return groups;
}

static bool is_among(const struct param *param, const void *keys)
{
    return text_list_has(keys, param->key);
}

struct groups swept_charts(const struct points *points, const text_list *keys)
{
    return points_grouped(points, is_among, keys);
}

struct groups points_by_workload(const struct points *points)
{
    return swept_charts(points, &(text_list){});
}

/* Whether both keys hold the same number in every point. */
static bool move_together(const struct points *points, const char *first, const char *second)
{
    LIST_EACH(point, points) {
        const struct param *a = params_find(&point->params, first);
        const struct param *b = params_find(&point->params, second);
        if (!a || !b || !a->decimal || !b->decimal || strcmp(a->decimal, b->decimal) != 0)
            return false;
    }
    return true;
}

static size_t count_charts(const struct points *points, const text_list *keys)
{
    struct groups charts = swept_charts(points, keys);
    const size_t count = charts.count;
    groups_free(&charts);
    return count;
}

text_list swept_keys(const struct points *points)
{
    text_list best = {};
    if (!points->count)
        return best;
    /* A chart must hold more than one and a half workloads on average. */
    size_t fewest = (2 * count_charts(points, &best) + 2) / 3;
    const param_list *params = &points->at[0].params;
    LIST_EACH(param, params) {
        text_list keys = {};
        LIST_EACH(other, params)
            if (groups_find(&points->varying, param->key) &&
                move_together(points, param->key, other->key))
                LIST_ADD(&keys, text_copy(other->key));
        const size_t charts = keys.count ? count_charts(points, &keys) : fewest;
        if (charts < fewest) {
            fewest = charts;
            text_list_free(&best);
            best = keys;
        } else {
            text_list_free(&keys);
        }
    }
    return best;
}
