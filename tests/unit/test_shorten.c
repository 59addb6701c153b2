/* Names that are shortened side by side stay distinct. */
#include "base/shorten.h"
#include "unit.h"

#include "base/text.h"

static const char *shortened(const char *text, const char *const *others, size_t count, size_t most)
{
    static char result[128];
    struct buf out = {0};
    shorten_among(&out, text, others, count, most);
    text_copy_safe(result, sizeof result, buf_text(&out));
    buf_free(&out);
    return result;
}

TEST(the_part_that_differs_is_kept_wherever_it_is)
{
    const char *ends[] = {"rolling-forcing-latent-104", "rolling-forcing-latent-112", NULL};
    const char *starts[] = {"clean/profile/output.log", "warm/profile/output.log"};
    const char *middles[] = {"rolling-forcing-tp4-benchmark", "rolling-forcing-tp8-benchmark"};
    assert_string_equal(shortened(ends[0], ends, 3, 12), "rolling-…104");
    assert_string_equal(shortened(starts[0], starts, 2, 12), "clean/profi…");
    assert_string_equal(shortened(middles[1], middles, 2, 12), "rolling…tp8…");
    assert_string_equal(shortened("枝枝枝枝枝枝", NULL, 0, 4), "枝枝枝…");
    assert_string_equal(shortened("generated_pipeline.py:827", NULL, 0, 12), "generat…:827");
    assert_string_equal(shortened(ends[0], ends, 2, 26), ends[0]);
}

TEST(names_stay_distinct_and_within_any_width)
{
    const char *names[] = {"sweep-tp4-latent-width-96", "sweep-tp4-latent-width-104", "sweep-tp8-latent-width-96",
                           "sweep-tp8-latent-width-104", "sweep-tp8-latent-width-104-again"};
    for (size_t most = 0; most < 40; most++) {
        char seen[COUNT_OF(names)][128];
        for (size_t at = 0; at < COUNT_OF(names); at++) {
            size_t characters = 0;
            text_copy_safe(seen[at], sizeof seen[at], shortened(names[at], names, COUNT_OF(names), most));
            for (const char *byte = seen[at]; *byte; byte++)
                characters += (*byte & 0xc0) != 0x80;
            assert_in_range(characters, 0, most);
            for (size_t before = 0; most >= 7 && before < at; before++)
                assert_string_not_equal(seen[at], seen[before]);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_part_that_differs_is_kept_wherever_it_is),
        cmocka_unit_test(names_stay_distinct_and_within_any_width),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
