/* Any bytes, as a saved log: through decoding, framing, the rules, the fold, a seek and every report. */
#include "tests/fuzz/fuzz.h"
#include "tests/unit/support/reading.h"

static void require_safe(const char *text)
{
    for (; *text; text++)
        if (((unsigned char)*text < ' ' && !strchr("\n\t\r", *text)) || *text == '\177')
            abort();
}

static void describe(const struct reading *reading, const struct run *run)
{
    char *text = reading_describe(reading, run);
    require_safe(text);
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct reading reading;
    struct buf line = {0};
    if (!reading.session)
        reading_open(&reading);
    reading_restart(&reading);
    reading_add(&reading, (struct slice){(const char *)data, size / 2});
    reading_add(&reading, (struct slice){(const char *)data + size / 2, size - size / 2});
    reading_end(&reading);
    const struct run *run = reading.session->run;
    struct run *then = run_as_of(run, (moment)(size % (run->now + 1)));
    describe(&reading, size % 4 ? run : then);
    run_free(then);
    for (uint32_t number = 1; number <= run->now; number++) {
        if (!session_line(reading.session, (struct place){0, number}, &line, NULL))
            abort();
        require_safe(buf_text(&line));
    }
    buf_free(&line);
    return 0;
}
