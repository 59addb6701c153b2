/* The fields of a protocol buffer, one at a time and with no schema. */
#ifndef RFTOP_PROFILE_PROTOBUF_H
#define RFTOP_PROFILE_PROTOBUF_H

#include "base/text.h"

struct protobuf_field {
    uint64_t number;
    uint64_t value;     /* of a varint; else 0 */
    struct slice bytes; /* of a string or a message; else absent */
};

enum protobuf_result {
    PROTOBUF_FIELD,
    PROTOBUF_SHORT, /* the bytes end before a whole field does */
    PROTOBUF_BAD,
};

/* Takes the first field off `rest`, which is left as it was unless the result is PROTOBUF_FIELD. */
enum protobuf_result protobuf_next(struct slice *rest, struct protobuf_field *field);
/* The last field of that number in a message; a zeroed one if there is none. */
struct protobuf_field protobuf_find(struct slice message, uint64_t number);
/* Splits an entry of a map of strings. A part that is missing is absent. */
void protobuf_pair(struct slice entry, struct slice *key, struct slice *value);
/* Neuron's files keep numbers in such maps as decimal text. False for anything else. */
bool protobuf_decimal(struct slice text, uint64_t *number);

#endif
