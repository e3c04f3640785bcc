#include "worker/stand_in.h"

#include "worker/diagnose.h"

static int keep_outputs(const struct runner *runner, struct example *example)
{
    struct device *device = runner->device;
    for (int i = 0; i < ASSAY_BUFFER_SLOTS; i++) {
        uint8_t *to = example->expected[ON_HOST].buffer[i];
        if (to && device->ops->copy(device, to, runner->span[i].data, runner->span[i].size))
            return -1;
    }
    return 0;
}

int stand_in_answer(struct workspace *workspace, struct example *example, struct answer *failure)
{
    struct runner runner;
    int status = runner_open_to_make(&runner, workspace, workspace->stand_in, example);
    /* Over the poison that a first call does not get, so that what it leaves unwritten will show.
     */
    runner.calls = 1;
    if (!status && !(status = runner_call_alone(&runner)))
        status = keep_outputs(&runner, example);
    if (status == WRONG) {
        *failure = diagnose(&runner);
        failure->blame = BLAME_SUITE;
        text_append(&failure->message, ", in the suite's stand-in");
    } else if (status) {
        *failure = diagnose_error(runner.device, status);
    }
    runner_close(&runner);
    return status ? -1 : 0;
}
