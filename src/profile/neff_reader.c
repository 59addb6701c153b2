#include "profile/neff_reader.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <math.h>
#include <unistd.h>

#include "base/json.h"
#include "base/unpacker.h"
#include "profile/protobuf.h"

enum { HEADER_BYTES = 1024, VERSION_AT = 0, HEADER_SIZE_AT = 8, UUID_AT = 204, CORES_AT = 552, KNOWN_VERSION = 2 };
enum { DEBUG_INSTRUCTION = 3, DEBUG_PATH = 5, INSTRUCTION_ATTRIBUTE = 7 };
enum { PIECE_BYTES = 64 << 10, MOST_DIMENSIONS = 16, MOST_TENSORS = 4096, MOST_CORES = 64 };

enum member { MEMBER_NONE, MEMBER_OTHER, MEMBER_DEBUG, MEMBER_SIGNATURE, MEMBER_INFO, MEMBER_KELF };

/* A debug member lists its paths after its instructions, so lines are counted by the path's index until it ends. */
struct indexed_line {
    uint32_t path, line;
};

struct neff_reader {
    struct neff_profile *profile;
    struct neff_graph *graph;
    struct unpacker *input; /* NULL once there is no more to read */
    uint64_t unpacked;
    enum member member;
    struct buf held;
    struct map counts; /* of this member's instructions, by struct indexed_line */
    VEC(const char *) paths;
    struct map files, places; /* every path; indexes into graph.lines, by file and line */
    bool has_signature;
    strings problems;
};

static void complain(struct neff_reader *reader, const char *format, ...) PRINTF_LIKE(2, 3);
static void complain(struct neff_reader *reader, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *problem = mem_vprintf(format, arguments);
    va_end(arguments);
    bool said = false;
    vec_each (earlier, &reader->problems)
        said |= text_equal(*earlier, problem);
    if (!said)
        strings_add(&reader->problems, problem);
    free(problem);
}

static uint64_t little_endian(const unsigned char *bytes, size_t count)
{
    uint64_t word = 0;
    memcpy(&word, bytes, count);
    return LOW_FIRST(word);
}

static bool read_header(struct neff_reader *reader, int fd)
{
    unsigned char header[HEADER_BYTES];
    struct neff_graph *graph = reader->graph;
    if (pread(fd, header, sizeof header, 0) != HEADER_BYTES ||
        little_endian(header + HEADER_SIZE_AT, 8) != HEADER_BYTES) {
        complain(reader, "it does not start with a NEFF's header of %d bytes", HEADER_BYTES);
        return false;
    }
    uint64_t version = little_endian(header + VERSION_AT, 8), cores = little_endian(header + CORES_AT, 4);
    if (version != KNOWN_VERSION) {
        complain(reader, "its package version is %" PRIu64 " and only %d is known, so its header was not read", version,
                 KNOWN_VERSION);
        return true;
    }
    for (size_t at = 0; at < NEFF_UUID_DIGITS / 2; at++)
        snprintf(graph->uuid + 2 * at, 3, "%02x", header[UUID_AT + at]);
    graph->cores = cores && cores <= MOST_CORES ? (double)cores : NAN;
    return true;
}

/* ---- The JSON members ---- */

static const char *keep(struct neff_reader *reader, const char *text)
{
    return neff_profile_text(reader->profile, slice_of(text));
}

static void add_tensor(struct neff_reader *reader, neff_tensors *tensors, const char *name, const char *dtype,
                       const cJSON *dimensions)
{
    struct buf shape = {0};
    const cJSON *size;
    bool known = cJSON_IsArray(dimensions) && cJSON_GetArraySize(dimensions) <= MOST_DIMENSIONS;
    cJSON_ArrayForEach (size, dimensions)
        if ((known = known && cJSON_IsNumber(size)))
            buf_printf(&shape, "%s%.15g", shape.length ? "x" : "", size->valuedouble);
    const char *text = shape.length ? shape.data : "scalar";
    if (tensors->count < MOST_TENSORS)
        vec_push(tensors,
                 (struct neff_tensor){keep(reader, name), keep(reader, dtype), keep(reader, known ? text : NULL)});
    else
        complain(reader, "only its first %d inputs and outputs were read", MOST_TENSORS);
    buf_free(&shape);
}

/* The entry of one of neff.json's lists of attributes that is `count` from its end. */
static const cJSON *last_entries(const cJSON *attribute, int count)
{
    const cJSON *list = cJSON_GetArrayItem(attribute, 1);
    return cJSON_GetArrayItem(list, cJSON_GetArraySize(list) - count);
}

/* The signature lists no outputs. They are the last of all the tensors, and each core of a pair names them again. */
static void read_outputs(struct neff_reader *reader, const cJSON *root)
{
    const cJSON *nodes = json_at(root, "nodes");
    int count = cJSON_GetArraySize(json_at(root, "heads"));
    const cJSON *names = json_at(cJSON_GetArrayItem(nodes, cJSON_GetArraySize(nodes) - 1), "output_names");
    const cJSON *name = cJSON_GetArraySize(names) == count ? cJSON_GetArrayItem(names, 0) : NULL;
    const cJSON *shape = last_entries(json_at(root, "attrs.shape"), count);
    const cJSON *dtype = last_entries(json_at(root, "attrs.dltype"), count);
    struct map seen = {0};
    if (!shape || !dtype)
        complain(reader, "its neff.json does not give its outputs");
    for (size_t at = 0; shape && dtype;
         at++, shape = shape->next, dtype = dtype->next, name = name ? name->next : NULL) {
        const char *text = json_text(name, "");
        if (!text || map_insert(&seen, slice_of(text), at)->value == at)
            add_tensor(reader, &reader->graph->outputs, text, json_text(dtype, ""), shape);
    }
    map_free(&seen);
}

static void read_json(struct neff_reader *reader)
{
    cJSON *root = json_parse(buf_text(&reader->held), reader->held.length, &(struct error){0});
    const cJSON *inputs = json_at(root, "metadata.signatures.default.inputs"), *input;
    if (reader->member == MEMBER_INFO) {
        reader->graph->compiler = keep(reader, json_text(root, "tool_version"));
    } else if (reader->member == MEMBER_KELF) {
        reader->graph->target = keep(reader, json_text(root, "target"));
    } else if (cJSON_IsObject(inputs) && !reader->has_signature) {
        reader->has_signature = true;
        cJSON_ArrayForEach (input, inputs)
            add_tensor(reader, &reader->graph->inputs, input->string, json_text(input, "dtype"),
                       json_at(input, "shape"));
        read_outputs(reader, root);
    }
    cJSON_Delete(root);
}

/* ---- The debug members ---- */

static void count_instruction(struct neff_reader *reader, struct slice instruction)
{
    uint64_t path = 0, line = 0;
    bool has_path = false, has_line = false;
    reader->graph->instructions++;
    for (struct protobuf_field field; protobuf_next(&instruction, &field) == PROTOBUF_FIELD;) {
        struct slice key, value;
        if (field.number != INSTRUCTION_ATTRIBUTE)
            continue;
        protobuf_pair(field.bytes, &key, &value);
        if (slice_is(key, "kernel_file"))
            has_path = protobuf_decimal(value, &path) && path <= UINT32_MAX;
        else if (slice_is(key, "kernel_line"))
            has_line = protobuf_decimal(value, &line) && line && line <= UINT32_MAX;
    }
    if (!has_path || !has_line)
        return;
    struct indexed_line place = {(uint32_t)path, (uint32_t)line};
    struct slice key = {(const char *)&place, sizeof place};
    if (reader->counts.count < NEFF_MAX_LINES || map_find(&reader->counts, key))
        map_insert(&reader->counts, key, 0)->value++;
    else
        complain(reader, "only its first %d source lines were counted", NEFF_MAX_LINES);
}

static void add_path(struct neff_reader *reader, struct slice path)
{
    if (reader->paths.count == NEFF_MAX_PATHS)
        return;
    const char *kept =
        path.length && reader->files.count < NEFF_MAX_PATHS ? neff_profile_text(reader->profile, path) : NULL;
    if (kept)
        map_insert(&reader->files, slice_of(kept), 0);
    vec_push(&reader->paths, kept);
}

/* Returns false if the rest of the member cannot be read. */
static bool read_debug(struct neff_reader *reader)
{
    struct slice rest = {reader->held.data, reader->held.length};
    struct protobuf_field field;
    enum protobuf_result result;
    while ((result = protobuf_next(&rest, &field)) == PROTOBUF_FIELD)
        if (field.number == DEBUG_INSTRUCTION && field.bytes.data)
            count_instruction(reader, field.bytes);
        else if (field.number == DEBUG_PATH)
            add_path(reader, field.bytes);
    buf_drop_front(&reader->held, reader->held.length - rest.length);
    return result == PROTOBUF_SHORT && rest.length <= NEFF_MAX_FIELD;
}

static bool is_compilers_own(const char *path)
{
    static const char *const globs[] = {"*/neuronxcc/*",
                                        "*/neuronxcc-*",
                                        "*/neuroncc_compile_workdir/*",
                                        "*/neuron-compile-cache/*",
                                        "*penguin*.py",
                                        "*.mlir",
                                        "*/neuronx-cc/*",
                                        "/tmp/tmp*",
                                        "/tmp/nki_*",
                                        "/tmp/torchinductor_*",
                                        "<*"};
    for (size_t at = 0; at < COUNT_OF(globs); at++)
        if (fnmatch(globs[at], path, 0) == 0)
            return true;
    return false;
}

static void add_line(struct neff_reader *reader, struct indexed_line place, size_t count)
{
    struct neff_graph *graph = reader->graph;
    const char *file = place.path < reader->paths.count ? reader->paths.items[place.path] : NULL;
    const uint64_t words[] = {(uintptr_t)file, place.line};
    struct slice key = {(const char *)words, sizeof words};
    if (!file) {
        complain(reader, "some of its instructions name a file that it does not list");
    } else if (graph->lines.count == NEFF_MAX_LINES && !map_find(&reader->places, key)) {
        complain(reader, "only its first %d source lines were counted", NEFF_MAX_LINES);
    } else {
        size_t at = map_insert(&reader->places, key, graph->lines.count)->value;
        if (at == graph->lines.count)
            vec_push(&graph->lines, (struct source_line){file, place.line, 0, is_compilers_own(file)});
        graph->lines.items[at].instructions += (uint32_t)count;
        graph->instructions_with_line += (double)count;
    }
}

/* ---- The archive ---- */

static void begin_member(struct neff_reader *reader, const char *path)
{
    path = !path ? "" : text_starts(path, "./") ? path + 2 : path;
    reader->member = fnmatch("sg*/debug_info_backend_*.dbg", path, 0) == 0 ? MEMBER_DEBUG
                     : text_equal(path, "neff.json")                       ? MEMBER_SIGNATURE
                     : text_equal(path, "info.json")                       ? MEMBER_INFO
                     : text_equal(path, "kelf-0.json")                     ? MEMBER_KELF
                                                                           : MEMBER_OTHER;
    if (reader->member == MEMBER_DEBUG && isnan(reader->graph->instructions))
        reader->graph->instructions = reader->graph->instructions_with_line = 0;
}

static void end_member(struct neff_reader *reader)
{
    if (reader->member > MEMBER_DEBUG)
        read_json(reader);
    else if (reader->member == MEMBER_DEBUG && reader->held.length)
        complain(reader, "a debug member is cut off or in an unknown form, so its counts are partial");
    for (size_t at = 0; at < reader->counts.capacity; at++) {
        const struct map_entry *entry = &reader->counts.slots[at];
        struct indexed_line place;
        if (!entry->key)
            continue;
        memcpy(&place, entry->key, sizeof place);
        add_line(reader, place, entry->value);
    }
    map_free(&reader->counts);
    reader->counts = (struct map){0};
    reader->paths.count = 0;
    buf_truncate(&reader->held, 0);
    reader->member = MEMBER_NONE;
}

static void stop(struct neff_reader *reader, const char *trouble)
{
    if (trouble)
        complain(reader, "it cannot be unpacked to its end (%s), so it may hold more than is shown", trouble);
    end_member(reader);
    unpacker_free(reader->input);
    reader->input = NULL;
}

/* Members of no interest are read through too, since libarchive would skip a large one in a single long call. */
static void read_piece(struct neff_reader *reader)
{
    la_ssize_t got = libarchive.read_data(reader->input->archive, buf_reserve(&reader->held, PIECE_BYTES), PIECE_BYTES);
    buf_commit(&reader->held, got > 0 && reader->member != MEMBER_OTHER ? (size_t)got : 0);
    reader->unpacked += (uint64_t)MAX_OF(got, 0);
    if (got < 0) {
        stop(reader, unpacker_trouble(reader->input, true));
    } else if (reader->unpacked > NEFF_MAX_UNPACKED) {
        stop(reader, "it is over the limit of 8 GiB");
    } else if (!got) {
        end_member(reader);
    } else if (reader->member == MEMBER_DEBUG ? !read_debug(reader) : reader->held.length > NEFF_MAX_JSON) {
        end_member(reader);
        reader->member = MEMBER_OTHER;
    }
}

bool neff_reader_step(struct neff_reader *reader)
{
    struct archive_entry *entry;
    if (!reader->input)
        return false;
    if (reader->member != MEMBER_NONE) {
        read_piece(reader);
        return true;
    }
    int result = libarchive.read_next_header(reader->input->archive, &entry);
    if (result != ARCHIVE_OK && result != ARCHIVE_WARN)
        stop(reader, unpacker_trouble(reader->input, result != ARCHIVE_EOF));
    else if (libarchive.format(reader->input->archive) == ARCHIVE_FORMAT_RAW)
        stop(reader, "what follows its header is not a tar archive");
    else
        begin_member(reader, libarchive.entry_pathname(entry));
    return true;
}

struct neff_reader *neff_reader_new(struct neff_profile *profile, const char *id, int fd)
{
    struct neff_reader *reader = mem_alloc(sizeof *reader);
    struct error error = {0};
    reader->profile = profile;
    reader->graph = mem_alloc(sizeof *reader->graph);
    *reader->graph = (struct neff_graph){.id = keep(reader, id),
                                         .size_bytes = (double)lseek(fd, 0, SEEK_END),
                                         .cores = NAN,
                                         .instructions = NAN,
                                         .instructions_with_line = NAN};
    if (!read_header(reader, fd) || lseek(fd, HEADER_BYTES, SEEK_SET) < 0) {
        reader->has_signature = true; /* its lack is not worth a second complaint */
        close(fd);
    } else if (!(reader->input = unpacker_new(fd, &error))) {
        complain(reader, "%s", error.message);
    } else {
        libarchive.read_support_format_tar(reader->input->archive);
        if (unpacker_start(reader->input) != ARCHIVE_OK)
            stop(reader, unpacker_trouble(reader->input, true));
    }
    return reader;
}

static int compare_lines(const void *left, const void *right)
{
    const struct source_line *a = left, *b = right;
    if (a->instructions != b->instructions)
        return a->instructions > b->instructions ? -1 : 1;
    return source_line_order(a, b);
}

struct neff_graph *neff_reader_finish(struct neff_reader *reader)
{
    struct neff_graph *graph = reader->graph;
    struct buf problem = {0};
    stop(reader, NULL);
    if (!reader->has_signature)
        complain(reader, "it has no readable neff.json of up to 2 MiB, which gives the shapes");
    vec_each (each, &reader->problems)
        buf_printf(&problem, "%s%s", problem.length ? "; " : "", *each);
    graph->problem = keep(reader, problem.data);
    vec_sort(&graph->lines, compare_lines);
    buf_free(&problem);
    buf_free(&reader->held);
    vec_free(&reader->paths);
    map_free(&reader->files);
    map_free(&reader->places);
    strings_free(&reader->problems);
    free(reader);
    return graph;
}
