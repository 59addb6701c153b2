/* A keyword of seven bytes or more covers one whole aligned group of four, wherever it lies. So the scan hashes only
 * every fourth position, against a table that holds four neighbouring groups of each keyword. Shorter keywords are
 * found likewise by pairs at every second position, or by single bytes; each of those scans is skipped if it has none.
 */
#include "base/keywords.h"

enum {
    GRAM = 4,
    LONG_WORD = 2 * GRAM - 1,
    PAIR = 2,
    SHORT_WORD = 2 * PAIR - 1,
    FILTER_BITS = 16,
    TABLE_BITS = 12,
    BATCH = 4
};

struct entry {
    char *word;
    uint32_t length, offset; /* the hashed bytes start at `offset` */
    unsigned number;
    uint16_t next; /* in the same slot; entries are numbered from 1 */
};

struct keywords {
    VEC(struct entry) entries;
    /* A false hit costs a mispredicted branch, so a flag for each of very many hashes stands before the table. */
    uint8_t filter[1U << FILTER_BITS];
    uint16_t by_hash[1U << TABLE_BITS], by_first[256], by_byte[256];
    bool any_long, any_pair, any_byte;
};

static inline uint32_t hash_of(const char *text, size_t width)
{
    uint32_t gram = 0;
    memcpy(&gram, text, width);
    return gram * 0x9E3779B1U >> (32 - FILTER_BITS);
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
    for (size_t start = 0; start + 2 * width - 1 <= strlen(word); start++) {
        int common = 0;
        for (size_t at = start; at < start + width; at++)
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
    for (size_t offset = start; offset < start + width; offset++) {
        uint32_t hash = hash_of(word + offset, width);
        keywords->filter[hash] = 1;
        link_entry(keywords, &keywords->by_hash[hash >> (FILTER_BITS - TABLE_BITS)], word, offset, number);
    }
}

void keywords_add(struct keywords *keywords, const char *word, bool anchored, unsigned number)
{
    size_t length = strlen(word);
    if (anchored) {
        link_entry(keywords, &keywords->by_first[(unsigned char)word[0]], word, 0, number);
    } else if (length >= LONG_WORD) {
        keywords->any_long = true;
        add_groups(keywords, word, GRAM, number);
    } else if (length >= SHORT_WORD) {
        keywords->any_pair = true;
        add_groups(keywords, word, PAIR, number);
    } else {
        keywords->any_byte = true;
        link_entry(keywords, &keywords->by_byte[(unsigned char)word[0]], word, 0, number);
    }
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

static bool confirm(const struct keywords *keywords, unsigned first, struct slice line, size_t at, struct sink sink)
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

static bool scan_singly(const struct keywords *keywords, struct slice line, size_t at, size_t end, size_t width,
                        struct sink sink)
{
    bool found = false;
    for (; at + width <= end; at += width) {
        uint32_t hash = width == GRAM ? hash_of(line.data + at, GRAM) : hash_of(line.data + at, PAIR);
        if (keywords->filter[hash])
            found |= confirm(keywords, keywords->by_hash[hash >> (FILTER_BITS - TABLE_BITS)], line, at, sink);
    }
    return found;
}

static inline bool batch_may_hit(const uint8_t *filter, const char *text, size_t width)
{
    return filter[hash_of(text, width)] | filter[hash_of(text + width, width)] |
           filter[hash_of(text + 2 * width, width)] | filter[hash_of(text + 3 * width, width)];
}

/* The last batch overlaps the one before it, which is quicker than a loop over what is left. */
static inline bool scan_groups(const struct keywords *keywords, struct slice line, size_t width, struct sink sink)
{
    size_t span = BATCH * width;
    if (line.length < span)
        return scan_singly(keywords, line, 0, line.length, width, sink);
    size_t last = line.length / width * width - span;
    bool found = false;
    for (size_t at = 0; at < last; at += span)
        if (__builtin_expect(batch_may_hit(keywords->filter, line.data + at, width), 0))
            found |= scan_singly(keywords, line, at, at + span, width, sink);
    if (__builtin_expect(batch_may_hit(keywords->filter, line.data + last, width), 0))
        found |= scan_singly(keywords, line, last, line.length, width, sink);
    return found;
}

void keywords_find(const struct keywords *keywords, struct slice text, struct keyword_finds *finds)
{
    finds->text = text;
    finds->all.count = finds->passed = finds->passed_until = 0;
    scan_groups(keywords, text, GRAM, (struct sink){.finds = finds});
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
    if (keywords->any_pair)
        found |= scan_groups(keywords, line, PAIR, sink);
    if (keywords->any_byte)
        for (size_t at = 0; at < line.length; at++)
            found |= confirm(keywords, keywords->by_byte[(unsigned char)line.data[at]], line, at, sink);
    return found;
}
