#include "plugin/formula.h"

#include <ctype.h>
#include <math.h>

#include "base/text.h"

enum { SHOWN_BEFORE = 24, SHOWN_AFTER = 16 };

const char *scan_here(struct scanner *scanner)
{
    while (isspace((unsigned char)*scanner->at))
        scanner->at++;
    return scanner->at;
}

void scan_fault(struct scanner *scanner, const char *place, const char *format, ...)
{
    if (scanner->failed)
        return;
    va_list args;
    va_start(args, format);
    char *what = text_vformat(format, args);
    va_end(args);
    const int column = (int)(place - scanner->text);
    const int before = column < SHOWN_BEFORE ? column : SHOWN_BEFORE;
    error_set("column %d: %s, at \"%s%.*s<HERE>%.*s%s\"", column + 1, what,
              before < column ? "..." : "", before, place - before, SHOWN_AFTER, place,
              strlen(place) > SHOWN_AFTER ? "..." : "");
    free(what);
    scanner->failed = true;
}

bool scan_symbol(struct scanner *scanner, const char *symbol)
{
    if (scanner->failed || strncmp(scan_here(scanner), symbol, strlen(symbol)) != 0)
        return false;
    scanner->at += strlen(symbol);
    return true;
}

void scan_need(struct scanner *scanner, const char *symbol)
{
    if (!scan_symbol(scanner, symbol))
        scan_fault(scanner, scanner->at, "expected '%s'", symbol);
}

static size_t name_length(const char *text)
{
    size_t length = 0;
    while (!isdigit((unsigned char)*text) &&
           (isalnum((unsigned char)text[length]) || text[length] == '_'))
        length++;
    return length;
}

bool scan_word(struct scanner *scanner, const char *word)
{
    return name_length(scan_here(scanner)) == strlen(word) && scan_symbol(scanner, word);
}

bool scan_name(struct scanner *scanner, char name[NAME_SIZE])
{
    const size_t length = name_length(scan_here(scanner));
    *name = '\0';
    if (length >= NAME_SIZE)
        scan_fault(scanner, scanner->at, "a name has at most %d characters", NAME_SIZE - 1);
    if (scanner->failed || !length)
        return false;
    *(char *)mempcpy(name, scanner->at, length) = '\0';
    scanner->at += length;
    return true;
}

bool scan_number(struct scanner *scanner, double *value)
{
    static const char *const units[] = {"Ki", "Mi", "Gi"};
    const char *place = scan_here(scanner);
    if (scanner->failed || !isdigit((unsigned char)place[*place == '.']))
        return false;
    *value = strtod(place, (char **)&scanner->at);
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (strncmp(scanner->at, units[i], 2) == 0) {
            *value = ldexp(*value, 10 * (int)(i + 1));
            scanner->at += 2;
            break;
        }
    }
    return true;
}

int variables_find(const struct variables *variables, const char *name)
{
    for (unsigned i = 0; i < variables->count; i++) {
        if (strcmp(variables->name[i], name) == 0)
            return (int)i;
    }
    return -1;
}

struct reader {
    struct formula *formula;
    struct scanner *scanner;
    struct variables *variables;
    enum formula_use use;
    unsigned depth;
};

static void add_step(struct reader *reader, char op, double value)
{
    struct formula *formula = reader->formula;
    if (formula->count == FORMULA_STEPS)
        scan_fault(reader->scanner, reader->scanner->at, "the formula is too long");
    else
        formula->step[formula->count++] = (struct formula_step){op, value};
}

static void read_variable(struct reader *reader, const char *name, const char *place)
{
    struct variables *variables = reader->variables;
    int index = variables_find(variables, name);
    if (index < 0 && reader->use == FORMULA_AMOUNT) {
        scan_fault(reader->scanner, place, "there is no axis or parameter '%s'", name);
    } else if (index < 0 && variables->count == ASSAY_MAX_PARAMS) {
        scan_fault(reader->scanner, place, "a suite has at most %d axes and parameters",
                   ASSAY_MAX_PARAMS);
    } else if (index < 0) {
        index = (int)variables->count++;
        memcpy(variables->name[index], name, strlen(name) + 1);
        variables->named_at[index] = (size_t)(place - reader->scanner->text);
    } else if (variables->words >> index & 1) {
        scan_fault(reader->scanner, place,
                   "'%s' may be a word or a range, so no formula can use it", name);
    }
    add_step(reader, 'v', index);
}

static void read_sum(struct reader *reader);

static void read_factor(struct reader *reader)
{
    struct scanner *scanner = reader->scanner;
    const char *place = scan_here(scanner);
    char name[NAME_SIZE];
    double number;
    if (++reader->depth > FORMULA_STEPS) {
        scan_fault(scanner, place, "the formula is too long");
    } else if (scan_symbol(scanner, "(")) {
        read_sum(reader);
        scan_need(scanner, ")");
    } else if (strncmp(place, "->", 2) != 0 && scan_symbol(scanner, "-")) {
        add_step(reader, 'n', 0);
        read_factor(reader);
        add_step(reader, '-', 0);
    } else if (scan_word(scanner, "T")) {
        if (reader->use == FORMULA_SHAPE)
            scan_fault(scanner, place, "T is the type, so an axis needs another name");
        else if (!reader->variables->has_type)
            scan_fault(scanner, place, "T needs the suite's `types`");
        add_step(reader, 'T', 0);
    } else if (scan_name(scanner, name)) {
        read_variable(reader, name, place);
    } else if (scan_number(scanner, &number)) {
        add_step(reader, 'n', number);
    } else {
        scan_fault(scanner, place, "expected a number or an axis");
    }
    reader->depth--;
}

/* Takes the next character where it is one of `operators`, but not the start of an arrow. */
static char take_operator(struct scanner *scanner, const char *operators)
{
    const char next = *scan_here(scanner);
    if (scanner->failed || !next || !strchr(operators, next) || strncmp(scanner->at, "->", 2) == 0)
        return '\0';
    scanner->at++;
    return next;
}

static void read_product(struct reader *reader)
{
    read_factor(reader);
    for (char op; (op = take_operator(reader->scanner, "*/")); add_step(reader, op, 0))
        read_factor(reader);
}

static void read_sum(struct reader *reader)
{
    read_product(reader);
    for (char op; (op = take_operator(reader->scanner, "+-")); add_step(reader, op, 0))
        read_product(reader);
}

void formula_read(struct formula *formula, struct scanner *scanner, struct variables *variables,
                  enum formula_use use)
{
    formula->count = 0;
    read_sum(&(struct reader){formula, scanner, variables, use, 0});
    if (scanner->failed)
        formula->count = 0;
}

static double apply(char op, double a, double b, bool whole)
{
    if (op == '/')
        return b == 0 ? NAN : whole ? floor(a / b) : a / b;
    return op == '*' ? a * b : op == '+' ? a + b : a - b;
}

double formula_value(const struct formula *formula, const double *variables, size_t type_size,
                     bool whole)
{
    double stack[FORMULA_STEPS] = {};
    size_t top = 0;
    for (const struct formula_step *step = formula->step; step < formula->step + formula->count;
         step++) {
        if (step->op == 'n' || step->op == 'v' || step->op == 'T') {
            stack[top++] = step->op == 'n'   ? step->value
                           : step->op == 'T' ? (double)type_size
                                             : variables[(int)step->value];
        } else if (top >= 2) {
            top--;
            stack[top - 1] = apply(step->op, stack[top - 1], stack[top], whole);
        }
    }
    return stack[0];
}

unsigned formula_variables(const struct formula *formula)
{
    unsigned used = 0;
    for (unsigned i = 0; i < formula->count; i++)
        used |= formula->step[i].op == 'v' ? 1U << (int)formula->step[i].value : 0;
    return used;
}
