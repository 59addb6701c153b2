#include "action/exchange/export.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "action/exchange/masked_copy.h"
#include "base/file.h"
#include "store/recording_archive.h"

static bool write_in_one_step(const char *folder, const char *name, const char *path, struct error *error)
{
    char *draft = mem_printf("%s.%ld.part", path, (long)getpid());
    int fd = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    bool packed = fd >= 0 && recording_archive_write(folder, name, fd, error);
    bool written = packed && fsync(fd) == 0 && rename(draft, path) == 0;
    if (!written && (packed || fd < 0))
        error_format(error, STATUS_FAILED, "%s. Check the directory's permissions and free space.", strerror(errno));
    if (fd >= 0)
        close(fd);
    if (fd >= 0 && !written)
        unlink(draft);
    free(draft);
    return written || error_wrap(error, "cannot write %s", path);
}

bool export_recording(const struct recording *recording, const char *path, struct error *error)
{
    char *folder = file_temporary_directory(NULL, error), *name = recording_usual_id(recording);
    bool written = folder && masked_copy_recording(recording, folder, false, error) &&
                   (text_equal(path, "-") ? recording_archive_write(folder, name, STDOUT_FILENO, error)
                                          : write_in_one_step(folder, name, path, error));
    file_remove_tree(folder);
    free(folder);
    free(name);
    return written;
}
