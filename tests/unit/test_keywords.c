/* The keyword scan against a plain search, on seeded words and lines from a small alphabet. */
#include "analysis/sample.h"
#include "base/keywords.h"
#include "base/vec.h"
#include "tests/unit/unit.h"

enum { WORDS = 40, LONGEST_WORD = 12, LONGEST_LINE = 70 };

static void spell(char *text, size_t length, uint64_t *seed)
{
    for (size_t at = 0; at < length; at++)
        text[at] = "ab C:\xE2"[sample_draw(seed, 6)];
}

static bool is_anchored(unsigned number)
{
    return number % 5 == 0;
}

/* The line has a block of its own, so that the sanitizer sees any read past its end. */
static void check_line(const struct keywords *keywords, char words[][LONGEST_WORD + 1], size_t length, uint64_t *seed)
{
    char *line = mem_alloc(length);
    const char *planted = words[sample_draw(seed, WORDS)];
    uint64_t found = 0, expected = 0;
    spell(line, length, seed);
    if (strlen(planted) <= length)
        for (char *to = line + sample_draw(seed, length - strlen(planted) + 1); *planted;)
            *to++ = *planted++;
    for (unsigned number = 0; number < WORDS; number++) {
        const char *at = memmem(line, length, words[number], strlen(words[number]));
        expected |= (uint64_t)(at && (at == line || !is_anchored(number))) << number;
    }
    assert_int_equal(keywords_scan(keywords, (struct slice){line, length}, NULL, &found), expected != 0);
    assert_int_equal(found, expected);
    free(line);
}

/* Asks about a part of each line, as is left once its prefixes are gone. */
static void check_many_lines(const struct keywords *keywords, char words[][LONGEST_WORD + 1], uint64_t *seed)
{
    enum { LINES = 500 };
    char *text = mem_array(LINES, LONGEST_LINE);
    struct keyword_finds finds = {0};
    spell(text, (size_t)LINES * LONGEST_LINE, seed);
    for (size_t line = 0; line < LINES; line++) {
        const char *word = words[sample_draw(seed, WORDS)];
        for (char *to = text + line * LONGEST_LINE + sample_draw(seed, LONGEST_LINE - LONGEST_WORD); *word;)
            *to++ = *word++;
        text[(line + 1) * LONGEST_LINE - 1] = '\n';
    }
    keywords_find(keywords, (struct slice){text, (size_t)LINES * LONGEST_LINE}, &finds);
    for (size_t line = 0; line < LINES; line += sample_draw(seed, 3)) {
        size_t margin = sample_draw(seed, 20);
        struct slice part = {text + line * LONGEST_LINE + margin, LONGEST_LINE - 1 - margin - sample_draw(seed, 20)};
        uint64_t alone = 0, recalled = 0;
        assert_int_equal(keywords_scan(keywords, part, &finds, &recalled), keywords_scan(keywords, part, NULL, &alone));
        assert_int_equal(recalled, alone);
    }
    vec_free(&finds.all);
    free(text);
}

TEST(a_keyword_of_any_length_is_found_at_any_place_in_a_line_of_any_length)
{
    for (uint64_t round = 0, seed = 1; round < 40; round++) {
        struct keywords *keywords = keywords_new();
        char words[WORDS][LONGEST_WORD + 1] = {{0}};
        size_t shortest = 1 + round % 8;
        for (unsigned number = 0; number < WORDS; number++) {
            spell(words[number], shortest + sample_draw(&seed, LONGEST_WORD - shortest + 1), &seed);
            keywords_add(keywords, words[number], is_anchored(number), number);
        }
        for (size_t line = 0; line < 2000; line++)
            check_line(keywords, words, line % LONGEST_LINE, &seed);
        check_many_lines(keywords, words, &seed);
        keywords_free(keywords);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_keyword_of_any_length_is_found_at_any_place_in_a_line_of_any_length),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
