#include <sys/stat.h>
#include <unistd.h>

#include "action/exchange/export.h"
#include "action/exchange/import.h"
#include "base/file.h"
#include "base/units.h"
#include "cli/sources.h"
#include "store/recording_archive.h"

/* An earlier export may be replaced, but not a log that was named by mistake. */
static bool check_destination(const char *path, struct error *error)
{
    struct stat file;
    if (text_equal(path, "-"))
        return !isatty(STDOUT_FILENO) ||
               error_set(error, STATUS_USAGE, "an export is not text for a terminal. Name a file, or pipe it.");
    return lstat(path, &file) != 0 || (S_ISREG(file.st_mode) && (!file.st_size || recording_archive_is_at(path))) ||
           error_set(error, STATUS_USAGE, "%s exists, and is not an export. Name another file, or remove it.", path);
}

static struct recording *open_recording(struct invocation *invocation, const char *source, struct error *error)
{
    char *id = sources_recording(invocation, source, error);
    struct recording *recording = id ? recording_open(id, error) : NULL;
    free(id);
    return recording;
}

static enum status run(struct invocation *invocation, struct error *error)
{
    const char *source = invocation->arguments.items[0], *path = invocation->arguments.items[1];
    bool local = sources_is_local(source);
    struct stat file;
    if (!check_destination(path, error))
        return error->status;
    struct recording *recording = local ? import_draft(invocation->loop, &invocation->settings, source, error)
                                        : open_recording(invocation, source, error);
    if (recording && export_recording(recording, path, error)) {
        if (!recording->whole && !recording->imported_from)
            cli_say("the recording stops before the end of the run, and so does the export.");
        if (!text_equal(path, "-") && stat(path, &file) == 0)
            cli_say("wrote %s (%s). `rftop FILE` opens it, and `rftop import FILE` adds it to a ledger.", path,
                    units_bytes((double)file.st_size).text);
    }
    file_remove_tree(recording && local ? recording->directory : NULL);
    recording_close(recording);
    return error->status;
}

const struct command command_export = {
    "export", "SOURCE FILE", "write a whole run to one file, with secrets masked", 63, 2, 2, NULL, run,
};
