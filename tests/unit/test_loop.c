/* The loop's gathering. Times are checked only from below, which no load can upset. */
#include <unistd.h>

#include "base/loop.h"
#include "base/mem.h"
#include "tests/unit/unit.h"

struct feed {
    int ends[2];
    int served;
};

static void serve(void *context, int fd, short revents)
{
    char byte;
    (void)revents;
    ((struct feed *)context)->served += (int)read(fd, &byte, 1);
}

static void open_feed(struct loop *loop, struct feed *feed, bool patient)
{
    assert_int_equal(pipe(feed->ends), 0);
    loop_watch(loop, feed->ends[0], POLLIN, serve, feed);
    loop_set_patient(loop, feed->ends[0], patient);
}

static void put(const struct feed *feed)
{
    assert_int_equal(write(feed->ends[1], "x", 1), 1);
}

static void patient_descriptors_are_served_together_after_a_rest_and_others_at_once(void **state)
{
    struct loop *loop = loop_new();
    struct feed feeds[3] = {0}, *first = &feeds[0], *second = &feeds[1], *keys = &feeds[2];
    (void)state;
    for (size_t at = 0; at < COUNT_OF(feeds); at++)
        open_feed(loop, &feeds[at], &feeds[at] != keys);
    loop_gather(loop, true);
    nanos began = clock_steady();
    put(first);
    loop_turn(loop);
    assert_int_equal(first->served, 1); /* the first after a quiet time does not wait */

    put(first);
    put(second);
    put(keys);
    loop_turn(loop);
    assert_int_equal(keys->served, 1);
    while (first->served < 2)
        loop_turn(loop);
    assert_int_equal(second->served, 1);
    assert_true(clock_steady() - began >= LOOP_REST);

    loop_gather(loop, false);
    put(first);
    loop_turn(loop);
    assert_int_equal(first->served, 3);
    for (size_t at = 0; at < 2 * COUNT_OF(feeds); at++)
        close(feeds[at / 2].ends[at % 2]);
    loop_free(loop);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(patient_descriptors_are_served_together_after_a_rest_and_others_at_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
