/* Arithmetic on a suite's axes, as in "2*m*n*k" or "(n+255)/256", and the scanner that reads it. */
#ifndef PLUGIN_FORMULA_H
#define PLUGIN_FORMULA_H

#include "assay.h"
#include "base/error.h"

enum { NAME_SIZE = 32, FORMULA_STEPS = 32 };

/* A place in one line of text. After the first fault, reading goes on and finds nothing. */
struct scanner {
    const char *text, *at;
    bool failed;
};

/* Skips spaces, and takes `symbol` if it comes next. */
bool scan_symbol(struct scanner *scanner, const char *symbol);

/* Likewise, for a whole word. */
bool scan_word(struct scanner *scanner, const char *word);

/* Takes a name if one comes next. */
bool scan_name(struct scanner *scanner, char name[NAME_SIZE]);

/* Takes a number such as 16, .5, 4e9 or 4Ki if one comes next. */
bool scan_number(struct scanner *scanner, double *value);

/* Notes a fault unless `symbol` comes next. */
void scan_need(struct scanner *scanner, const char *symbol);

/* Skips spaces, and returns where the next thing starts. */
const char *scan_here(struct scanner *scanner);

/* Words the first fault with fail(), pointing at `place` in the text. */
void scan_fault(struct scanner *scanner, const char *place, const char *format, ...) PRINTF(3);

/* The names that formulas use. A variable's index is its bit in a set of them. */
struct variables {
    unsigned count;
    char name[ASSAY_MAX_PARAMS][NAME_SIZE];
    size_t named_at[ASSAY_MAX_PARAMS]; /* of one that a formula added: its offset in that text */
    unsigned words;                    /* a bit for each that is no number, so no formula may use */
    bool has_type;                     /* so T has a size */
};

/* -1 where there is none of that name. */
int variables_find(const struct variables *variables, const char *name);

/* In reverse Polish order. With no steps it is 0. */
struct formula {
    unsigned count;
    struct formula_step {
        char op;      /* + - * /, 'n' for a number, 'v' for a variable, 'T' for the type's bytes */
        double value; /* the number, or the variable's index */
    } step[FORMULA_STEPS];
};

/* A shape and a stock's bounds may bring in a new variable. Only a shape may not use T. */
enum formula_use { FORMULA_SHAPE, FORMULA_STOCK, FORMULA_AMOUNT };

void formula_read(struct formula *formula, struct scanner *scanner, struct variables *variables,
                  enum formula_use use);

/* With `whole`, each division rounds down. NaN where it divides by zero. */
double formula_value(const struct formula *formula, const double *variables, size_t type_size,
                     bool whole);

/* A bit for each variable that it uses. */
unsigned formula_variables(const struct formula *formula);

#endif
