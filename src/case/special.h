/* Special values: inputs that random numbers would never give. Each is a word that the parameter
 * `draw` takes. */
#ifndef CASE_SPECIAL_H
#define CASE_SPECIAL_H

#define SPECIAL_WORDS "zeros,ones,extremes,runs,ties,large,negative"

enum special {
    NOT_SPECIAL,
    SPECIAL_ZEROS,
    SPECIAL_ONES,
    SPECIAL_EXTREMES,
    SPECIAL_RUNS,
    SPECIAL_TIES,
    SPECIAL_LARGE,
    SPECIAL_NEGATIVE,
    SPECIALS_END,
};

/* Whether its floats are about 100 in size. */
static inline bool special_is_large(enum special special)
{
    return special == SPECIAL_EXTREMES || special == SPECIAL_LARGE || special == SPECIAL_NEGATIVE;
}

#endif
