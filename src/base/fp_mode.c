#include "base/fp_mode.h"

#include <fenv.h>
#include <float.h>
#include <stddef.h>

/* C has no way to ask about subnormal numbers, so this computes with one. Traps come first, since
 * that could raise one. */
static const char *difference(void)
{
    if (fegetexcept() > 0)
        return "floating-point traps on";
    volatile float smallest_normal = FLT_MIN;
    volatile float subnormal = smallest_normal / 2;
    if (subnormal * 2 != smallest_normal)
        return "flush-to-zero on";

    /* fegetround does not see a mode that was set for the vector unit alone. */
    volatile float one = 1;
    volatile float little = FLT_EPSILON / 16;
    volatile float above = one + little;
    volatile float below = one - little;
    return fegetround() != FE_TONEAREST || above != below ? "another rounding mode on" : NULL;
}

const char *fp_mode_reset(void)
{
    const char *found = difference();
    if (found)
        fesetenv(FE_DFL_ENV);
    return found;
}
