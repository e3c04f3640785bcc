#include "supervisor/cards.h"

#include <glob.h>
#include <inttypes.h>

#include "base/checksum.h"
#include "base/file.h"
#include "base/places.h"
#include "report/fields.h"
#include "supervisor/session.h"

/* Stands for all that decides which card has which number. A container sees only some of the
 * device files. NULL where there is no place to keep the answer. */
static char *memo_path(int device)
{
    static const char *const variables[] = {"CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER"};
    char *key = file_read("/proc/sys/kernel/random/boot_id", &(size_t){});
    char *cache = key ? place_of_cache() : NULL;
    text_append(&key, "%d\n", device);
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        text_append(&key, "%s\n", getenv(variables[i]) ? getenv(variables[i]) : "unset");
    glob_t files = {};
    glob("/dev/nvidia[0-9]*", 0, NULL, &files);
    for (size_t i = 0; i < files.gl_pathc; i++)
        text_append(&key, "%s\n", files.gl_pathv[i]);
    globfree(&files);

    char *path =
        cache ? text_format("%s/%016" PRIx64 ".cards", cache, checksum_of(key, strlen(key))) : NULL;
    free(cache);
    free(key);
    return path;
}

static text_list ask_gpus(int device)
{
    text_list cards = {};
    const int first = device < 0 ? 0 : device;
    for (int gpu = first, end = first + 1; gpu < end; gpu++) {
        struct link link = {.gpu = gpu};
        link_start(&link);
        const char *card = member_text(json_object_get(link.about, "device"), "compute_capability");
        if (*card)
            text_list_add_once(&cards, text_copy(card));
        end = device == DEVICE_ALL && link.gpus > end ? link.gpus : end;
        link_close(&link);
    }
    return cards;
}

static int write_cards(FILE *out, const void *what)
{
    const text_list *cards = what;
    LIST_EACH(card, cards)
        fprintf(out, "%s%s", card == cards->at ? "" : " ", *card);
    return 0;
}

text_list cards_for(int device)
{
    text_list cards = {};
    if (device == DEVICE_NONE)
        return cards;
    char *path = memo_path(device == DEVICE_AUTO ? 0 : device);
    char *memo = path ? file_read(path, &(size_t){}) : NULL;
    if (memo)
        text_split(&cards, memo, ' ');
    else if ((cards = ask_gpus(device)).count && path)
        file_replace(path, write_cards, &cards);
    free(memo);
    free(path);
    return cards;
}
