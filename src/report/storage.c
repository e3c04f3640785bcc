/* Reports as files. */
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/number.h"
#include "report/fields.h"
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

/* Feeds the parser a piece at a time. It stops at the first fault, so a large file that is not JSON
 * is never read to its end. */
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
    json_error_t error = {};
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
    *report = (struct report){};
    FILE *in = fopen(path, "re");
    if (!in)
        return fail("cannot read the report '%s': %s", path, strerror(errno));
    json_t *root = parse(in);
    fclose(in);
    if (!root)
        return fail("cannot read the report '%s': %s", path, error_text());
    return report_adopt(report, root, path);
}

static void write_key(FILE *out, const char *before, const char *key)
{
    json_t *name = must(json_string(key));
    fputs(before, out);
    json_dumpf(name, out, JSON_ENCODE_ANY);
    fputs(": ", out);
    json_decref(name);
}

/* jansson gives all reals one precision, which would either round some or pad the others. */
static void write_value(FILE *out, const json_t *value)
{
    if (json_is_array(value)) {
        fputc('[', out);
        for (size_t i = 0; i < json_array_size(value); i++) {
            fputs(i ? ", " : "", out);
            write_value(out, json_array_get(value, i));
        }
        fputc(']', out);
    } else if (json_is_object(value)) {
        const char *before = "";
        const char *key;
        json_t *member;
        fputc('{', out);
        json_object_foreach((json_t *)value, key, member) {
            write_key(out, before, key);
            write_value(out, member);
            before = ", ";
        }
        fputc('}', out);
    } else {
        json_dumpf(value, out,
                   JSON_ENCODE_ANY |
                       JSON_REAL_PRECISION(number_digits(json_real_value(value), REPORT_DIGITS)));
    }
}

static int write_report(FILE *out, const void *root)
{
    const char *before = "{\n";
    const char *key;
    json_t *member;
    json_object_foreach((json_t *)root, key, member) {
        write_key(out, before, key);
        for (size_t i = 0; i < json_array_size(member); i++) {
            fputs(i ? ",\n" : "[\n", out);
            write_value(out, json_array_get(member, i));
        }
        if (json_array_size(member))
            fputs("\n]", out);
        else
            write_value(out, member);
        before = ",\n";
    }
    fputs("\n}\n", out);
    return 0;
}

json_t *report_rounded(json_t *value)
{
    char *text = must(json_dumps(value, JSON_REAL_PRECISION(REPORT_DIGITS)));
    json_decref(value);
    value = must(json_loads(text, 0, NULL));
    free(text);
    return value;
}

int report_save(const struct report *report, const char *path)
{
    return file_replace(path, write_report, report->root);
}

bool report_peek(struct report *report, const char *path)
{
    struct stat about;
    *report = (struct report){};
    return stat(path, &about) == 0 && S_ISREG(about.st_mode) && report_load(report, path) == 0;
}

/* "results/tonight-20270102T021700Z.json", with a number added where that is taken. */
static char *dated_name(const char *target, const struct report *report)
{
    const char *extension = strrchr(target, '.');
    if (!extension || strcmp(extension, ".json") != 0)
        extension = "";
    const int stem = (int)(strlen(target) - strlen(extension));
    char *date = file_name_part(member_text(report->context, "date"), "");
    char *name = text_format("%.*s-%s%s", stem, target, date, extension);
    for (unsigned copy = 2; access(name, F_OK) == 0; copy++) {
        free(name);
        name = text_format("%.*s-%s-%u%s", stem, target, date, copy, extension);
    }
    free(date);
    return name;
}

int report_save_new(const struct report *report, const char *path, bool keeps_any, char **kept_as)
{
    struct report earlier = {};
    char *target = file_target(path);
    bool keeps =
        target && report_peek(&earlier, target) && (keeps_any || report_is_night(&earlier));
    *kept_as = keeps ? dated_name(target, &earlier) : NULL;
    int status = file_supersede(path, *kept_as, write_report, report->root);
    report_free(&earlier);
    free(target);
    return status;
}
