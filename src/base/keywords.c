/* A keyword of seven bytes or more covers one whole aligned group of four, wherever it lies. So the scan hashes only
 * every fourth position, against a table that holds four neighbouring groups of each keyword. Shorter keywords are
 * found by three bytes at every position, or by single bytes; each of those scans is skipped if it has none.
 */
#include "base/keywords.h"

enum {
    GRAM = 4,
    LONG_WORD = 2 * GRAM - 1,
    WIDE_GRAM = 2 * GRAM,
    SHORT_GRAM = 3,
    SIEVE_BITS = 14,
    FILTER_BITS = 15,
    TABLE_BITS = 12,
    BATCH = 64
};

struct entry {
    const char *word;
    uint32_t length, offset; /* the hashed bytes start at `offset` */
    uint16_t number;
    uint16_t next; /* in the same slot; entries are numbered from 1 */
    char first, last;
};

struct word {
    char *text;
    unsigned number;
    bool anchored;
};

struct keywords {
    VEC(struct word) words;
    VEC(struct entry) entries;
    /* A false hit costs a mispredicted branch, so a flag for each of very many hashes stands before the table. */
    uint8_t filter[1U << FILTER_BITS];
    uint8_t sieve[1U << SIEVE_BITS]; /* each group of four again, with four more of its word if there are as many */
    uint16_t by_hash[1U << TABLE_BITS], by_first[256], by_byte[256];
    bool any_long, any_short, any_byte;
};

static inline uint32_t hash_of(const char *text, size_t width)
{
    uint32_t gram = 0;
    uint16_t pair;
    if (width == GRAM) {
        memcpy(&gram, text, GRAM);
    } else {
        memcpy(&pair, text, sizeof pair);
        gram = pair | (uint32_t)(unsigned char)text[2] << 16U;
    }
    return gram * 0x9E3779B1U >> (32 - FILTER_BITS);
}

static inline uint32_t slot_of(const char *text, size_t width)
{
    return hash_of(text, width) >> (FILTER_BITS - TABLE_BITS);
}

static inline size_t sieve_slot(const char *text, size_t width)
{
    uint64_t gram = 0;
    memcpy(&gram, text, width);
    return (size_t)(gram * 0x9E3779B97F4A7C15U >> (64 - SIEVE_BITS));
}

/* How far apart the groups of that width are looked at. */
static inline size_t stride_of(size_t width)
{
    return width == GRAM ? GRAM : 1;
}

struct keywords *keywords_new(void)
{
    return mem_alloc(sizeof(struct keywords));
}

void keywords_free(struct keywords *keywords)
{
    if (!keywords)
        return;
    vec_each (word, &keywords->words)
        free(word->text);
    vec_free(&keywords->words);
    vec_free(&keywords->entries);
    free(keywords);
}

static void link_entry(struct keywords *keywords, uint16_t *slot, const char *word, size_t offset, unsigned number)
{
    size_t length = strlen(word);
    vec_push(&keywords->entries, (struct entry){word, (uint32_t)length, (uint32_t)offset, (uint16_t)number, *slot,
                                                word[0], word[length - 1]});
    *slot = (uint16_t)keywords->entries.count;
}

/* A guess at how often a group is met. Pieces of lower-case words are everywhere; a group with a capital, or with the
 * end of one word and the start of another, is not. */
static int commonness(const char *group, size_t width)
{
    int common = 8;
    for (size_t at = 0; at < width; at++) {
        bool inside = at > 0 && at + 1 < width;
        if (group[at] < 'a' || group[at] > 'z')
            common = inside || (group[at] >= 'A' && group[at] <= 'Z') ? common / 4 : common * 3 / 4;
    }
    return common;
}

/* Where the word's neighbouring groups will be met least often. */
static size_t rarest_stretch(const char *word, size_t width)
{
    size_t best = 0;
    int least = INT32_MAX;
    for (size_t start = 0; start + stride_of(width) + width - 1 <= strlen(word); start++) {
        int common = 0;
        for (size_t at = start; at < start + stride_of(width); at++)
            common += commonness(word + at, width);
        if (common < least) {
            least = common;
            best = start;
        }
    }
    return best;
}

static void add_groups(struct keywords *keywords, const char *word, size_t width, unsigned number)
{
    size_t start = rarest_stretch(word, width);
    for (size_t offset = start; offset < start + stride_of(width); offset++) {
        const char *group = word + offset;
        keywords->filter[hash_of(group, width)] = 1;
        if (width == GRAM)
            keywords->sieve[strlen(group) >= WIDE_GRAM ? sieve_slot(group, WIDE_GRAM)
                            : offset >= GRAM           ? sieve_slot(group - GRAM, WIDE_GRAM)
                                                       : sieve_slot(group, GRAM)] = 1;
        link_entry(keywords, &keywords->by_hash[slot_of(group, width)], word, offset, number);
    }
}

void keywords_add(struct keywords *keywords, const char *word, bool anchored, unsigned number)
{
    size_t length = strlen(word);
    vec_push(&keywords->words, (struct word){mem_strdup(word), number, anchored});
    word = vec_back(&keywords->words)->text;
    if (anchored) {
        link_entry(keywords, &keywords->by_first[(unsigned char)word[0]], word, 0, number);
    } else if (length >= LONG_WORD) {
        keywords->any_long = true;
        add_groups(keywords, word, GRAM, number);
    } else if (length >= SHORT_GRAM) {
        keywords->any_short = true;
        add_groups(keywords, word, SHORT_GRAM, number);
    } else {
        keywords->any_byte = true;
        link_entry(keywords, &keywords->by_byte[(unsigned char)word[0]], word, 0, number);
    }
}

struct keywords *keywords_subset(const struct keywords *keywords, const uint64_t *bits)
{
    struct keywords *subset = keywords_new();
    vec_each (word, &keywords->words)
        if (word->anchored || bits[word->number / 64] >> word->number % 64 & 1)
            keywords_add(subset, word->text, word->anchored, word->number);
    return subset;
}

/* Where what is found goes: one of the two. */
struct sink {
    uint64_t *bits;
    struct keyword_finds *finds;
};

static void set_bit(uint64_t *bits, unsigned number)
{
    bits[number / 64] |= (uint64_t)1 << number % 64;
}

static inline bool confirm(const struct keywords *keywords, unsigned first, struct slice line, size_t at,
                           struct sink sink)
{
    bool found = false;
    for (unsigned next = first; next;) {
        const struct entry *entry = &keywords->entries.items[next - 1];
        next = entry->next;
        if (at < entry->offset || at - entry->offset + entry->length > line.length)
            continue;
        const char *start = line.data + at - entry->offset;
        if (start[entry->length - 1] == entry->last && start[0] == entry->first &&
            memcmp(start, entry->word, entry->length) == 0) {
            if (sink.finds)
                vec_push(&sink.finds->all,
                         (struct keyword_find){(uint32_t)(start - line.data), entry->length, entry->number});
            else
                set_bit(sink.bits, entry->number);
            found = true;
        }
    }
    return found;
}

/* A bit for each of `count` groups, set if it may be a keyword's. It has no branch to mispredict. */
__attribute__((always_inline)) static inline uint64_t filter_groups(const uint8_t *filter, const char *text,
                                                                    size_t count, size_t width)
{
    uint64_t hits = 0;
#pragma GCC unroll 16
    while (count--)
        hits = 2 * hits + filter[hash_of(text + count * stride_of(width), width)];
    return hits;
}

__attribute__((always_inline)) static inline bool scan_groups(const struct keywords *keywords, struct slice text,
                                                              size_t width, struct sink sink)
{
    size_t stride = stride_of(width), groups = text.length < width ? 0 : (text.length - width) / stride + 1;
    bool found = false;
    for (size_t first = 0; first < groups; first += BATCH) {
        const char *batch = text.data + first * stride;
        uint64_t hits = groups - first >= BATCH ? filter_groups(keywords->filter, batch, BATCH, width)
                                                : filter_groups(keywords->filter, batch, groups - first, width);
        for (; hits; hits &= hits - 1) {
            size_t at = (first + (size_t)__builtin_ctzll(hits)) * stride;
            found |= confirm(keywords, keywords->by_hash[slot_of(text.data + at, width)], text, at, sink);
        }
    }
    return found;
}

/* Whether the group at `at`, which has four bytes on either side, may with one of those be part of a keyword. */
static inline bool passes_sieve(const struct keywords *keywords, const char *at)
{
    return keywords->sieve[sieve_slot(at, GRAM)] | keywords->sieve[sieve_slot(at, WIDE_GRAM)] |
           keywords->sieve[sieve_slot(at - GRAM, WIDE_GRAM)];
}

/* Most hits in a log are pieces of common words. They are sieved out with no branch before any is confirmed. */
void keywords_find(const struct keywords *keywords, struct slice text, struct keyword_finds *finds)
{
    enum { SPAN = BATCH * GRAM, MOST_HITS = 8 * BATCH };
    uint32_t hits[MOST_HITS + BATCH] = {0};
    finds->text = text;
    finds->all.count = finds->passed = finds->passed_until = 0;
    for (size_t at = 0; at + GRAM <= text.length;) {
        size_t count = 0;
        if (!at || at + SPAN + GRAM > text.length) { /* too near an end for the sieve */
            hits[count++] = (uint32_t)at;
            at += GRAM;
        }
        for (; count < MOST_HITS && at + SPAN + GRAM <= text.length; at += SPAN)
            for (uint64_t bits = filter_groups(keywords->filter, text.data + at, BATCH, GRAM); bits; bits &= bits - 1) {
                hits[count] = (uint32_t)at + (uint32_t)__builtin_ctzll(bits) * GRAM;
                count += passes_sieve(keywords, text.data + hits[count]);
            }
        for (size_t hit = 0; hit < count; hit++)
            confirm(keywords, keywords->by_hash[slot_of(text.data + hits[hit], GRAM)], text, hits[hit],
                    (struct sink){.finds = finds});
    }
}

static bool covers(const struct keyword_finds *finds, struct slice line)
{
    size_t start = (uintptr_t)line.data - (uintptr_t)finds->text.data;
    return start < finds->text.length && line.length <= finds->text.length - start && start >= finds->passed_until;
}

/* Finds are in the order of their hashed groups, each of which lies inside its word. So all that are inside the line
 * come before the first that starts after it. */
static bool recall(struct keyword_finds *finds, struct slice line, uint64_t *bits)
{
    size_t start = (size_t)(line.data - finds->text.data), end = start + line.length;
    bool found = false;
    for (; finds->passed < finds->all.count && finds->all.items[finds->passed].start < end; finds->passed++) {
        const struct keyword_find *find = &finds->all.items[finds->passed];
        if (find->start >= start && find->start + find->length <= end) {
            set_bit(bits, find->number);
            found = true;
        }
    }
    finds->passed_until = end;
    return found;
}

bool keywords_scan(const struct keywords *keywords, struct slice line, struct keyword_finds *finds, uint64_t *bits)
{
    struct sink sink = {.bits = bits};
    unsigned first = line.length ? keywords->by_first[(unsigned char)line.data[0]] : 0;
    bool found = first && confirm(keywords, first, line, 0, sink);
    if (finds && covers(finds, line))
        found |= recall(finds, line, bits);
    else if (keywords->any_long)
        found |= scan_groups(keywords, line, GRAM, sink);
    if (keywords->any_short)
        found |= scan_groups(keywords, line, SHORT_GRAM, sink);
    if (keywords->any_byte)
        for (size_t at = 0; at < line.length; at++)
            found |= confirm(keywords, keywords->by_byte[(unsigned char)line.data[at]], line, at, sink);
    return found;
}
