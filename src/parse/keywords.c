/* A keyword of seven bytes or more covers one whole aligned group of four, wherever it lies. So the scan hashes only
 * every fourth position, against a table that holds four neighbouring groups of each keyword. Shorter keywords need a
 * look at every position, which is skipped when there are none. */
#include "parse/keywords.h"

#include "base/vec.h"

enum { GRAM = 4, LONG_WORD = 2 * GRAM - 1, TABLE_BITS = 14, SHORT_BITS = 12 };

struct entry {
    char *word;
    uint32_t length, offset; /* the hashed bytes start at `offset` */
    unsigned number;
    uint16_t next; /* in the same slot; entries are numbered from 1 */
};

struct keywords {
    VEC(struct entry) entries;
    uint16_t by_gram[1U << TABLE_BITS], by_pair[1U << SHORT_BITS], by_first[256], by_byte[256];
    bool any_long, any_pair, any_byte;
};

static inline unsigned gram_slot(const char *text)
{
    uint32_t gram;
    memcpy(&gram, text, sizeof gram);
    return gram * 0x9E3779B1U >> (32 - TABLE_BITS);
}

static inline unsigned pair_slot(const char *text)
{
    return ((unsigned char)text[0] * 61U + (unsigned char)text[1]) & ((1U << SHORT_BITS) - 1);
}

struct keywords *keywords_new(void)
{
    return mem_alloc(sizeof(struct keywords));
}

void keywords_free(struct keywords *keywords)
{
    if (!keywords)
        return;
    vec_each (entry, &keywords->entries)
        free(entry->word);
    vec_free(&keywords->entries);
    free(keywords);
}

static void link_entry(struct keywords *keywords, uint16_t *slot, const char *word, size_t offset, unsigned number)
{
    vec_push(&keywords->entries,
             (struct entry){mem_strdup(word), (uint32_t)strlen(word), (uint32_t)offset, number, *slot});
    *slot = (uint16_t)keywords->entries.count;
}

void keywords_add(struct keywords *keywords, const char *word, bool anchored, unsigned number)
{
    size_t length = strlen(word);
    if (anchored) {
        link_entry(keywords, &keywords->by_first[(unsigned char)word[0]], word, 0, number);
    } else if (length >= LONG_WORD) {
        keywords->any_long = true;
        for (size_t offset = 0; offset < GRAM; offset++)
            link_entry(keywords, &keywords->by_gram[gram_slot(word + offset)], word, offset, number);
    } else if (length > 1) {
        keywords->any_pair = true;
        link_entry(keywords, &keywords->by_pair[pair_slot(word)], word, 0, number);
    } else {
        keywords->any_byte = true;
        link_entry(keywords, &keywords->by_byte[(unsigned char)word[0]], word, 0, number);
    }
}

static bool confirm(const struct keywords *keywords, unsigned first, struct slice line, size_t at, uint64_t *bits)
{
    bool found = false;
    for (unsigned next = first; next;) {
        const struct entry *entry = &keywords->entries.items[next - 1];
        next = entry->next;
        if (at < entry->offset || at - entry->offset + entry->length > line.length)
            continue;
        const char *start = line.data + at - entry->offset;
        if (start[entry->length - 1] == entry->word[entry->length - 1] &&
            memcmp(start, entry->word, entry->length) == 0) {
            bits[entry->number / 64] |= (uint64_t)1 << entry->number % 64;
            found = true;
        }
    }
    return found;
}

bool keywords_scan(const struct keywords *keywords, struct slice line, uint64_t *bits)
{
    unsigned first = line.length ? keywords->by_first[(unsigned char)line.data[0]] : 0;
    bool found = first && confirm(keywords, first, line, 0, bits);
    if (keywords->any_long)
        for (size_t at = 0; at + GRAM <= line.length; at += GRAM)
            if (__builtin_expect((first = keywords->by_gram[gram_slot(line.data + at)]) != 0, 0))
                found |= confirm(keywords, first, line, at, bits);
    if (keywords->any_pair)
        for (size_t at = 0; at + 1 < line.length; at++)
            if (__builtin_expect((first = keywords->by_pair[pair_slot(line.data + at)]) != 0, 0))
                found |= confirm(keywords, first, line, at, bits);
    if (keywords->any_byte)
        for (size_t at = 0; at < line.length; at++)
            found |= confirm(keywords, keywords->by_byte[(unsigned char)line.data[at]], line, at, bits);
    return found;
}
