/* libassay-kernels on the CPU: prints the MurmurHash3 of three packed keys.
 *
 *   cc library-cpu.c $(pkg-config --cflags --libs assay-kernels)
 */
#include <assay/kernels.h>
#include <stdio.h>
#include <string.h>

int main(void)
{
    const uint8_t bytes[] = "hellofoo";
    const uint32_t offsets[] = {0, 5, 5, 8};
    struct assay_keys keys = {.bytes = bytes, .size = 8, .count = 3, .offsets32 = offsets};
    uint32_t hashes[3];

    int status = assay_cpu_murmur32(hashes, &keys, 0, (struct assay_cpu){0});
    if (status) {
        fprintf(stderr, "%s\n", strerror(status));
        return 1;
    }
    printf("%08x %08x %08x\n", hashes[0], hashes[1], hashes[2]);
    return 0;
}
