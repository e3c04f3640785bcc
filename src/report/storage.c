/* Reports as files. */
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "report/report.h"

/* Room for the 100,000 cases that a run may have, indented. The count of values bounds the parser's
 * memory, which the size alone does not. */
enum { MAX_MIB = 256, MAX_BYTES = MAX_MIB << 20, MAX_VALUES = 10 * 1000 * 1000 };

struct source {
    FILE *in;
    size_t bytes, values;
    bool ended; /* the parser asked for more than there is */
    const char *obstacle;
};

/* Feeds the parser, which stops at the first fault, so a foreign file is never read through. */
static size_t feed(void *buffer, size_t room, void *data)
{
    struct source *source = data;
    char *bytes = buffer;
    size_t count = fread(bytes, 1, room, source->in);
    if (ferror(source->in))
        source->obstacle = strerror(errno);
    if (!source->bytes && count >= 3) {
        if (memcmp(bytes, "\xef\xbb\xbf", 3) == 0)
            memset(bytes, ' ', 3);
        else if (memcmp(bytes, "\xff\xfe", 2) == 0 || memcmp(bytes, "\xfe\xff", 2) == 0 ||
                 !bytes[0] != !bytes[1])
            source->obstacle = "it is UTF-16 text, and a report is UTF-8";
        else if (memcmp(bytes, "\x1f\x8b", 2) == 0)
            source->obstacle = "it is compressed with gzip";
    }
    source->ended = !count;
    source->bytes += count;
    for (size_t i = 0; i < count; i++)
        source->values += bytes[i] == ',' || bytes[i] == '[' || bytes[i] == '{';
    if (!source->bytes && !source->obstacle)
        source->obstacle = "it is empty";
    bool past_limits = source->bytes > MAX_BYTES || source->values > MAX_VALUES;
    return source->obstacle || past_limits ? (size_t)-1 : count;
}

static json_t *parse(FILE *in)
{
    struct source source = {.in = in};
    struct stat about;
    json_error_t error = {0};
    json_t *root = NULL;
    if (fstat(fileno(in), &about) == 0 && about.st_size > MAX_BYTES)
        source.bytes = (size_t)about.st_size;
    else
        root = json_load_callback(feed, &source, JSON_REJECT_DUPLICATES, &error);

    if (source.obstacle)
        error_set("%s", source.obstacle);
    else if (source.bytes > MAX_BYTES)
        error_set("it is larger than the limit of %d MiB", MAX_MIB);
    else if (source.values > MAX_VALUES)
        error_set("it holds more than the limit of %d values", MAX_VALUES);
    else if (root)
        return root;
    else if (json_error_code(&error) == json_error_stack_overflow)
        error_set("it is nested deeper than the limit of %d levels", JSON_PARSER_MAX_DEPTH);
    else if (source.ended && source.values)
        error_set("it is truncated: the JSON breaks off in line %d", error.line);
    else
        error_set("it is not valid JSON: line %d: %s", error.line, error.text);
    json_decref(root);
    return NULL;
}

int report_load(struct report *report, const char *path)
{
    *report = (struct report){0};
    FILE *in = fopen(path, "re");
    if (!in)
        return fail("cannot read the report '%s': %s", path, strerror(errno));
    json_t *root = parse(in);
    fclose(in);
    if (!root)
        return fail("cannot read the report '%s': %s", path, error_text());
    return report_adopt(report, root, path);
}

static int write_value(FILE *out, const char *before, const json_t *value)
{
    fputs(before, out);
    return json_dumpf(value, out, JSON_ENCODE_ANY | JSON_REAL_PRECISION(9));
}

static int write_report(FILE *out, const void *root)
{
    const char *before = "{\n";
    const char *key;
    json_t *member;
    int status = 0;
    json_object_foreach((json_t *)root, key, member) {
        json_t *name = must(json_string(key));
        status |= write_value(out, before, name);
        json_decref(name);
        for (size_t i = 0; i < json_array_size(member); i++)
            status |= write_value(out, i ? ",\n" : ": [\n", json_array_get(member, i));
        if (json_array_size(member))
            fputs("\n]", out);
        else
            status |= write_value(out, ": ", member);
        before = ",\n";
    }
    fputs("\n}\n", out);
    return status ? fail("cannot encode the report") : 0;
}

int report_save(const struct report *report, const char *path)
{
    return file_replace(path, write_report, report->root);
}
