#include "base/yaml.h"

#include <yaml.h>

#include "base/file.h"
#include "base/map.h"

/* What a value costs, so that an alias can be charged for its copy before the copy is made. */
struct cost {
    size_t values, bytes;
};

struct anchor {
    cJSON *value;
    struct cost cost;
    int height;
};

struct reader {
    yaml_parser_t parser;
    yaml_event_t event;
    const char *name, *text;
    struct error *error;
    struct map anchor_names;
    VEC(struct anchor) anchors;
    struct cost spent;
    int deepest;
    bool strict; /* about repeated keys */
};

static cJSON *read_value(struct reader *reader, int depth);

static int event_line(const struct reader *reader)
{
    return (int)reader->event.start_mark.line + 1;
}

static cJSON *refuse(struct reader *reader, const char *why)
{
    error_format(reader->error, STATUS_USAGE, "%s:%d: %s", reader->name, event_line(reader), why);
    return NULL;
}

static size_t line_at(const char *text, size_t offset)
{
    size_t line = 1;
    for (size_t at = 0; at < offset; at++)
        line += text[at] == '\n';
    return line;
}

static bool advance(struct reader *reader)
{
    const yaml_parser_t *parser = &reader->parser;
    yaml_event_delete(&reader->event);
    if (yaml_parser_parse(&reader->parser, &reader->event))
        return true;
    if (parser->error == YAML_READER_ERROR)
        return error_set(reader->error, STATUS_USAGE,
                         "%s:%zu: not valid YAML: %s. Remove the character, or save the file as UTF-8.", reader->name,
                         line_at(reader->text, parser->problem_offset), parser->problem);
    size_t line = parser->problem_mark.line + 1;
    return error_set(reader->error, STATUS_USAGE,
                     "%s:%zu: not valid YAML: %s%s%s. Check the indentation (spaces, not tabs) and the quotes there.",
                     reader->name, line, parser->problem ? parser->problem : "unreadable", parser->context ? " " : "",
                     parser->context ? parser->context : "");
}

static bool spend(struct reader *reader, struct cost cost, int depth)
{
    reader->spent.values += cost.values;
    reader->spent.bytes += cost.bytes;
    reader->deepest = MAX_OF(reader->deepest, depth);
    if (depth > YAML_MAX_DEPTH)
        return error_set(reader->error, STATUS_USAGE, "%s:%d: nested past the limit of %d levels. Flatten it.",
                         reader->name, event_line(reader), YAML_MAX_DEPTH);
    if (reader->spent.values > YAML_MAX_VALUES || reader->spent.bytes > YAML_MAX_EXPANDED)
        return error_set(reader->error, STATUS_USAGE,
                         "%s:%d: past the limit of %d values or %zu MiB with aliases expanded. Split the file, or use "
                         "fewer aliases.",
                         reader->name, event_line(reader), YAML_MAX_VALUES, YAML_MAX_EXPANDED >> 20);
    return true;
}

static bool at_block_scalar(const struct reader *reader)
{
    return reader->event.type == YAML_SCALAR_EVENT && (reader->event.data.scalar.style == YAML_LITERAL_SCALAR_STYLE ||
                                                       reader->event.data.scalar.style == YAML_FOLDED_SCALAR_STYLE);
}

static cJSON *read_scalar(struct reader *reader, int depth)
{
    const char *text = (const char *)reader->event.data.scalar.value,
               *tag = (const char *)reader->event.data.scalar.tag;
    bool typed = tag ? text_starts(tag, "tag:yaml.org,2002:") && !text_equal(tag, YAML_STR_TAG)
                     : reader->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
    if (!spend(reader, (struct cost){0, reader->event.data.scalar.length}, depth))
        return NULL;
    if (strlen(text) < reader->event.data.scalar.length || text_equal(tag, "tag:yaml.org,2002:binary"))
        return refuse(reader, "binary data and \\0 cannot be read. Write the value as text.");
    cJSON *value = typed ? yaml_type_scalar(text) : cJSON_CreateString(text);
    return value ? value : refuse(reader, "JSON cannot hold .inf or .nan. Put it in quotes.");
}

static cJSON *read_alias(struct reader *reader, int depth)
{
    const struct map_entry *known = map_find(&reader->anchor_names, slice_of((char *)reader->event.data.alias.anchor));
    if (!known)
        return refuse(reader, "this alias has no anchor. Define its &name earlier in the file.");
    const struct anchor *anchor = &reader->anchors.items[known->value];
    return spend(reader, anchor->cost, depth + anchor->height) ? cJSON_Duplicate(anchor->value, true) : NULL;
}

static cJSON *read_sequence(struct reader *reader, int depth)
{
    cJSON *array = cJSON_CreateArray();
    while (advance(reader)) {
        if (reader->event.type == YAML_SEQUENCE_END_EVENT)
            return array;
        cJSON *item = read_value(reader, depth + 1);
        if (!item)
            break;
        cJSON_AddItemToArray(array, item);
    }
    cJSON_Delete(array);
    return NULL;
}

/* A mapping being read. `known` keeps a mapping of many keys from taking quadratic time. */
struct mapping {
    cJSON *object;
    struct map known;
    struct map written; /* the line of each key that was not merged in */
    VEC(cJSON *) members;
};

static void put(struct mapping *mapping, const char *key, cJSON *value)
{
    size_t at = map_insert(&mapping->known, slice_of(key), mapping->members.count)->value;
    if (at >= mapping->members.count) {
        vec_push(&mapping->members, value);
    } else {
        cJSON_Delete(cJSON_DetachItemViaPointer(mapping->object, mapping->members.items[at]));
        mapping->members.items[at] = value;
    }
    cJSON_AddItemToObject(mapping->object, key, value);
}

static bool merge_one(struct reader *reader, struct mapping *mapping, cJSON *from)
{
    if (!cJSON_IsObject(from))
        return refuse(reader, "`<<` takes a mapping, or a list of mappings") != NULL;
    while (from->child) {
        cJSON *member = cJSON_DetachItemViaPointer(from, from->child);
        char *key = mem_strdup(member->string);
        put(mapping, key, member);
        free(key);
    }
    return true;
}

/* The first of a list wins. As in kubectl, and against the standard, merged keys also replace those before the `<<`. */
static bool merge(struct reader *reader, struct mapping *mapping, cJSON *from)
{
    if (!cJSON_IsArray(from))
        return merge_one(reader, mapping, from);
    VEC(cJSON *) parts = {0};
    bool ok = true;
    for (cJSON *part = from->child; part; part = part->next)
        vec_push(&parts, part);
    while (ok && parts.count)
        ok = merge_one(reader, mapping, parts.items[--parts.count]);
    vec_free(&parts);
    return ok;
}

static bool read_member(struct reader *reader, struct mapping *mapping, int depth)
{
    bool plain = reader->event.type == YAML_SCALAR_EVENT && reader->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
    cJSON *key = read_value(reader, depth + 1), *value = NULL;
    if (cJSON_IsArray(key) || cJSON_IsObject(key))
        refuse(reader, "a key must be a single word or string. Quote it if it holds { or [.");
    else if (key && advance(reader))
        value = read_value(reader, depth + 1);
    bool ok = value != NULL;
    if (ok && plain && text_equal(json_text(key, ""), "<<")) {
        ok = merge(reader, mapping, value);
        cJSON_Delete(value);
    } else if (ok) {
        char *name = cJSON_IsString(key) ? mem_strdup(key->valuestring) : cJSON_PrintUnformatted(key);
        if (!at_block_scalar(reader))
            value->valueint = key->valueint;
        const struct map_entry *known = reader->strict ? map_find(&mapping->written, slice_of(name)) : NULL;
        if (known)
            ok = yaml_mistake(reader->error, reader->name, key,
                              "\"%.80s\" is already set at line %zu. Remove one of the two.", name, known->value);
        else if (reader->strict)
            map_insert(&mapping->written, slice_of(name), (size_t)yaml_line(key));
        put(mapping, name, value);
        free(name);
    }
    cJSON_Delete(key);
    return ok;
}

static cJSON *read_mapping(struct reader *reader, int depth)
{
    struct mapping mapping = {.object = cJSON_CreateObject()};
    bool ok;
    while ((ok = advance(reader)) && reader->event.type != YAML_MAPPING_END_EVENT)
        if (!(ok = read_member(reader, &mapping, depth)))
            break;
    map_free(&mapping.known);
    map_free(&mapping.written);
    vec_free(&mapping.members);
    if (ok)
        return mapping.object;
    cJSON_Delete(mapping.object);
    return NULL;
}

static char *copy_anchor_name(const yaml_event_t *event)
{
    return mem_strdup((char *)(event->type == YAML_SCALAR_EVENT           ? event->data.scalar.anchor
                               : event->type == YAML_SEQUENCE_START_EVENT ? event->data.sequence_start.anchor
                               : event->type == YAML_MAPPING_START_EVENT  ? event->data.mapping_start.anchor
                                                                          : NULL));
}

static cJSON *read_value(struct reader *reader, int depth)
{
    struct cost before = reader->spent;
    int line = event_line(reader) + at_block_scalar(reader), deepest = reader->deepest;
    reader->deepest = depth;
    if (!spend(reader, (struct cost){1, 0}, depth))
        return NULL;
    char *anchor = copy_anchor_name(&reader->event);
    cJSON *value = reader->event.type == YAML_SCALAR_EVENT           ? read_scalar(reader, depth)
                   : reader->event.type == YAML_ALIAS_EVENT          ? read_alias(reader, depth)
                   : reader->event.type == YAML_SEQUENCE_START_EVENT ? read_sequence(reader, depth)
                                                                     : read_mapping(reader, depth);
    /* cJSON keeps numbers in valuedouble, which leaves this deprecated field free; copies carry it along. */
    if (value)
        value->valueint = line;
    if (value && anchor) {
        struct cost cost = {reader->spent.values - before.values, reader->spent.bytes - before.bytes};
        if (spend(reader, cost, depth)) {
            map_insert(&reader->anchor_names, slice_of(anchor), 0)->value = reader->anchors.count;
            vec_push(&reader->anchors, (struct anchor){cJSON_Duplicate(value, true), cost, reader->deepest - depth});
        } else {
            cJSON_Delete(value);
            value = NULL;
        }
    }
    reader->deepest = MAX_OF(reader->deepest, deepest);
    free(anchor);
    return value;
}

static bool read_documents(struct reader *reader, cJSON *documents)
{
    while (advance(reader)) {
        if (reader->event.type == YAML_STREAM_END_EVENT)
            return true;
        if (reader->event.type != YAML_DOCUMENT_START_EVENT)
            continue;
        cJSON *document = advance(reader) ? read_value(reader, 0) : NULL;
        if (!document)
            break;
        if (cJSON_IsNull(document))
            cJSON_Delete(document);
        else
            cJSON_AddItemToArray(documents, document);
    }
    return false;
}

/* libyaml compares each %TAG with all before it, and copies its prefix into every tag, so no limit would bound the
 * time.
 */
static bool check_directives(const char *name, const char *text, size_t length, struct error *error)
{
    for (const char *at = text; (at = memmem(at, length - (size_t)(at - text), "%TAG", 4)); at++)
        if (at == text || at[-1] == '\n' || at[-1] == '\r' || at[-1] & 0x80)
            return error_set(error, STATUS_USAGE, "%s:%zu: %%TAG directives cannot be read. Remove the line.", name,
                             line_at(text, (size_t)(at - text)));
    return true;
}

static cJSON *parse(const char *name, const char *text, size_t length, bool strict, struct error *error)
{
    size_t mark = slice_starts((struct slice){text, length}, "\xef\xbb\xbf") ? 3 : 0;
    struct reader reader = {.name = name, .text = text + mark, .error = error, .strict = strict};
    if (!check_directives(name, text, length, error))
        return NULL;
    if (length > YAML_MAX_BYTES || !yaml_parser_initialize(&reader.parser)) {
        error_format(error, STATUS_USAGE, "%s is larger than the limit of %zu MiB for YAML", name,
                     YAML_MAX_BYTES >> 20);
        return NULL;
    }
    yaml_parser_set_encoding(&reader.parser, YAML_UTF8_ENCODING);
    yaml_parser_set_input_string(&reader.parser, (const unsigned char *)reader.text, length - mark);
    cJSON *documents = cJSON_CreateArray();
    if (!read_documents(&reader, documents)) {
        cJSON_Delete(documents);
        documents = NULL;
    }
    vec_each (anchor, &reader.anchors)
        cJSON_Delete(anchor->value);
    vec_free(&reader.anchors);
    map_free(&reader.anchor_names);
    yaml_event_delete(&reader.event);
    yaml_parser_delete(&reader.parser);
    return documents;
}

cJSON *yaml_parse_all(const char *name, const char *text, size_t length, struct error *error)
{
    return parse(name, text, length, false, error);
}

bool yaml_is_file_name(const char *path)
{
    return text_ends(path, ".yaml") || text_ends(path, ".yml");
}

static cJSON *load(const char *path, bool strict, struct error *error)
{
    struct buf text = {0};
    cJSON *documents = NULL;
    if (file_read_text(path, YAML_MAX_BYTES, &text, error))
        documents = parse(path, buf_text(&text), text.length, strict, error);
    buf_free(&text);
    return documents;
}

cJSON *yaml_load_all(const char *path, struct error *error)
{
    return load(path, false, error);
}

static cJSON *only_mapping(const char *name, cJSON *documents, struct error *error)
{
    cJSON *mapping = NULL;
    if (!documents)
        return NULL;
    if (!documents->child)
        mapping = cJSON_CreateObject();
    else if (documents->child->next)
        yaml_mistake(error, name, documents->child->next, "expected one YAML document. Remove the `---` before this.");
    else if (!cJSON_IsObject(documents->child))
        yaml_mistake(error, name, documents->child,
                     "expected `key: value` pairs. Check that this is the file you meant.");
    else
        mapping = cJSON_DetachItemFromArray(documents, 0);
    cJSON_Delete(documents);
    return mapping;
}

cJSON *yaml_parse(const char *name, const char *text, size_t length, struct error *error)
{
    return only_mapping(name, parse(name, text, length, true, error), error);
}

cJSON *yaml_load(const char *path, struct error *error)
{
    return only_mapping(path, load(path, true, error), error);
}
