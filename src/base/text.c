#include "base/text.h"

#include <ctype.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <wchar.h>
#include <wctype.h>

char *text_vformat(const char *format, va_list args)
{
    char *text;
    return must(vasprintf(&text, format, args) < 0 ? NULL : text);
}

char *text_format(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *text = text_vformat(format, args);
    va_end(args);
    return text;
}

char *text_copy(const char *text)
{
    return must(strdup(text));
}

void text_append(char **text, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *more = text_vformat(format, args);
    va_end(args);
    char *joined = text_format("%s%s", *text ? *text : "", more);
    free(more);
    free(*text);
    *text = joined;
}

void text_split(text_list *pieces, const char *text, char separator)
{
    while (text) {
        const char *end = strchrnul(text, separator);
        LIST_ADD(pieces, must(strndup(text, (size_t)(end - text))));
        text = *end ? end + 1 : NULL;
    }
}

bool text_list_has(const text_list *list, const char *text)
{
    LIST_EACH(known, list) {
        if (strcmp(*known, text) == 0)
            return true;
    }
    return false;
}

void text_list_add_once(text_list *list, char *text)
{
    if (text_list_has(list, text))
        free(text);
    else
        LIST_ADD(list, text);
}

void text_list_free(text_list *list)
{
    LIST_EACH(text, list)
        free(*text);
    free(list->at);
    *list = (text_list){};
}

char *text_printable(const char *text)
{
    static thread_local locale_t utf8;
    if (!utf8)
        utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    locale_t before = uselocale(utf8);

    size_t left = strlen(text);
    char *printable = must(malloc(4 * left + 1));
    char *to = printable;
    for (size_t length; left; text += length, left -= length) {
        wchar_t letter;
        length = mbrtowc(&letter, text, left, &(mbstate_t){});
        if (length <= left && letter <= 0x10ffff && !iswcntrl((wint_t)letter)) {
            to = mempcpy(to, text, length);
        } else {
            to += sprintf(to, "\\x%02x", (unsigned char)*text);
            length = 1;
        }
    }
    *to = '\0';
    uselocale(before);
    return printable;
}

void text_print_lines(FILE *out, const char *lead, const char *text)
{
    text_list lines = {};
    text_split(&lines, text, '\n');
    LIST_EACH(line, &lines) {
        char *printable = text_printable(*line);
        fprintf(out, "%s%s\n", lead, printable);
        free(printable);
    }
    text_list_free(&lines);
}

json_t *text_json(const char *text)
{
    json_t *string = json_string(text);
    if (string)
        return string;
    char *printable = text_printable(text);
    string = json_string(printable);
    free(printable);
    return must(string);
}

/* Spelt in octal for printf, so that the word can be shown and still be run. The shell would drop
 * newlines at the end of printf's output. */
static char *unprintable_shell_word(const char *text)
{
    size_t length = strlen(text);
    while (length && text[length - 1] == '\n')
        length--;
    char *word = text_copy("\"$(printf '");
    for (size_t i = 0; i < length; i++) {
        const unsigned char byte = (unsigned char)text[i];
        text_append(&word, isalnum(byte) || strchr("./_", byte) ? "%c" : "\\%03o", byte);
    }
    text_append(&word, "')\"");
    for (const char *newline = text + length; *newline; newline++)
        text_append(&word, "$'\\n'");
    return word;
}

json_t *text_list_json(const text_list *texts)
{
    json_t *array = json_array();
    LIST_EACH(text, texts)
        json_array_append_new(array, text_json(*text));
    return array;
}

char *text_shell_word(const char *text)
{
    static const char plain[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_=.,/+:@%-";
    if (*text && !text[strspn(text, plain)])
        return text_copy(text);
    char *printable = text_printable(text);
    const bool is_printable = strcmp(printable, text) == 0;
    free(printable);
    if (!is_printable)
        return unprintable_shell_word(text);

    char *word = must(malloc(4 * strlen(text) + 3));
    char *to = stpcpy(word, "'");
    for (; *text; text++)
        to = *text == '\'' ? stpcpy(to, "'\\''") : mempcpy(to, text, 1);
    memcpy(to, "'", 2);
    return word;
}

void text_consider(struct nearest *nearest, const char *candidate)
{
    size_t length = strlen(candidate);
    size_t *edits = must(malloc((length + 1) * sizeof *edits));
    for (size_t j = 0; j <= length; j++)
        edits[j] = j;
    for (const char *typed = nearest->typed; *typed; typed++) {
        size_t diagonal = edits[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t replace = diagonal + (*typed != candidate[j - 1]);
            diagonal = edits[j];
            edits[j] = MIN(replace, MIN(edits[j], edits[j - 1]) + 1);
        }
    }
    if (!nearest->best || edits[length] < nearest->distance) {
        nearest->best = candidate;
        nearest->distance = edits[length];
    }
    free(edits);
}

char *text_shell_words(const text_list *texts)
{
    char *line = text_copy("");
    LIST_EACH(text, texts) {
        char *word = text_shell_word(*text);
        text_append(&line, "%s%s", text == texts->at ? "" : " ", word);
        free(word);
    }
    return line;
}
