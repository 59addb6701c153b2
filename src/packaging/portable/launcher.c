/* The portable folder's bin/rftop. It is linked statically, and starts the real program under the folder's own dynamic
 * loader and libraries. They are named in arguments and not in the environment, so that children such as `aws` get the
 * host's libraries. */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    char folder[PATH_MAX], loader[PATH_MAX + 32], program[PATH_MAX + 32];
    /* The path that was executed: unlike /proc/self/exe, it is there in a bare root too. */
    const char *self = (const char *)getauxval(AT_EXECFN); /* NOLINT(performance-no-int-to-ptr) */
    if (!argc || !self || !realpath(self, folder)) {
        fprintf(stderr, "rftop: cannot find its own folder: %s. Run it by its full path.\n", strerror(errno));
        return 2;
    }
    *strrchr(folder, '/') = '\0';
    /* The loader is called rftop because that is the name that ps and top show. */
    snprintf(loader, sizeof loader, "%s/../lib/rftop", folder);
    snprintf(program, sizeof program, "%s/../lib/rftop-program", folder);

    const char *before[] = {loader, "--inhibit-cache", "--library-path", "$ORIGIN", "--argv0", argv[0], program};
    char **arguments = calloc(sizeof before / sizeof *before + (size_t)argc, sizeof *arguments);
    if (arguments) {
        memcpy(arguments, before, sizeof before);
        memcpy(arguments + sizeof before / sizeof *before, argv + 1, (size_t)(argc - 1) * sizeof *argv);
        execv(loader, arguments);
    }
    fprintf(stderr,
            "rftop: cannot run %s: %s. Keep the unpacked folder whole, and link to bin/rftop rather than copy it.\n",
            loader, strerror(errno));
    free(arguments);
    return 2;
}
