/* Reading what compute-sanitizer prints. */
#include <string.h>

#include "supervisor/sanitizer_log.h"
#include "tap.h"

#define LINE(text) "========= " text "\n"
#define START LINE("COMPUTE-SANITIZER")

/* Its findings, each followed by a bar; or the error. */
static void expect(const char *what, const char *log, const char *wanted)
{
    char *copy = text_copy(log);
    FILE *file = must(fmemopen(copy, strlen(copy), "r"));
    text_list findings = {};
    char *got = text_copy(sanitizer_log_read(file, &findings) ? error_text() : "");
    LIST_EACH(finding, &findings)
        text_append(&got, "%s|", *finding);
    if (!tap_ok(strcmp(got, wanted) == 0, "%s", what))
        printf("# got: %s\n", got);
    text_list_free(&findings);
    fclose(file);
    free(got);
    free(copy);
}

/* clang-format off */
#define READ(thread)                                    \
    LINE("Invalid __global__ read of size 4 bytes")     \
    LINE("    at sum+0x" thread "f0 in sum.cu:12")      \
    LINE("    by thread (" thread ",0,0) in block (0,0,0)") \
    "=========\n"

int main(void)
{
    expect("a clean log has no findings", START LINE("ERROR SUMMARY: 0 errors"), "");
    expect("two sightings of one bug are one finding",
           START READ("1") "other text at noon\n" READ("2") LINE("ERROR SUMMARY: 2 errors"),
           "Invalid __global__ read of size 4 bytes at sum in sum.cu:12|");
    expect("a race has both of its places",
           START
           LINE("Error: Race reported between Write access at k+0x10 in a.cu:1")
           LINE("    and Read access at k+0x2c0 in a.cu:2 [512 hazards]")
           LINE("RACECHECK SUMMARY: 1 hazard displayed (1 error, 0 warnings)"),
           "Race reported between Write access at k in a.cu:1 and Read access at k in a.cu:2|");
    expect("a tool that could not work has not found the kernel clean",
           START LINE("Error: Device not supported") LINE("ERROR SUMMARY: 1 error"),
           "compute-sanitizer: Error: Device not supported");
    expect("nor has one that was cut short", START, "compute-sanitizer: it did not finish");
    return tap_done();
}
/* clang-format on */
