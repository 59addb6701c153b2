#include "profile/protobuf.h"

enum { WIRE_VARINT = 0, WIRE_64_BITS = 1, WIRE_BYTES = 2, WIRE_32_BITS = 5 };

static enum protobuf_result read_varint(struct slice bytes, size_t *at, uint64_t *value)
{
    *value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        if (*at == bytes.length)
            return PROTOBUF_SHORT;
        unsigned char byte = (unsigned char)bytes.data[(*at)++];
        *value |= (uint64_t)(byte & 0x7FU) << shift;
        if (byte < 0x80)
            return PROTOBUF_FIELD;
    }
    return PROTOBUF_BAD;
}

enum protobuf_result protobuf_next(struct slice *rest, struct protobuf_field *field)
{
    size_t at = 0;
    uint64_t tag, length = 0;
    enum protobuf_result result = read_varint(*rest, &at, &tag);
    if (result != PROTOBUF_FIELD)
        return result;
    uint64_t wire = tag & 7U;
    *field = (struct protobuf_field){.number = tag >> 3U};
    if (wire == WIRE_VARINT || wire == WIRE_BYTES)
        result = read_varint(*rest, &at, wire == WIRE_VARINT ? &field->value : &length);
    else if (wire == WIRE_64_BITS || wire == WIRE_32_BITS)
        length = wire == WIRE_64_BITS ? 8 : 4;
    else
        return PROTOBUF_BAD;
    if (!field->number)
        return PROTOBUF_BAD;
    if (result != PROTOBUF_FIELD)
        return result;
    if (length > rest->length - at)
        return PROTOBUF_SHORT;
    if (wire == WIRE_BYTES)
        field->bytes = (struct slice){rest->data + at, length};
    *rest = slice_after(*rest, at + length);
    return PROTOBUF_FIELD;
}

struct protobuf_field protobuf_find(struct slice message, uint64_t number)
{
    struct protobuf_field found = {0};
    for (struct protobuf_field field; protobuf_next(&message, &field) == PROTOBUF_FIELD;)
        if (field.number == number)
            found = field;
    return found;
}

void protobuf_pair(struct slice entry, struct slice *key, struct slice *value)
{
    *key = *value = (struct slice){0};
    for (struct protobuf_field field; protobuf_next(&entry, &field) == PROTOBUF_FIELD;)
        if (field.number <= 2)
            *(field.number == 1 ? key : value) = field.bytes;
}

bool protobuf_decimal(struct slice text, uint64_t *number)
{
    *number = 0;
    for (size_t at = 0; at < text.length; at++) {
        unsigned digit = (unsigned)(unsigned char)text.data[at] - '0';
        if (digit > 9 || *number > (UINT64_MAX - digit) / 10)
            return false;
        *number = *number * 10 + digit;
    }
    return text.length > 0;
}
