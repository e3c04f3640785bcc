#include "report/groups.h"

#include "base/text.h"

struct group *groups_find(const struct groups *groups, const char *key)
{
    const json_t *position = json_object_get(groups->index, key);
    return position ? &groups->at[json_integer_value(position)] : NULL;
}

void groups_add(struct groups *groups, const char *key, const void *member)
{
    struct group *group = groups_find(groups, key);
    if (!group) {
        if (!groups->index)
            groups->index = must(json_object());
        json_object_set_new_nocheck(groups->index, key, json_integer((json_int_t)groups->count));
        LIST_ADD(groups, (struct group){.key = text_copy(key)});
        group = &groups->at[groups->count - 1];
    }
    LIST_ADD(&group->members, member);
}

void groups_free(struct groups *groups)
{
    LIST_EACH(group, groups) {
        free(group->key);
        free(group->members.at);
    }
    free(groups->at);
    json_decref(groups->index);
    *groups = (struct groups){};
}
