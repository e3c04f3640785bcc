#include "supervisor/destination.h"

#include <errno.h>
#include <unistd.h>

#include "base/file.h"
#include "report/fields.h"

#define DEFAULT_FOLDER "results"

static bool is_read(const char *path, const struct request *request)
{
    bool found = request->input &&
                 file_same(path, strcmp(request->input, "-") ? request->input : "/dev/stdin");
    LIST_EACH(plugin, &request->plugins)
        found |= file_same(path, *plugin);
    return found;
}

int destination_check(const char *output, bool per_gpu, const struct request *request)
{
    if (!output || per_gpu) {
        const char *folder = output ? output : DEFAULT_FOLDER;
        char *inside = text_format("%s/.", folder);
        int status = file_make_folder(folder);
        if (!status && (!*folder || access(inside, W_OK | X_OK)))
            status = fail("cannot write in '%s': %s", folder, strerror(*folder ? errno : ENOENT));
        free(inside);
        return status;
    }
    char *target = file_target(output);
    if (!target)
        return -1;
    char *journal = journal_path(target);
    const char *taken = is_read(output, request)    ? output
                        : is_read(journal, request) ? journal
                                                    : NULL;
    int status = taken ? fail("cannot write '%s': this run reads it", taken) : 0;
    free(journal);
    free(target);
    return status;
}

/* "HOST-TIME-gpuN", with the parts that apply. */
static char *stem_for(const json_t *context, bool with_time, int gpu)
{
    char *stem = file_name_part(member_text(context, "host_name"), "-._");
    char *time = file_name_part(member_text(context, "date"), "");
    if (with_time)
        text_append(&stem, "-%s", time);
    if (gpu >= 0)
        text_append(&stem, "-gpu%d", gpu);
    free(time);
    return stem;
}

/* A name is free where neither its report nor an unfinished run's journal exists. */
static char *claim_unused(const char *stem, struct journal *journal)
{
    for (unsigned copy = 1;; copy++) {
        char *path = copy == 1 ? text_format(DEFAULT_FOLDER "/%s.json", stem)
                               : text_format(DEFAULT_FOLDER "/%s-%u.json", stem, copy);
        int status = journal_open(journal, path);
        if (!status && access(path, F_OK) && lseek(journal->fd, 0, SEEK_END) == 0)
            return path;
        journal_close(journal, false);
        free(path);
        if (status < 0)
            return NULL;
    }
}

char *destination_claim(const char *output, int gpu, const json_t *context, struct journal *journal)
{
    char *stem = stem_for(context, !output, gpu);
    char *path;
    if (output) {
        char *named = gpu < 0 ? text_copy(output) : text_format("%s/%s.json", output, stem);
        path = file_target(named);
        free(named);
        if (path && (file_make_parent(path) || journal_open(journal, path))) {
            free(path);
            path = NULL;
        }
    } else {
        path = claim_unused(stem, journal);
    }
    free(stem);
    return path;
}
