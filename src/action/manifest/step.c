#include "action/manifest/step.h"

const char *const fact_names[] = {"command", "written", "sets",   "environment", "upstream", "downstream", "output",
                                  "heredoc", "state",   "secret", "spec",        "banner",   "found",      NULL};

void fact_mark(struct fact *fact, struct spot spot)
{
    vec_push(&fact->marks, (struct fact_mark){fact->text.length, spot});
}

struct spot step_spot(const struct step *step, enum fact_kind kind, size_t offset)
{
    const struct fact *fact = &step->facts[kind];
    struct fact_mark nearest = {offset, step->spot};
    vec_each (mark, &fact->marks)
        if (mark->offset <= offset)
            nearest = *mark;
    for (size_t at = nearest.offset; at < offset; at++)
        nearest.spot.line += fact->text.data[at] == '\n';
    return nearest.spot;
}

void step_words_free(step_words *words)
{
    vec_each (word, words) {
        buf_free(&word->text);
        free(word->secret);
    }
    vec_free(words);
}

void step_free(struct step *step)
{
    step_words_free(&step->words);
    for (struct fact *fact = step->facts; fact < step->facts + FACT_KINDS; fact++) {
        buf_free(&fact->text);
        vec_free(&fact->marks);
    }
}
