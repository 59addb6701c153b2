#include "tui/app/playhead.h"
#include "unit.h"

#include "support/view_rig.h"

#define BLOCK_LINE "  block %2d: DiT %7.1f ms  VAE  500.0 ms  12 frames   8.00 fps"

static struct script clean_pass(void)
{
    struct script script = script_open();
    script_say(&script, "=== [2/3] CLEAN RUN (NO device profiler) ===");
    return script;
}

/* The user's time between the moments `from` and `from + 1`, at that speed. */
static nanos wait_after(const struct run *run, moment from, double speed)
{
    struct playhead playhead = {PLAYHEAD_PLAYING, from, speed};
    nanos wait = playhead_play(&playhead, run, 0);
    assert_int_equal(playhead.at, from);
    playhead_play(&playhead, run, wait - MILLISECOND);
    assert_int_equal(playhead.at, from);
    playhead_play(&playhead, run, 2 * MILLISECOND);
    assert_int_equal(playhead.at, from + 1);
    return wait;
}

static struct block *block_at(struct script *script, size_t index)
{
    return &script->run->passes.items[0].series.items[0].blocks.items[index];
}

/* Four blocks of 1.5 s, stamped that many milliseconds after the banner; with NULL, nothing has a stamp. */
static struct script four_blocks(const int *stamps)
{
    struct script script = clean_pass();
    for (int index = 0; index < 4; index++) {
        script_say(&script, BLOCK_LINE, index, 1000.0);
        block_at(&script, (size_t)index)->time = stamps ? script.run->first_time + stamps[index] * MILLISECOND : 0;
    }
    return script;
}

TEST(blocks_that_came_as_they_were_made_keep_their_stamps)
{
    struct script script = four_blocks((int[]){2000, 4000, 6500, 8500});
    assert_int_equal(wait_after(script.run, 2, 1), 2 * SECOND);
    assert_int_equal(wait_after(script.run, 3, 1), 2500 * MILLISECOND);
    assert_int_equal(wait_after(script.run, 3, 10), 250 * MILLISECOND);
    script_close(&script);
}

TEST(a_burst_is_spread_by_the_blocks_own_milliseconds)
{
    struct script script = four_blocks((int[]){120000, 120000, 120001, 120001});
    for (moment from = 1; from <= 4; from++)
        assert_int_equal(wait_after(script.run, from, 1), 1500 * MILLISECOND);
    script_close(&script);
}

TEST(without_stamps_the_milliseconds_alone_set_the_pace)
{
    struct script script = four_blocks(NULL);
    assert_int_equal(wait_after(script.run, 3, 1), 1500 * MILLISECOND);
    script_close(&script);
}

TEST(a_long_silence_is_skipped)
{
    struct script script = four_blocks((int[]){2000, 4000, 900000, 902000});
    assert_int_equal(wait_after(script.run, 3, 1), PLAYHEAD_LONGEST_WAIT);
    script_close(&script);
}

TEST(playing_stops_at_the_end)
{
    struct script script = four_blocks(NULL);
    struct playhead playhead = {PLAYHEAD_PLAYING, 0, 100};
    assert_int_equal(playhead_play(&playhead, script.run, SECOND), -1);
    assert_int_equal(playhead.at, script.run->now);
    script_close(&script);
}

TEST(jumps_visit_the_same_landmarks_both_ways)
{
    static const int expected[] = {[LANDMARK_BLOCK] = 42, [LANDMARK_PROMPT] = 6, [LANDMARK_PHASE] = 3};
    struct script script = script_open();
    script_say(&script, "Model weights ready!");
    for (int pass = 0; pass < 2; pass++)
        script_pass(&script, (struct script_pass){8, 8, 3, NO_RANK, 1});
    script_say(&script, "a last line");
    for (enum landmark landmark = LANDMARK_BLOCK; landmark <= LANDMARK_PHASE; landmark++) {
        struct playhead playhead = {PLAYHEAD_PAUSED, 0, 1};
        moment visited[64] = {0};
        int count = 0;
        while (count < 64 && playhead_jump(&playhead, script.run, landmark, 1))
            visited[count++] = playhead.at;
        assert_int_equal(count, expected[landmark]);
        playhead.mode = PLAYHEAD_PRESENT;
        while (count && playhead_jump(&playhead, script.run, landmark, -1))
            assert_int_equal(playhead.at, visited[--count]);
        assert_int_equal(count, 0);
        assert_false(playhead_jump(&playhead, script.run, landmark, -1));
        assert_int_equal(playhead.mode, PLAYHEAD_PAUSED);
    }
    script_close(&script);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blocks_that_came_as_they_were_made_keep_their_stamps),
        cmocka_unit_test(a_burst_is_spread_by_the_blocks_own_milliseconds),
        cmocka_unit_test(without_stamps_the_milliseconds_alone_set_the_pace),
        cmocka_unit_test(a_long_silence_is_skipped),
        cmocka_unit_test(playing_stops_at_the_end),
        cmocka_unit_test(jumps_visit_the_same_landmarks_both_ways),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
