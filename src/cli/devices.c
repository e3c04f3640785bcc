#include <stdio.h>

#include "base/machine.h"
#include "base/number.h"
#include "cli/cli.h"
#include "report/fields.h"
#include "supervisor/link.h"

static const struct argp argp = {.doc = "Starts each GPU, proves with a small kernel that it "
                                        "works, and describes it and the host."};

static void print_host(void)
{
    json_t *host = machine_describe();
    printf("host %s: %s\n  %.0f cores and %s of memory to be had\n", member_text(host, "host_name"),
           member_text(host, "processor"), member_number(host, "num_cpus"),
           number_bytes(machine_memory()).text);
    json_decref(host);
}

static void print_gpu(int index, const json_t *about)
{
    const json_t *gpu = json_object_get(about, "device");
    printf("GPU %d: %s, %s\n", index, member_text(gpu, "name"), member_text(gpu, "uuid"));
    printf("  compute capability %s, %.0f multiprocessors at up to %.0f MHz\n",
           member_text(gpu, "compute_capability"), member_number(gpu, "multiprocessors"),
           member_number(gpu, "sm_clock"));
    printf("  %s of memory at %.0f MHz, %s free; %s of L2\n",
           number_bytes((uint64_t)member_number(gpu, "memory")).text,
           member_number(gpu, "memory_clock"),
           number_bytes((uint64_t)member_number(about, "free_memory")).text,
           number_bytes((uint64_t)member_number(gpu, "l2_size")).text);
    printf("  driver %s; toolkit %s\n", member_text(about, "driver"),
           member_text(about, "toolkit"));
    printf("  works; an empty kernel takes %.1f us\n",
           member_number(about, "empty_kernel_time") / 1e3);
}

/* A GPU that does not work hides none of the others. */
int command_devices(int argc, char **argv)
{
    if (cli_parse(&argp, argc, argv, NULL))
        return trouble();
    print_host();
    int code = EXIT_WELL;
    for (int index = 0, count = 1; index < count; index++) {
        struct link link = {.gpu = index};
        fflush(stdout);
        if (link_start(&link))
            code = trouble();
        else if (json_object_get(link.about, "device"))
            print_gpu(index, link.about);
        else
            printf("no GPU: %s\n", member_text(link.about, "absent"));
        count = link.gpus > count ? link.gpus : count;
        link_close(&link);
    }
    return code;
}
