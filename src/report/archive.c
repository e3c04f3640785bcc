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
    struct stat about = {0};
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

int archive_load(struct archive *archive)
{
    char **errors = must(calloc(archive->count + 1, sizeof *errors));
#ifdef _OPENMP
#pragma omp parallel for schedule(dynamic) if (archive->count > 1)
#endif
    for (size_t i = 0; i < archive->count; i++) {
        if (report_load(&archive->at[i].report, archive->at[i].path))
            errors[i] = text_copy(error_text());
        else
            report_shed(&archive->at[i].report);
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
    }
    free(archive->at);
    *archive = (struct archive){0};
}
