/* Takes the place of cuda*.c in a build without CUDA. */
#include "device/device.h"

int device_open_gpu(int, struct device **gpu, json_t *about)
{
    *gpu = NULL;
    json_object_set_new(about, "count", json_integer(0));
    json_object_set_new(about, "absent", json_string("assay was built without CUDA"));
    return 0;
}
