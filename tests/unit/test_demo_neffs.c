/* The demo leads to source lines. */
#include "analysis/neff_groups.h"
#include "source/demo/demo.h"
#include "source/demo/demo_neffs.h"
#include "unit.h"

TEST(every_row_of_the_demo_has_calls_and_a_line_with_its_text)
{
    struct loop *loop = loop_new();
    struct settings settings = {0};
    struct session *session = session_open_demo(loop, &settings, 0, &(struct error){0});
    while (!session->finished)
        loop_turn(loop);
    struct neff_ranking ranking = run_neff_ranking(session->run);
    struct neff_groups groups = neff_groups_of(&ranking, NULL);
    assert_int_equal(ranking.basis, BASIS_MEASURED);
    assert_int_equal(ranking.rows.count, DEMO_NEFFS);
    vec_each (row, &ranking.rows)
        assert_true(row->neff->moment && row->calls > 0 && neff_graph_hottest_line(row->graph)->text);
    assert_string_equal(groups.targets.items[0]->cause, "software-dma");
    neff_groups_free(&groups);
    neff_ranking_free(&ranking);
    session_close(session);
    loop_free(loop);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_row_of_the_demo_has_calls_and_a_line_with_its_text)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
