#include "unit.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "source/tap/tap_files.h"
#include "source/tap/tap_takeover.h"
#include "source/tap/tap_wire.h"

#define PATH "/tmp/results/clean.txt"

struct fixture {
    char *directory;
    struct settings settings;
    struct loop *loop;
    struct session *session;
    struct tap_files files;
};

static void attach(struct fixture *f)
{
    struct error error = {0};
    f->session = session_new(f->loop, &f->settings, SESSION_FOLLOW | SESSION_KEEP_LINES, &error);
    assert_non_null(f->session);
    tap_files_load(&f->files, f->session, NULL, f->directory, true);
}

static void detach(struct fixture *f)
{
    tap_files_free(&f->files);
    session_close(f->session);
}

static int set_up(void **state)
{
    struct fixture *f = *state = mem_alloc(sizeof *f);
    f->directory = mem_printf("%s/rftop-test-XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
    assert_non_null(mkdtemp(f->directory));
    f->settings.config = cJSON_CreateObject();
    f->loop = loop_new();
    attach(f);
    return 0;
}

static void remove_in(const struct fixture *f, const char *name)
{
    char *path = mem_printf("%s/passes/%s", f->directory, name);
    assert_int_equal(*name ? unlink(path) : rmdir(path), 0);
    free(path);
}

/* Also shows that nothing was written but the files that are listed. */
static int tear_down(void **state)
{
    struct fixture *f = *state;
    vec_each (file, &f->files.list)
        remove_in(f, file->stored_as);
    remove_in(f, "index.json");
    remove_in(f, "");
    assert_int_equal(rmdir(f->directory), 0);
    detach(f);
    loop_free(f->loop);
    cJSON_Delete(f->settings.config);
    free(f->directory);
    free(f);
    return 0;
}

/* Each letter is a line. */
static void send_file(struct fixture *f, int key, const char *how, const char *path, const char *letters)
{
    tap_files_open(&f->files, key, slice_of(how), slice_of(path));
    struct tap_file *file = tap_files_find(&f->files, key);
    assert_non_null(file);
    for (; *letters; letters++)
        tap_files_add(&f->files, file, (struct slice){letters, 1}, true, SECOND);
    tap_files_flush(&f->files, file);
}

static void expect_lines(const struct fixture *f, size_t index, const char *letters)
{
    char text[1000] = "";
    struct buf expected = {0};
    for (; *letters; letters++)
        buf_printf(&expected, "%s %c\n", timestamp_format(SECOND).text, *letters);
    for (size_t at = 0, got = 1; got; at += got)
        got = stream_read(f->files.list.items[index].stream, at, text + at, sizeof text - 1 - at);
    assert_string_equal(text, buf_text(&expected));
    buf_free(&expected);
}

static void a_recording_is_continued_even_from_half_a_line(void **state)
{
    struct fixture *f = *state;
    send_file(f, 9, "new", PATH, "aab");
    stream_append(f->files.list.items[0].stream, "1970-01", strlen("1970-01"));
    detach(f);
    attach(f);
    send_file(f, 9, "new", PATH, "aabbc");
    assert_int_equal(f->files.list.count, 1);
    expect_lines(f, 0, "aabbc");
}

static void a_file_written_over_during_a_cut_is_not_joined_to_the_old(void **state)
{
    struct fixture *f = *state;
    send_file(f, 9, "new", PATH, "ab");
    send_file(f, 9, "again", PATH, "wxyz");
    expect_lines(f, 0, "ab");
    send_file(f, 20, "new", PATH, "wxyz");
    expect_lines(f, 1, "wxyz");
}

static void a_second_reader_leaves_the_recording_to_the_first(void **state)
{
    struct fixture *f = *state, second = *f;
    send_file(f, 9, "new", PATH, "ab");
    attach(&second);
    send_file(&second, 9, "new", PATH, "abcd");
    expect_lines(&second, 0, "abcd");
    detach(&second);
    detach(f);
    attach(f);
    expect_lines(f, 0, "ab");
}

static void the_survivor_continues_the_recording(void **state)
{
    struct fixture *f = *state, second = *f;
    send_file(f, 9, "new", PATH, "ab");
    attach(&second);
    send_file(f, 10, "new", "/tmp/only-first.txt", "f");
    send_file(f, 11, "new", "/tmp/ahead.txt", "pqr");
    send_file(&second, 12, "new", "/elsewhere/only-first.txt", "s");
    send_file(&second, 11, "new", "/tmp/ahead.txt", "p");
    send_file(&second, 9, "new", PATH, "abcd");
    tap_files_take_over(&second.files);
    assert_int_equal(second.files.state, TAKEOVER_WAITING);
    stream_append(f->files.list.items[0].stream, "1970-01", strlen("1970-01"));
    detach(f);
    tap_files_take_over(&second.files);
    send_file(&second, 9, "again", PATH, "abcde");
    send_file(&second, 11, "again", "/tmp/ahead.txt", "pqrs");
    send_file(&second, 13, "new", PATH, "z");
    detach(&second);
    attach(f);
    const char *const expected[] = {"abcde", "f", "pqrs", "s", "z"};
    assert_int_equal(f->files.list.count, COUNT_OF(expected));
    for (size_t at = 0; at < COUNT_OF(expected); at++)
        expect_lines(f, at, expected[at]);
}

static void names_from_the_container_stay_in_the_folder(void **state)
{
    static const char *const cases[][2] = {{"/tmp/..", "_."},
                                           {"/a/index.json", "2.index.json"},
                                           {"/\033[2J", "__2J"},
                                           {"/a/x.txt", "x.txt"},
                                           {"/b/x.txt", "2.x.txt"}};
    struct fixture *f = *state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        send_file(f, (int)i + 1, "new", cases[i][0], "a");
        assert_string_equal(f->files.list.items[i].stored_as, cases[i][1]);
    }
}

static void an_endless_line_is_cut_and_marked(void **state)
{
    struct fixture *f = *state;
    char piece[1000], end[30] = "";
    memset(piece, 'x', sizeof piece);
    send_file(f, 9, "new", PATH, "");
    struct tap_file *file = tap_files_find(&f->files, 9);
    for (int i = 0; i < 1000; i++)
        tap_files_add(&f->files, file, (struct slice){piece, sizeof piece}, false, SECOND);
    tap_files_finish(&f->files, file, SECOND);
    assert_in_range(stream_size(file->stream), TAP_MAX_LINE, TAP_MAX_LINE + 100);
    stream_read(file->stream, stream_size(file->stream) - (sizeof end - 1), end, sizeof end - 1);
    assert_contains(end, "was left out]\n");
}

static void a_coloured_secret_is_stored_masked(void **state)
{
    struct fixture *f = *state;
    char text[200] = "";
    send_file(f, 9, "new", PATH, "");
    struct tap_file *file = tap_files_find(&f->files, 9);
    tap_files_add(&f->files, file, slice_of("\033[32mghp_a1B2a1B2a1B2a1B2a1B2\033[0m"), true, SECOND);
    tap_files_add(&f->files, file, slice_of("\033[32mfine"), true, SECOND);
    tap_files_flush(&f->files, file);
    stream_read(file->stream, 0, text, sizeof text - 1);
    assert_null(strstr(text, "a1B2"));
    assert_contains(text, " ***\n");
    assert_contains(text, " \033[32mfine\n");
}

#define WITH_FOLDER(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_FOLDER(a_recording_is_continued_even_from_half_a_line),
        WITH_FOLDER(a_file_written_over_during_a_cut_is_not_joined_to_the_old),
        WITH_FOLDER(a_second_reader_leaves_the_recording_to_the_first),
        WITH_FOLDER(the_survivor_continues_the_recording),
        WITH_FOLDER(names_from_the_container_stay_in_the_folder),
        WITH_FOLDER(a_coloured_secret_is_stored_masked),
        WITH_FOLDER(an_endless_line_is_cut_and_marked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
