#include "supervisor/journal.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "report/fields.h"
#include "supervisor/provenance.h"

static const char *const lists[] = {"benchmarks", "failures", "skipped"};

char *journal_path(const char *report)
{
    return text_format("%s.journal", report);
}

int journal_open(struct journal *journal, const char *report)
{
    char *path = journal_path(report);
    int fd = file_lock(path, 0666, false);
    if (fd >= 0) {
        *journal = (struct journal){.path = path, .fd = fd, .entries = json_object()};
        return 0;
    }
    int status = errno == EWOULDBLOCK ? JOURNAL_BUSY : file_unwritable(path);
    if (status == JOURNAL_BUSY)
        error_set("another run is writing '%s'", report);
    free(path);
    return status;
}

static int append(const struct journal *journal, const json_t *line)
{
    char *text = must(json_dumps(line, JSON_COMPACT));
    size_t length = strlen(text);
    text[length] = '\n';
    int status = file_write_all(journal->fd, text, length + 1) ? file_unwritable(journal->path) : 0;
    free(text);
    return status;
}

static const json_t *row_of(const json_t *entry, const char *list)
{
    for (size_t i = 0; !list && i < COUNT_OF(lists); i++) {
        if (json_object_get(entry, lists[i]))
            list = lists[i];
    }
    return list ? json_object_get(entry, list) : NULL;
}

/* Takes the entry's reference. */
static int remember(struct journal *journal, json_t *entry)
{
    const char *name = member_text(row_of(entry, NULL), "name");
    if (*name)
        return json_object_set_new(journal->entries, name, entry);
    json_decref(entry);
    return -1;
}

int journal_add(struct journal *journal, const char *list, json_t *row, bool lasting)
{
    json_t *entry = json_pack("{so}", list, row);
    int status = lasting ? append(journal, entry) : 0;
    remember(journal, entry);
    return status;
}

const json_t *journal_find(const struct journal *journal, const char *name, const char *list)
{
    return row_of(json_object_get(journal->entries, name), list);
}

/* Takes the reference to `first`. */
static int take_context(const struct journal *journal, json_t *first, json_t *context)
{
    const char *differs = provenance_difference(first, context);
    int status = 0;
    if (differs)
        status = fail("cannot resume: '%s' is from another %s", journal->path, differs);
    else if (json_object_get(first, "baseline") && !json_object_get(context, "baseline"))
        status =
            fail("cannot resume: '%s' is from a run with --baseline, whose verdict would be lost",
                 journal->path);
    else
        json_object_update_new(context,
                               json_pack("{sO* sO*}", "date", json_object_get(first, "date"), "job",
                                         json_object_get(first, "job")));
    json_decref(first);
    return status;
}

int journal_resume(struct journal *journal, json_t *context)
{
    FILE *file = fopen(journal->path, "re");
    if (!file)
        return fail("cannot read '%s': %s", journal->path, strerror(errno));
    char *line = NULL;
    size_t room = 0;
    int status = 0;
    ssize_t length;
    for (size_t number = 1;
         !status && (length = getline(&line, &room, file)) > 0 && line[length - 1] == '\n';
         number++) {
        json_t *entry = json_loadb(line, (size_t)length, 0, NULL);
        if (entry && number == 1)
            status = take_context(journal, entry, context);
        else if (!entry || remember(journal, entry))
            status = fail("cannot resume: line %zu of '%s' is damaged", number, journal->path);
        journal->resumed_bytes += length;
    }
    free(line);
    fclose(file);
    return status;
}

int journal_begin(struct journal *journal, const json_t *context)
{
    if (!journal->resumed_bytes && lseek(journal->fd, 0, SEEK_END) > 0)
        notice("starting afresh; --resume would have gone on from '%s'", journal->path);
    if (ftruncate(journal->fd, journal->resumed_bytes))
        return file_unwritable(journal->path);
    return journal->resumed_bytes ? 0 : append(journal, context);
}

json_t *journal_lists(const struct journal *journal)
{
    json_t *all = json_pack("{s[] s[] s[]}", lists[0], lists[1], lists[2]);
    const char *name;
    json_t *entry;
    json_object_foreach(journal->entries, name, entry) {
        for (size_t i = 0; i < COUNT_OF(lists); i++)
            json_array_append_new(json_object_get(all, lists[i]),
                                  json_copy(json_object_get(entry, lists[i])));
    }
    return all;
}

void journal_close(struct journal *journal, bool finished)
{
    if (!journal->path)
        return;
    if (finished || lseek(journal->fd, 0, SEEK_END) == 0)
        unlink(journal->path);
    close(journal->fd);
    json_decref(journal->entries);
    free(journal->path);
    *journal = (struct journal){};
}
