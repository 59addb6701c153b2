#include "source/tap/tap_telemetry.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/file.h"

#define NAME "telemetry.txt"
#define FINDINGS "findings.txt"

static int open_stored(const struct tap_files *files, const char *name, int flags)
{
    char *path = mem_printf("%s/%s", files->directory, name);
    int fd = open(path, flags | O_CLOEXEC | O_NOFOLLOW, 0600);
    free(path);
    return fd;
}

static off_t whole_lines(int fd)
{
    off_t size = lseek(fd, 0, SEEK_END);
    return size > 0 ? (off_t)file_whole_lines(fd, 0, (uint64_t)size) : 0;
}

static int open_to_write(const struct tap_files *files)
{
    int fd = open_stored(files, NAME, O_RDWR | O_CREAT);
    if (fd < 0 || ftruncate(fd, whole_lines(fd)) == 0)
        return fd;
    close(fd);
    return -1;
}

static struct stream *add_stream(struct tap_files *files, const char *name)
{
    struct stream_identity identity = files->identity;
    identity.role = STREAM_TELEMETRY;
    identity.name = name;
    return session_add_stream(files->session, &identity, session_spool(files->session));
}

/* The session reads what was stored from the recording, and what comes later from a spool of its own. So
 * it makes no difference to the session when this process becomes the one that writes. */
static struct stream *load(struct tap_files *files, const char *file, const char *name, bool to_continue)
{
    struct stream *stream = NULL;
    int fd = open_stored(files, file, O_RDONLY);
    off_t size = fd >= 0 ? whole_lines(fd) : 0;
    if (size) {
        stream = add_stream(files, name);
        stream_set_head(stream, fd, (uint64_t)size);
        stream->ended = !to_continue;
    } else if (fd >= 0) {
        close(fd);
    }
    return stream;
}

void tap_telemetry_load(struct tap_files *files, bool to_continue)
{
    files->telemetry = load(files, NAME, "telemetry", to_continue);
    load(files, FINDINGS, "findings", false);
}

cJSON *tap_telemetry_new(const char *type)
{
    cJSON *record = cJSON_CreateObject();
    json_add_text(record, "type", type);
    return record;
}

static char *line_of(nanos stamp, const cJSON *record)
{
    char *text = cJSON_PrintUnformatted(record);
    char *line = mem_printf("%s %s\n", timestamp_format(stamp).text, text ? text : "{}");
    free(text);
    return line;
}

void tap_telemetry_add(struct tap_files *files, nanos stamp, cJSON *record)
{
    char *line = line_of(stamp, record);
    if (!files->telemetry || files->telemetry->ended)
        files->telemetry = add_stream(files, "telemetry");
    stream_append(files->telemetry, line, strlen(line));
    int fd = files->state == TAKEOVER_WRITING && !files->telemetry_copy ? open_to_write(files) : -1;
    if (fd >= 0)
        files->telemetry_copy = stream_new(fd);
    if (files->telemetry_copy)
        stream_append(files->telemetry_copy, line, strlen(line));
    session_wake(files->session);
    free(line);
    cJSON_Delete(record);
}

void tap_telemetry_add_finding(struct tap_files *files, nanos stamp, cJSON *record)
{
    bool is_guest = files->directory && files->state != TAKEOVER_WRITING;
    int fd = is_guest ? open_stored(files, FINDINGS, O_WRONLY | O_CREAT | O_APPEND) : -1;
    if (fd >= 0) {
        char *line = line_of(stamp, record);
        if (write(fd, line, strlen(line)) < 0)
            mem_replace(&files->session->status.stacks_note, "they could not be added to the recording");
        close(fd);
        free(line);
    }
    tap_telemetry_add(files, stamp, record);
}
