#include "supervisor/sanitizer_log.h"

#include <string.h>

/* Each of the tool's lines starts so. One that is indented further continues the last. */
#define MARGIN "========= "

static bool starts(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* Removes what differs between two sightings of one bug: "+0x1a0" and " [512 hazards]". */
static void cut_details(char *line)
{
    for (char *offset; (offset = strstr(line, "+0x"));) {
        const char *rest = offset + 3 + strspn(offset + 3, "0123456789abcdef");
        memmove(offset, rest, strlen(rest) + 1);
    }
    char *count = strrchr(line, '[');
    if (count && count > line && strstr(count, " hazard"))
        count[-1] = '\0';
}

/* Each message's first line, and the first further line that names a place in a kernel. */
static text_list read_messages(FILE *log)
{
    text_list messages = {};
    char *line = NULL;
    size_t room = 0;
    for (bool wants_place = false; getline(&line, &room, log) > 0;) {
        if (!starts(line, MARGIN))
            continue;
        line[strcspn(line, "\n")] = '\0';
        cut_details(line);
        const char *text = line + strlen(MARGIN);
        const char *words = text + strspn(text, " ");
        if (words == text && *text) {
            LIST_ADD(&messages, text_copy(text));
            wants_place = true;
        } else if (wants_place && (starts(words, "at ") || starts(words, "and "))) {
            text_append(&messages.at[messages.count - 1], " %s", words);
            wants_place = false;
        }
    }
    free(line);
    return messages;
}

static bool is_finding(const char *message)
{
    return strstr(message, " at ") || starts(message, "Host API");
}

int sanitizer_log_read(FILE *log, text_list *findings)
{
    text_list messages = read_messages(log);
    const char *complaint = NULL;
    bool has_summary = false;
    LIST_EACH(message, &messages) {
        if (strstr(*message, " SUMMARY: ")) {
            has_summary = true;
        } else if (is_finding(*message)) {
            const char *text = *message + (starts(*message, "Error: ") ? strlen("Error: ") : 0);
            text_list_add_once(findings, text_copy(text));
        } else if (!complaint && starts(*message, "Error")) {
            complaint = *message;
        }
    }
    const int status =
        findings->count || (has_summary && !complaint)
            ? 0
            : fail("compute-sanitizer: %s", complaint ? complaint : "it did not finish");
    text_list_free(&messages);
    return status;
}
