/* The sorter of a trace's spans, on enough seeded ones to need its temporary file. */
#include "analysis/sample.h"
#include "base/vec.h"
#include "profile/trace/sorter.h"
#include "tests/unit/unit.h"

enum { SPANS = 1000000, SPANS_ALIKE = 32768 };

/* Each stretch has members of another width, from none to all of their bits. */
static struct span span_numbered(uint64_t number)
{
    uint64_t seed = number, stretch = number / SPANS_ALIKE;
    uint64_t mask = UINT64_MAX >> (stretch % 9 * 4) >> (stretch % 9 * 4);
    struct span span = {.order = number};
    span.start = (int64_t)(sample_bits(&seed) & mask);
    span.length = (int64_t)(sample_bits(&seed) & mask >> 1);
    span.track = (uint32_t)sample_draw(&seed, 1 + stretch % 3 * 200);
    span.row = number % 7 ? (uint32_t)(sample_bits(&seed) & mask) : UINT32_MAX;
    return span;
}

static bool in_order(const struct span *a, const struct span *b)
{
    if (a->track != b->track)
        return a->track < b->track;
    if (a->start != b->start)
        return a->start < b->start;
    return a->length != b->length ? a->length > b->length : a->order < b->order;
}

TEST(every_span_comes_back_whole_and_in_order)
{
    struct sorter *sorter = sorter_new();
    struct span span, before = {0};
    size_t count = 0;
    for (uint64_t number = 0; number < SPANS; number++) {
        span = span_numbered(number);
        sorter_add(sorter, &span);
    }
    for (; sorter_next(sorter, &span); before = span, count++) {
        struct span given = span_numbered(span.order);
        assert_memory_equal(&span, &given, sizeof span);
        assert_true(!count || in_order(&before, &span));
    }
    assert_int_equal(count, SPANS);
    assert_int_equal(sorter_failure(sorter), 0);
    sorter_free(sorter);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_span_comes_back_whole_and_in_order)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
