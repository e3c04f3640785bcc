#include "plugin/recipe.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>
#include <wordexp.h>

#include "base/checksum.h"
#include "base/file.h"
#include "base/machine.h"
#include "base/places.h"
#include "build-info.h"

/* With no card to go by nothing will run, so the file gets the most instructions to choose from. */
#define CARD_WHERE_NONE "9.0"

static const struct tool {
    const char *title, *program, *variable;
    const char *configured; /* what assay itself was built with */
    const char *flags, *flags_variable;
} tools[] = {
    [LANGUAGE_C] = {"C", "cc", "CC", BUILD_CC,
                    "-O3 -march=native -g -fPIC -shared "
                    "-Werror=implicit-function-declaration -Werror=incompatible-pointer-types "
                    "-Werror=return-type " BUILD_OPENMP,
                    "ASSAY_CFLAGS"},
    [LANGUAGE_CUDA] = {"CUDA", "nvcc", "NVCC", BUILD_NVCC,
                       "-O3 -lineinfo -std=c++17 --extended-lambda --expt-relaxed-constexpr "
                       "-Xcompiler -fPIC,-fvisibility=hidden,-Werror=return-type -shared",
                       "ASSAY_NVCCFLAGS"},
};

/* What compilers read of the environment. The first four list folders to search. */
static const char *const variables[] = {
    "CPATH",         "C_INCLUDE_PATH",  "CPLUS_INCLUDE_PATH", "LIBRARY_PATH",      "LD_RUN_PATH",
    "COMPILER_PATH", "GCC_EXEC_PREFIX", "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN",
    "ASSAY_CFLAGS",  "ASSAY_NVCCFLAGS"};
enum { SEARCH_VARIABLES = 4 };

/* Splits as a shell would, but runs no command. */
static int add_words(text_list *words, const char *text, const char *whose)
{
    wordexp_t split;
    if (wordexp(text ? text : "", &split, WRDE_NOCMD))
        return fail("%s is not words as a shell reads them: %s", whose, text);
    for (size_t i = 0; i < split.we_wordc; i++)
        LIST_ADD(words, text_copy(split.we_wordv[i]));
    wordfree(&split);
    return 0;
}

/* Returns whether the first of the words is a program. */
static bool try_compiler(struct recipe *recipe, const char *words)
{
    text_list_free(&recipe->compiler);
    char *found = !add_words(&recipe->compiler, words, "the compiler") && recipe->compiler.count
                      ? place_of_program(recipe->compiler.at[0])
                      : NULL;
    if (found) {
        free(recipe->compiler.at[0]);
        recipe->compiler.at[0] = found;
    }
    return found;
}

static int find_compiler(struct recipe *recipe, const struct tool *tool)
{
    const char *chosen = getenv(tool->variable);
    if (chosen && *chosen)
        return try_compiler(recipe, chosen) ? 0
                                            : fail("there is no %s compiler '%s', which %s names",
                                                   tool->title, chosen, tool->variable);
    return try_compiler(recipe, tool->program) || try_compiler(recipe, tool->configured)
               ? 0
               : fail("there is no %s compiler: put %s on PATH, or name one in %s", tool->title,
                      tool->program, tool->variable);
}

/* Where nvcc refused the default g++ as assay was configured, gives it the one that it took. */
static void add_host_compiler(struct recipe *recipe)
{
    static const char *const choices[] = {"NVCC", "ASSAY_NVCCFLAGS", "NVCC_PREPEND_FLAGS",
                                          "NVCC_APPEND_FLAGS"};
    bool is_chosen = getenv("NVCC_CCBIN");
    for (size_t i = 0; i < COUNT_OF(choices); i++) {
        const char *words = getenv(choices[i]);
        is_chosen |= words && (strstr(words, "-ccbin") || strstr(words, "--compiler-bindir"));
    }
    if (!is_chosen && access(BUILD_NVCC_HOST, X_OK) == 0)
        LIST_ADD(&recipe->flags, text_copy("-ccbin=" BUILD_NVCC_HOST));
}

/* From Hopper on, the suffix admits the instructions that only that card has. */
static void add_card(struct recipe *recipe, const char *capability)
{
    char *minor;
    const long major = strtol(capability, &minor, 10);
    char *name = text_format("%ld%s%s", major, minor + !!*minor, major >= 9 ? "a" : "");
    LIST_ADD(&recipe->flags, text_format("-gencode=arch=compute_%s,code=sm_%s", name, name));
    free(name);
}

static char *absolute(const char *path)
{
    char *here = must(getcwd(NULL, 0));
    char *whole = realpath(path, NULL);
    whole = whole ? whole : text_format("%s/%s", *path == '/' ? "" : here, path);
    free(here);
    return whole;
}

static void add_run_path(struct recipe *recipe, const char *folder, const char *below)
{
    LIST_ADD(&recipe->options, text_copy("-Xlinker"));
    LIST_ADD(&recipe->options, text_format("-rpath=%s%s", folder, below));
}

static void add_option(struct recipe *recipe, const char *option)
{
    if (option[1] != 'I' && option[1] != 'L') {
        LIST_ADD(option[1] == 'l' ? &recipe->libraries : &recipe->options, text_copy(option));
        return;
    }
    char *folder = absolute(option + 2);
    LIST_ADD(&recipe->folders, folder);
    LIST_ADD(&recipe->options, text_format("%.2s%s", option, folder));
    if (option[1] == 'L')
        add_run_path(recipe, folder, "");
}

/* So that libraries such as cuBLAS are found as the plug-in loads. */
static void add_toolkit(struct recipe *recipe)
{
    char *nvcc = absolute(recipe->compiler.at[0]);
    const char *toolkit = dirname(dirname(nvcc));
    if (strcmp(toolkit, "/usr") != 0) {
        add_run_path(recipe, toolkit, "/lib64");
        add_run_path(recipe, toolkit, "/lib");
    }
    free(nvcc);
}

static void summarise(char **summary, const text_list *words)
{
    char *line = text_shell_words(words);
    text_append(summary, "%s%s", *summary && *line ? " " : "", line);
    free(line);
}

int recipe_make(struct recipe *recipe, const char *source, const text_list *options,
                const text_list *cards)
{
    *recipe = (struct recipe){.language = language_of(source)};
    const struct tool *tool = &tools[recipe->language];
    char *copy = text_copy(source);
    const char *slash = strrchr(source, '/');
    LIST_ADD(&recipe->folders, absolute(dirname(copy)));
    recipe->source = text_format("%s/%s", recipe->folders.at[0], slash ? slash + 1 : source);
    free(copy);

    if (find_compiler(recipe, tool) || add_words(&recipe->flags, tool->flags, "a flag"))
        return -1;
    if (recipe->language == LANGUAGE_CUDA) {
        for (size_t i = 0; i < cards->count + !cards->count; i++)
            add_card(recipe, cards->count ? cards->at[i] : CARD_WHERE_NONE);
        add_host_compiler(recipe);
        add_toolkit(recipe);
    }
    char *headers = add_words(&recipe->flags, getenv(tool->flags_variable), tool->flags_variable)
                        ? NULL
                        : place_of(PLACE_HEADERS);
    if (!headers)
        return -1;
    LIST_EACH(option, options)
        add_option(recipe, *option);
    LIST_ADD(&recipe->options, text_format("-I%s", headers));
    LIST_ADD(&recipe->libraries, text_copy("-lm"));
    for (size_t i = 0; i < SEARCH_VARIABLES; i++)
        text_split(&recipe->folders, getenv(variables[i]), ':');
    summarise(&recipe->summary, &recipe->flags);
    summarise(&recipe->summary, options);
    free(headers);
    return 0;
}

static void add_programs(char **key, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        char *program = place_of_program(names[i]);
        depends_stamp(key, program ? program : "");
        free(program);
    }
}

uint64_t recipe_key(const struct recipe *recipe)
{
    static const char *const helpers[] = {"gcc", "g++", "as", "ld", BUILD_NVCC_HOST};
    char *key = text_format("%s\n", recipe->source);
    summarise(&key, &recipe->compiler);
    summarise(&key, &recipe->flags);
    summarise(&key, &recipe->options);
    summarise(&key, &recipe->libraries);
    add_programs(&key, (const char *const *)recipe->compiler.at, recipe->compiler.count);
    add_programs(&key, helpers, COUNT_OF(helpers));

    char *here = must(getcwd(NULL, 0)); /* a variable may hold a relative path */
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        if (getenv(variables[i]))
            text_append(&key, "%s=%s in %s\n", variables[i], getenv(variables[i]), here);
    }
    free(here);
    if (recipe->language == LANGUAGE_C) {
        char *processor = machine_instructions();
        text_append(&key, "%s", processor);
        free(processor);
    }
    const uint64_t sum = checksum_of(key, strlen(key));
    free(key);
    return sum;
}

/* Runs the compiler with these arguments, which it takes, and its standard output in a file. */
static int call_compiler(const struct recipe *recipe, text_list arguments, const char *output)
{
    LIST(char *) command = {};
    LIST_EACH(word, &recipe->compiler)
        LIST_ADD(&command, *word);
    LIST_EACH(word, &arguments)
        LIST_ADD(&command, *word);
    LIST_ADD(&command, NULL);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output, O_WRONLY | O_CREAT | O_TRUNC,
                                     0600);
    pid_t pid;
    int end = 0;
    const int error = posix_spawn(&pid, command.at[0], &actions, NULL, command.at, environ);
    if (!error)
        waitpid(pid, &end, 0);
    const int status = error ? fail("cannot start %s: %s", command.at[0], strerror(error))
                       : end ? fail("%s failed, as shown above", command.at[0])
                             : 0;
    posix_spawn_file_actions_destroy(&actions);
    text_list_free(&arguments);
    free(command.at);
    return status;
}

/* The first line that it prints, or the one with nvcc's release. */
static char *ask_version(const struct recipe *recipe, const char *output)
{
    text_list arguments = {};
    LIST_ADD(&arguments, text_copy("--version"));
    char *text = call_compiler(recipe, arguments, output) ? NULL : file_read(output, &(size_t){});
    if (!text)
        return NULL;
    const char *release = strstr(text, ", release ");
    const char *line = release ? release + strlen(", ") : text;
    char *version = text_format("%s%.*s", release ? "nvcc " : "", (int)strcspn(line, "\n"), line);
    free(text);
    return version;
}

/* As gcc reads @FILE: a backslash makes any character stand for itself. */
static int write_options(FILE *out, const void *options)
{
    LIST_EACH(option, (const text_list *)options) {
        for (const char *letter = *option; *letter; letter++)
            fprintf(out, "\\%c", *letter);
        fputc('\n', out);
    }
    return 0;
}

static int write_includer(FILE *out, const void *source)
{
    fprintf(out, "#include \"%s\"\n", (const char *)source);
    return 0;
}

/* nvcc hands its arguments to a shell, and splits them at commas. So it sees none of the user's
 * text: the source is included by another, and the options are in files for the tools that it runs.
 */
static int hide_from_nvcc(const struct recipe *recipe, const char *folder, text_list *arguments)
{
    if (strpbrk(recipe->source, "\"\n\r"))
        return fail("nvcc cannot take a path with a double quote or a line break");
    char *includer = text_format("%s/plugin.cu", folder);
    char *options = text_format("%s/options", folder);
    char *libraries = text_format("%s/libraries", folder);
    const int status = file_replace(includer, write_includer, recipe->source) ||
                       file_replace(options, write_options, &recipe->options) ||
                       file_replace(libraries, write_options, &recipe->libraries);
    LIST_ADD(arguments, includer);
    LIST_ADD(arguments, text_format("-Xcompiler=@%s", options));
    LIST_ADD(arguments, text_format("-Xlinker=@%s", libraries)); /* after the objects */
    free(libraries);
    free(options);
    return status ? -1 : 0;
}

static char *run_in(const struct recipe *recipe, const char *folder, struct depends *depends)
{
    char *rule = text_format("%s/rule", folder);
    char *output = text_format("%s/output", folder);
    char *own = text_format("-MD -MF %s -o %s/plugin.so -Xlinker --trace", rule, folder);
    text_list arguments = {};
    int status = 0;
    text_split(&arguments, own, ' ');
    if (recipe->language == LANGUAGE_CUDA) {
        status = hide_from_nvcc(recipe, folder, &arguments);
    } else {
        LIST_ADD(&arguments, text_copy(recipe->source));
        LIST_EACH(option, &recipe->options)
            LIST_ADD(&arguments, text_copy(*option));
        LIST_EACH(library, &recipe->libraries)
            LIST_ADD(&arguments, text_copy(*library));
    }
    LIST_EACH(flag, &recipe->flags)
        LIST_ADD(&arguments, text_copy(*flag));

    char *version = NULL;
    if (status) {
        text_list_free(&arguments);
    } else if (call_compiler(recipe, arguments, output) == 0) {
        depends_add_rule(depends, rule);
        depends_add_trace(depends, output);
        version = ask_version(recipe, output);
    }
    free(own);
    free(output);
    free(rule);
    return version;
}

/* The compiler knows the folder by a descriptor, since its path too may hold any character. */
char *recipe_run(const struct recipe *recipe, const char *folder, struct depends *depends)
{
    const int descriptor = open(folder, O_RDONLY | O_DIRECTORY);
    if (descriptor < 0) {
        file_unwritable(folder);
        return NULL;
    }
    char *plain = text_format("/dev/fd/%d", descriptor);
    char *version = run_in(recipe, plain, depends);
    free(plain);
    close(descriptor);
    return version;
}

void recipe_free(struct recipe *recipe)
{
    free(recipe->source);
    free(recipe->summary);
    text_list_free(&recipe->compiler);
    text_list_free(&recipe->flags);
    text_list_free(&recipe->options);
    text_list_free(&recipe->libraries);
    text_list_free(&recipe->folders);
}
