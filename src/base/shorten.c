#include "base/shorten.h"

#include <ctype.h>

#include "base/text.h"
#include "base/vec.h"

#define LONGEST_WORD 12 /* characters kept on either side of a difference */

struct letter {
    size_t offset, length;
    bool kept, telling;
};

struct choice {
    const char *text;
    VEC(struct letter) letters;
    size_t used, most; /* kept letters and ellipses */
};

/* Keeps a letter if there is room for it, and for the ellipsis that it may cause. */
static bool keep(struct choice *choice, size_t at)
{
    struct letter *letters = choice->letters.items;
    if (letters[at].kept)
        return true;
    size_t gaps_beside = at > 0 && !letters[at - 1].kept;
    gaps_beside += at + 1 < choice->letters.count && !letters[at + 1].kept;
    if (choice->used + gaps_beside > choice->most)
        return false;
    choice->used += gaps_beside;
    return letters[at].kept = true;
}

static bool parts_words(const struct choice *choice, size_t at)
{
    return strchr(" -_/.:=,@", choice->text[choice->letters.items[at].offset]);
}

static void keep_word(struct choice *choice, size_t middle)
{
    for (size_t at = middle + 1; at < MIN_OF(choice->letters.count, middle + LONGEST_WORD); at++)
        if (parts_words(choice, at) || !keep(choice, at))
            break;
    for (size_t at = middle; at-- > 0 && middle - at < LONGEST_WORD;)
        if (parts_words(choice, at) || !keep(choice, at))
            break;
}

/* A place such as "model.py:827" is of no use without its line. */
static void keep_line_number(struct choice *choice)
{
    const char *colon = strrchr(choice->text, ':');
    size_t digits = colon ? strspn(colon + 1, "0123456789") : 0;
    if (!digits || colon[digits + 1] || colon == choice->text || !isalpha((unsigned char)colon[-1]) ||
        digits + 1 > choice->most / 2)
        return;
    for (size_t back = 1; back <= digits + 1; back++)
        keep(choice, choice->letters.count - back);
}

/* A text that another merely goes on from is told by its end. */
static void mark_difference(struct choice *choice, const char *other)
{
    size_t same = 0, at = 0;
    while (other[same] && other[same] == choice->text[same])
        same++;
    if (other[same] == choice->text[same])
        return;
    while (at + 1 < choice->letters.count && choice->letters.items[at + 1].offset <= same)
        at++;
    choice->letters.items[at].telling = true;
}

void shorten_among(struct buf *out, const char *text, const char *const *others, size_t count, size_t most)
{
    struct choice choice = {text, .used = 1, .most = most};
    for (size_t at = 0, length = strlen(text); at < length; at += vec_back(&choice.letters)->length)
        vec_push(&choice.letters, (struct letter){at, utf8_decode(text + at, length - at, &(uint32_t){0})});
    size_t length = choice.letters.count;
    if (length <= most || !most) {
        buf_add_text(out, most ? text : "");
        vec_free(&choice.letters);
        return;
    }
    keep_line_number(&choice);
    for (size_t at = 0; at < count; at++)
        if (others[at])
            mark_difference(&choice, others[at]);
    for (size_t at = length; at-- > 0;) /* the last difference is from the likest name */
        if (choice.letters.items[at].telling)
            keep(&choice, at);
    for (size_t at = length; at-- > 0;)
        if (choice.letters.items[at].telling && choice.letters.items[at].kept)
            keep_word(&choice, at);
    for (size_t at = 0; at < length && keep(&choice, at);)
        at++;
    vec_each (letter, &choice.letters) {
        if (letter->kept)
            buf_add(out, text + letter->offset, letter->length);
        else if (letter == choice.letters.items || letter[-1].kept)
            buf_add_text(out, "…");
    }
    vec_free(&choice.letters);
}
