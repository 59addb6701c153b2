#include "s3/listing.h"

#include <ctype.h>
#include <expat.h>
#include <limits.h>

#define MAX_DEPTH 16
#define MAX_TEXT 16384
#define MAX_SIZE_DIGITS 18

struct reader {
    XML_Parser parser;
    struct s3_listing *listing;
    struct buf path, text; /* "/ListBucketResult/Contents/Key", and what that holds so far */
    int depth;
    bool is_listing, truncated, url_encoded, sized;
    const char *problem;
};

static void refuse(struct reader *reader, const char *problem)
{
    if (!reader->problem)
        reader->problem = problem;
    XML_StopParser(reader->parser, XML_FALSE);
}

static void on_start(void *context, const char *name, const char **attributes)
{
    struct reader *reader = context;
    (void)attributes;
    if (++reader->depth > MAX_DEPTH)
        refuse(reader, "it is nested too deeply");
    buf_printf(&reader->path, "/%s", name);
    buf_truncate(&reader->text, 0);
    reader->is_listing |= text_equal(reader->path.data, "/ListBucketResult");
    if (text_equal(reader->path.data, "/ListBucketResult/Contents")) {
        vec_push(&reader->listing->objects, (struct s3_object){0});
        reader->sized = false;
    }
}

static void on_text(void *context, const char *text, int length)
{
    struct reader *reader = context;
    if (reader->text.length + (size_t)length > MAX_TEXT)
        refuse(reader, "a value is too long");
    else
        buf_add(&reader->text, text, (size_t)length);
}

static void take_object_field(struct reader *reader, struct s3_object *object, const char *field, const char *text)
{
    size_t length = strlen(text);
    if (text_equal(field, "/Key"))
        mem_replace(&object->key, text);
    else if (text_equal(field, "/ETag"))
        mem_replace(&object->etag, text);
    else if (text_equal(field, "/LastModified"))
        timestamp_parse(text, length, &object->modified);
    else if (text_equal(field, "/Size")) {
        reader->sized = length > 0 && length <= MAX_SIZE_DIGITS && strspn(text, "0123456789") == length;
        object->size = strtoull(text, NULL, 10);
    } else if (!*field && (!object->key || !reader->sized))
        refuse(reader, "an object has no key or no size");
}

static void take_field(struct reader *reader, const char *path, const char *text)
{
    struct s3_listing *listing = reader->listing;
    if (text_starts(path, "/ListBucketResult/Contents") && listing->objects.count)
        take_object_field(reader, vec_last(&listing->objects), path + strlen("/ListBucketResult/Contents"), text);
    else if (text_equal(path, "/ListBucketResult/CommonPrefixes/Prefix"))
        strings_add(&listing->prefixes, text);
    else if (text_equal(path, "/ListBucketResult/IsTruncated"))
        reader->truncated = text_equal(text, "true");
    else if (text_equal(path, "/ListBucketResult/EncodingType"))
        reader->url_encoded = text_equal(text, "url");
    else if (text_equal(path, "/ListBucketResult/NextContinuationToken"))
        mem_replace(&listing->next, text);
    else if (text_equal(path, "/Error/Code"))
        mem_replace(&listing->code, text);
    else if (text_equal(path, "/Error/Message"))
        mem_replace(&listing->message, text);
    else if (text_equal(path, "/Error/Region"))
        mem_replace(&listing->region, text);
}

static void on_end(void *context, const char *name)
{
    struct reader *reader = context;
    take_field(reader, buf_text(&reader->path), buf_text(&reader->text));
    buf_truncate(&reader->path, reader->path.length - strlen(name) - 1);
    buf_truncate(&reader->text, 0);
    reader->depth--;
}

/* S3 sends none, and entities declared in one can expand without bound. */
static void on_doctype(void *context, const char *name, const char *system, const char *public, int has_subset)
{
    (void)name, (void)system, (void)public, (void)has_subset;
    refuse(context, "it declares a document type");
}

/* In place. %00 stays as it is, since no name can hold it. */
static void decode_url(char *text)
{
    for (const char *from = text;; from++, text++) {
        bool escape = from[0] == '%' && isxdigit((unsigned char)from[1]) && isxdigit((unsigned char)from[2]);
        if (escape && !text_starts(from, "%00")) {
            *text = (char)strtol((char[]){from[1], from[2], '\0'}, NULL, 16);
            from += 2;
        } else if (!(*text = (char)(*from == '+' ? ' ' : *from))) {
            return;
        }
    }
}

static const char *finish_page(const struct reader *reader)
{
    struct s3_listing *listing = reader->listing;
    if (!reader->is_listing)
        return listing->code ? listing->code : "it is some other document";
    if (reader->truncated && (!listing->next || !*listing->next))
        return "it is cut short, with no token for the rest";
    if (!reader->truncated)
        mem_replace(&listing->next, NULL);
    if (reader->url_encoded) {
        vec_each (object, &listing->objects)
            decode_url(object->key);
        vec_each (prefix, &listing->prefixes)
            decode_url(*prefix);
    }
    return NULL;
}

bool s3_listing_parse(struct slice xml, struct s3_listing *listing, struct error *error)
{
    struct reader reader = {.parser = XML_ParserCreate(NULL), .listing = listing};
    if (!reader.parser)
        return error_set(error, STATUS_FAILED, "no memory to read S3's listing");
    XML_SetUserData(reader.parser, &reader);
    XML_SetElementHandler(reader.parser, on_start, on_end);
    XML_SetCharacterDataHandler(reader.parser, on_text);
    XML_SetStartDoctypeDeclHandler(reader.parser, on_doctype);
    if (XML_Parse(reader.parser, xml.data, (int)MIN_OF(xml.length, (size_t)INT_MAX), XML_TRUE) != XML_STATUS_OK)
        refuse(&reader, XML_ErrorString(XML_GetErrorCode(reader.parser)));
    const char *problem = reader.problem ? reader.problem : finish_page(&reader);
    XML_ParserFree(reader.parser);
    buf_free(&reader.path);
    buf_free(&reader.text);
    return !problem || error_set(error, STATUS_FAILED, "S3's reply is not a listing: %s", problem);
}

void s3_listing_free(struct s3_listing *listing)
{
    vec_each (object, &listing->objects) {
        free(object->key);
        free(object->etag);
    }
    vec_free(&listing->objects);
    strings_free(&listing->prefixes);
    free(listing->next);
    free(listing->code);
    free(listing->message);
    free(listing->region);
    *listing = (struct s3_listing){0};
}
