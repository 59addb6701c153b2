/* A request's keys and values, and the points that they make. */
#include <math.h>
#include <unistd.h>

#include "action/sweep/sweep_plan.h"
#include "base/redact.h"

#define LONGEST_NAME 59 /* a Job's 63, less "-100" */

static strings split_values(const char *text)
{
    strings values = {0};
    struct buf value = {0};
    for (;; text++) {
        if (*text && *text != ',')
            buf_add_char(&value, *(text += text_starts(text, "\\,")));
        else
            vec_push(&values, buf_take(&value));
        if (!*text)
            return values;
    }
}

static bool add_value(struct sweep_key *key, strings *settings, const char *value, struct error *error)
{
    char *setting = mem_printf("%s=%s", key->name, value);
    bool repeated = false;
    vec_each (earlier, settings)
        repeated |= text_equal(*earlier, setting);
    vec_push(settings, setting);
    vec_push(&key->values, redact_is_secret_name(key->name) ? mem_printf(REDACT_MASK "%zu", settings->count)
                                                            : sweep_safe("%s", value));
    return variant_check_setting(setting, error) &&
           (!repeated ||
            error_set(error, STATUS_USAGE, "%s has a value twice. To run it again, use --repeat.", key->name));
}

static bool add_key(struct sweep *sweep, const char *vary, struct error *error)
{
    const char *equals = strchr(vary, '=');
    if (!equals)
        return error_set(error, STATUS_USAGE, "write KEY=A,B, such as LATENT_W=80,96");
    struct sweep_key *key = vec_add(&sweep->record.keys);
    strings values = split_values(equals + 1), *settings = vec_add(&sweep->work->settings_by_key);
    bool ok = values.count <= SWEEP_MOST_POINTS ||
              error_set(error, STATUS_USAGE, "a sweep has at most %d points. Split it.", SWEEP_MOST_POINTS);
    key->name = mem_strndup(vary, (size_t)(equals - vary));
    vec_each (value, &values)
        ok = ok && add_value(key, settings, *value, error);
    vec_each (earlier, &sweep->record.keys)
        if (ok && earlier != key && text_equal(earlier->name, key->name))
            ok = error_set(error, STATUS_USAGE, "%s is given twice. Put all its values in one list.", key->name);
    strings_free(&values);
    return ok;
}

/* Every other round runs backwards, so that a steady drift falls on each combination alike. */
static void add_points(struct sweep_record *record, int repeats)
{
    size_t count = sweep_combinations(record);
    for (int repeat = 1; repeat <= repeats; repeat++)
        for (size_t at = 0; at < count; at++) {
            char *job = mem_printf("%s-%zu", record->name, record->points.count + 1);
            vec_push(&record->points, (struct sweep_point){repeat % 2 ? at : count - 1 - at, repeat, .job = job,
                                                           .figure.objective.value = NAN});
        }
}

bool sweep_check_name_is_free(const char *name, struct error *error)
{
    return !sweep_record_exists(name) ||
           error_set(error, STATUS_USAGE,
                     "there is a sweep/%s already. `rftop sweep --resume %s` goes on with it; a new one needs another "
                     "name.",
                     name, name);
}

static bool check_name(const char *name, struct error *error)
{
    if (!name || !*name)
        return error_set(error, STATUS_USAGE, "a sweep needs a name, which its Jobs are called after. Give --name.");
    if (strlen(name) > LONGEST_NAME)
        return error_set(error, STATUS_USAGE, "a sweep's name has at most %d characters. Shorten it.", LONGEST_NAME);
    return variant_check_name(name, error) && sweep_check_name_is_free(name, error);
}

bool sweep_lay_out(struct sweep *sweep, const struct sweep_request *request, struct error *error)
{
    struct sweep_record *record = &sweep->record;
    if (!check_name(request->choices.variant.name, error))
        return false;
    if (!request->vary.count && request->repeat < 2)
        return error_set(error, STATUS_USAGE, "a sweep needs something to vary. Give --vary KEY=A,B, or --repeat.");
    if (request->vary.count > SWEEP_MOST_KEYS)
        return error_set(error, STATUS_USAGE, "a sweep varies at most %d keys. Fix the others with --set.",
                         SWEEP_MOST_KEYS);
    *record = (struct sweep_record){
        .name = mem_strdup(request->choices.variant.name),
        .id = mem_printf("%llx-%lx", (unsigned long long)clock_wall(), (unsigned long)getpid()),
        .until = request->until ? sweep_safe("%s", request->until) : NULL,
        .stop_below = request->stop_below,
        .start_seconds = request->start_seconds,
        .removal_seconds = (double)request->choices.timeout / (double)SECOND,
        .parallel = request->parallel,
    };
    double points = request->repeat;
    vec_each (vary, &request->vary) {
        if (!add_key(sweep, *vary, error))
            return error_wrap(error, "--vary");
        points *= (double)record->keys.items[record->keys.count - 1].values.count;
    }
    if (points > SWEEP_MOST_POINTS)
        return error_set(error, STATUS_USAGE, "that makes %.0f points, and a sweep has at most %d. Split it.", points,
                         SWEEP_MOST_POINTS);
    add_points(record, request->repeat);
    return true;
}
