#include "report/archive.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"

static struct stored *find(const struct archive *archive, const struct stat *about)
{
    LIST_EACH(stored, archive)
        if (stored->device == about->st_dev && stored->inode == about->st_ino)
            return stored;
    return NULL;
}

bool archive_holds(const struct archive *archive, const char *path)
{
    struct stat about;
    return stat(path, &about) == 0 && find(archive, &about);
}

static void add_file(struct archive *archive, const char *path, bool named)
{
    struct stat about = {};
    bool exists = stat(path, &about) == 0;
    struct stored *known = exists ? find(archive, &about) : NULL;
    if (known)
        known->named |= named;
    else if (named || !exists || S_ISREG(about.st_mode))
        LIST_ADD(archive, (struct stored){.path = text_copy(path),
                                          .named = named,
                                          .number = archive->count,
                                          .modified = about.st_mtim,
                                          .device = about.st_dev,
                                          .inode = about.st_ino});
}

static int is_report_name(const struct dirent *entry)
{
    return fnmatch("*.json", entry->d_name, FNM_PERIOD) == 0;
}

static int add_folder(struct archive *archive, const char *folder, const char *exclude)
{
    struct dirent **entries;
    int count = scandir(folder, &entries, is_report_name, versionsort);
    if (count < 0)
        return fail("cannot read the folder '%s': %s", folder, strerror(errno));
    const char *slash = folder[strlen(folder) - 1] == '/' ? "" : "/";
    for (int i = 0; i < count; i++) {
        char *path = text_format("%s%s%s", folder, slash, entries[i]->d_name);
        if (!exclude || !file_same(path, exclude))
            add_file(archive, path, false);
        free(path);
        free(entries[i]);
    }
    free(entries);
    return 0;
}

int archive_add(struct archive *archive, const char *path, const char *exclude)
{
    struct stat about;
    if (stat(path, &about) == 0 && S_ISDIR(about.st_mode))
        return add_folder(archive, path, exclude);
    add_file(archive, path, true);
    return 0;
}

/* Nights repeat a few selections, such as one for each shard, and each is most of an outline. */
static void share_selection(struct archive *archive, json_t *context)
{
    enum { MOST_REMEMBERED = 64 };
    json_t *own = json_object_get(context, "selection");
    if (!archive->selections)
        archive->selections = must(json_array());
    for (size_t i = json_array_size(archive->selections); i--;) {
        json_t *known = json_array_get(archive->selections, i);
        if (json_equal(known, own)) {
            json_object_set(context, "selection", known);
            return;
        }
    }
    if (json_array_size(archive->selections) == MOST_REMEMBERED)
        json_array_remove(archive->selections, 0);
    json_array_append(archive->selections, own);
}

void archive_outline(struct archive *archive, struct stored *stored)
{
    report_outline(&stored->report);
    share_selection(archive, json_object_get(stored->report.root, "context"));
    stored->is_outline = true;
}

static bool is_unchanged(const struct stored *stored)
{
    struct stat about;
    return stat(stored->path, &about) == 0 && about.st_ino == stored->inode &&
           about.st_mtim.tv_sec == stored->modified.tv_sec &&
           about.st_mtim.tv_nsec == stored->modified.tv_nsec;
}

int archive_restore(struct stored *stored)
{
    if (!stored->is_outline)
        return 0;
    report_free(&stored->report);
    if (report_load(&stored->report, stored->path))
        return -1;
    report_shed(&stored->report);
    stored->is_outline = false;
    return is_unchanged(stored) ? 0 : fail("'%s' changed while it was being read", stored->path);
}

static const char *shared_text(struct archive *archive, const char *text)
{
    if (!groups_find(&archive->texts, text))
        groups_add(&archive->texts, text, NULL);
    return groups_find(&archive->texts, text)->key;
}

static void keep(struct archive *archive, struct stored *stored, bool as_outline)
{
    stored->times = must(calloc(stored->report.rows.count + 1, sizeof *stored->times));
    LIST_EACH(row, &stored->report.rows)
        stored->times[stored->time_count++] = (struct stored_time){
            shared_text(archive, row->name), shared_text(archive, row->device), row->time};
    if (as_outline)
        archive_outline(archive, stored);
}

int archive_load(struct archive *archive, bool as_outlines)
{
    char **errors = must(calloc(archive->count + 1, sizeof *errors));
#ifdef _OPENMP
#pragma omp parallel for schedule(dynamic) if (archive->count > 1)
#endif
    for (size_t i = 0; i < archive->count; i++) {
        struct stored *stored = &archive->at[i];
        if (report_load(&stored->report, stored->path)) {
            errors[i] = text_copy(error_text());
            continue;
        }
        report_shed(&stored->report);
#ifdef _OPENMP
#pragma omp critical
#endif
        keep(archive, stored, as_outlines && !stored->named);
    }

    int status = 0;
    for (size_t i = 0; i < archive->count; i++) {
        if (errors[i] && !status)
            status = fail("%s", errors[i]);
        free(errors[i]);
    }
    free(errors);
    if (!status)
        archive_sort(archive);
    return status;
}

void archive_free(struct archive *archive)
{
    LIST_EACH(stored, archive) {
        report_free(&stored->report);
        free(stored->path);
        free(stored->times);
    }
    groups_free(&archive->texts);
    json_decref(archive->selections);
    free(archive->at);
    *archive = (struct archive){};
}
