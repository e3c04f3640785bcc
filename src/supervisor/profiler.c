#include "supervisor/profiler.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <strings.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "supervisor/counters.h"

#define FOLDER "results"

static const struct tool {
    const char *program, *title, *suffix;
    const char *output; /* the option that names its report */
} tools[] = {
    [PROFILER_NCU] = {"ncu", "Nsight Compute", ".ncu-rep", "--export"},
    [PROFILER_NSYS] = {"nsys", "Nsight Systems", ".nsys-rep", "--output"},
    [PROFILER_COUNTERS] = {"ncu", "Nsight Compute", "", ""},
};

static void add_words(text_list *command, const char *words)
{
    text_split(command, words, ' ');
}

/* What follows the option's name in an argument, or NULL where it is another option. Both profilers
 * take a value stuck to a letter, and a long name cut short. */
static const char *match_option(const char *argument, const char *option, const char *letter)
{
    const size_t length = strcspn(argument, "=");
    if (*letter && strncmp(argument, letter, strlen(letter)) == 0)
        return argument + strlen(letter);
    /* "--capture-range" is an option of its own, not short for "--capture-range-end". */
    if (length > strlen("--") && strncmp(argument, option, length) == 0 && option[length] != '-')
        return argument + length + (argument[length] == '=');
    return NULL;
}

/* The value that the user gave to an option, or NULL. */
static const char *given(const struct profiling *profiling, const char *option, const char *letter)
{
    const text_list *extra = &profiling->extra;
    for (size_t i = 0; i < extra->count; i++) {
        const char *value = match_option(extra->at[i], option, letter);
        if (value)
            return *value || i + 1 == extra->count ? value : extra->at[i + 1];
    }
    return NULL;
}

/* The profilers refuse an option that is given twice, so the user's takes the place of ours. */
static void add_default(text_list *command, const struct profiling *profiling, const char *option,
                        const char *letter, const char *value)
{
    if (given(profiling, option, letter))
        return;
    LIST_ADD(command, text_copy(option));
    LIST_ADD(command, text_copy(value));
}

/* nsys refuses the options of a capture range where there is none, or nothing is traced. */
static void add_capture_range(text_list *command, const struct profiling *profiling,
                              const char *range)
{
    const char *trace = given(profiling, "--trace", "-t");
    const char *capture = given(profiling, "--capture-range", "-c");
    if (capture ? strcasecmp(capture, "none") == 0 : trace && strcasecmp(trace, "none") == 0)
        return;
    add_default(command, profiling, "--capture-range", "-c", "nvtx");
    add_default(command, profiling, "--nvtx-capture", "-p", range);
    add_default(command, profiling, "--capture-range-end", "", "stop");
}

static void add_ncu_results(text_list *command, const struct profiling *profiling, const char *stem)
{
    if (profiling->is_warm)
        add_default(command, profiling, "--cache-control", "", "none");
    if (profiling->profiler == PROFILER_NCU) {
        add_default(command, profiling, "--set", "", "full");
        add_default(command, profiling, "--import-source", "", "yes");
        add_default(command, profiling, tools[PROFILER_NCU].output, "-o", stem);
        return;
    }
    add_words(command, "--csv --print-units base --metrics");
    LIST_ADD(command, counters_metrics());
}

static void add_tool(text_list *command, const struct profiling *profiling, const char *stem)
{
    const bool is_ncu = profiling->profiler != PROFILER_NSYS;
    char *range = is_ncu ? text_format("assay@%s/", profiling->name)
                         : text_format("%s@assay", profiling->name);
    if (is_ncu) {
        add_words(command, "ncu --nvtx");
        add_default(command, profiling, "--nvtx-include", "", range);
        add_default(command, profiling, "--clock-control", "", "none");
        add_ncu_results(command, profiling, stem);
    } else {
        add_words(command, "nsys profile");
        add_default(command, profiling, "--trace", "-t", "cuda,nvtx");
        add_capture_range(command, profiling, range);
        add_default(command, profiling, tools[PROFILER_NSYS].output, "-o", stem);
    }
    free(range);
}

static text_list build_command(const struct profiling *profiling, const char *stem)
{
    const struct request *request = profiling->request;
    text_list command = {};
    add_tool(&command, profiling, stem);
    LIST_EACH(argument, &profiling->extra)
        LIST_ADD(&command, text_copy(*argument));

    char *self = realpath("/proc/self/exe", NULL);
    LIST_ADD(&command, self ? self : text_copy(program_invocation_name));
    add_words(&command, "profile");
    add_words(&command, profiling->name);
    if (request->input)
        LIST_ADD(&command, text_format("--input=%s", request->input));
    LIST_EACH(plugin, &request->plugins)
        LIST_ADD(&command, text_format("--plugin=%s", *plugin));
    LIST_EACH(option, &request->build_options)
        LIST_ADD(&command, text_copy(*option));
    if (profiling->device >= 0)
        LIST_ADD(&command, text_format("--device=%d", profiling->device));
    return command;
}

/* The report's path less its suffix. It holds the time, so no earlier report is in the way. */
static char *report_stem(const struct profiling *profiling)
{
    char now[32];
    strftime(now, sizeof now, "%Y%m%dT%H%M%SZ", gmtime_r(&(time_t){time(NULL)}, &(struct tm){}));
    return text_format(FOLDER "/%.200s-%s", profiling->name, now);
}

char *profiler_command(const struct profiling *profiling)
{
    char *stem = report_stem(profiling);
    text_list command = build_command(profiling, stem);
    char *line = text_shell_words(&command);
    text_list_free(&command);
    free(stem);
    return line;
}

/* Passes on what the profiler prints or, where `kept` is not NULL, keeps it there. It returns
 * whether it was denied the GPU's counters. */
static bool relay(int from, char **kept)
{
    FILE *output = must(fdopen(from, "r"));
    char *line = NULL;
    bool denied = false;
    for (size_t room = 0; getline(&line, &room, output) > 0;) {
        denied |= strstr(line, "ERR_NVGPUCTRPERM") != NULL;
        if (kept && strncmp(line, "==ERROR==", strlen("==ERROR==")) != 0)
            text_append(kept, "%s", line);
        else
            fputs(line, stdout);
        fflush(stdout);
    }
    free(line);
    fclose(output);
    return denied;
}

/* Returns an errno. */
static int spawn(char **command, const struct input *input, int output, pid_t *pid)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    if (input->path && strcmp(input->path, "-") == 0 && lseek(input->fd, 0, SEEK_SET) == 0)
        posix_spawn_file_actions_adddup2(&actions, input->fd, STDIN_FILENO);
    int error = posix_spawnp(pid, command[0], &actions, NULL, command, environ);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

/* Sets *code to the profiler's exit code, which is that of the case where all else went well. */
static int supervise(const struct tool *tool, char **command, const struct input *input,
                     char **kept, int *code)
{
    int ends[2];
    pid_t pid;
    if (pipe2(ends, O_CLOEXEC))
        return fail("cannot start %s: %s", tool->program, strerror(errno));
    int error = spawn(command, input, ends[1], &pid);
    close(ends[1]);
    bool denied = relay(ends[0], kept);
    if (error == ENOENT)
        return fail("%s is not on PATH; install %s, or add its folder to PATH", tool->program,
                    tool->title);
    if (error)
        return fail("cannot start %s: %s", tool->program, strerror(error));

    int status = 0;
    waitpid(pid, &status, 0);
    *code = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    if (denied)
        return fail("this user has no permission to read the GPU's counters; run as root, or load "
                    "the driver with NVreg_RestrictProfilingToAdminUsers=0 (a container also needs "
                    "CAP_SYS_ADMIN)");
    return 0;
}

int profiler_run(const struct profiling *profiling, const struct input *input)
{
    const struct tool *tool = &tools[profiling->profiler];
    const bool counts = profiling->profiler == PROFILER_COUNTERS;
    const bool is_placed = !counts && !given(profiling, tool->output, "-o");
    char *csv = NULL;
    char *stem = report_stem(profiling);
    char *path = text_format("%s%s", stem, tool->suffix);
    text_list command = build_command(profiling, stem);
    LIST_ADD(&command, NULL);

    int code = EXIT_WELL;
    int status = (!counts && file_make_folder(FOLDER)) ||
                 supervise(tool, command.at, input, counts ? &csv : NULL, &code);
    /* A wrong answer gets no figures. */
    if (!status && counts && code == EXIT_WELL) {
        printf("%s: right\n", profiling->name);
        status = counters_print(stdout, csv, profiling->bytes_read, profiling->bytes_written);
    }
    if (!status && is_placed && access(path, F_OK) == 0)
        notice("the profile is in %s", path);
    else if (!status && is_placed)
        status = fail("%s wrote no report, and its exit code was %d", tool->program, code);
    if (!status && code > EXIT_WRONG)
        status = fail("%s ended with exit code %d", tool->program, code);

    text_list_free(&command);
    free(csv);
    free(path);
    free(stem);
    return status ? trouble() : code;
}
