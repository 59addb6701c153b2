#include "analysis/course.h"

#include <math.h>

#include "analysis/stats.h"
#include "analysis/training.h"

#define SLOWEST_USUAL_STEP 5 /* times the median; a slower one compiled, or saved a checkpoint */
#define SMOOTHING_SHARE 20   /* a metric's moving mean is over this share of its points */

static struct course make_room(size_t most, const char *counted)
{
    return (struct course){0, mem_array(most + 1, sizeof(double)), mem_array(most + 1, sizeof(double)), counted, 1};
}

static size_t stride_for(size_t count)
{
    return count / COURSE_MOST_POINTS + 1;
}

static struct course course_of_pass(const struct pass *pass)
{
    const struct series *series = pass_lead_series(pass);
    size_t stride = stride_for(series->blocks.count), steady = 0;
    struct course course = make_room(series->blocks.count / stride + 1, "block");
    double compile_ms = pass_compile_threshold_ms(pass);
    vec_each (block, &series->blocks) {
        if (!block_is_steady(pass, block) || steady++ % stride)
            continue;
        bool compiled = block_measure(block, MEASURE_TOTAL_MS) > compile_ms;
        course.values[course.count] = compiled ? NAN : block_measure(block, MEASURE_FPS);
        course.trend[course.count++] = compiled ? NAN : series_median_at(series, block, MEASURE_FPS);
    }
    course.last = (double)steady;
    return course;
}

/* Values above `most` are left out. */
static struct course course_of_metric(const struct metric *metric, double most)
{
    const struct point *points = metric->points.items;
    size_t count = metric->points.count, stride = stride_for(count), window = count / stride / SMOOTHING_SHARE + 1;
    bool stepped = isfinite(points[0].step) && isfinite(points[count - 1].step);
    struct course course = make_room(count / stride + 1, stepped ? "step" : "sample");
    double sum = 0;
    for (size_t at = 0; at < count; at += stride) {
        if (!isfinite(points[at].value) || points[at].value > most)
            continue;
        sum += points[at].value - (course.count >= window ? course.values[course.count - window] : 0);
        course.values[course.count] = points[at].value;
        course.trend[course.count] = sum / (double)MIN_OF(course.count + 1, window);
        course.count++;
    }
    course.first = stepped ? points[0].step : 1;
    course.last = stepped ? points[count - 1].step : (double)count;
    return course;
}

struct course course_of(const struct run *run, int pass, const struct objective *objective)
{
    if (pass != NO_PASS && objective_is_of_blocks(objective))
        return course_of_pass(&run->passes.items[pass]);
    const struct metric *times = training_step_times(run);
    if (times && times->points.count && text_equal(times->name, objective->name))
        return course_of_metric(times, objective->value * SLOWEST_USUAL_STEP);
    vec_each (metric, &run->metrics)
        if (metric->points.count > 1 && text_equal(metric->name, objective->name))
            return course_of_metric(metric, INFINITY);
    return (struct course){0};
}

void course_free(struct course *course)
{
    free(course->values);
    free(course->trend);
    *course = (struct course){0};
}

struct spark course_spark(const struct course *course)
{
    struct spark spark = {0};
    size_t parts = MIN_OF(course->count, SPARK_POINTS);
    for (size_t part = 0; part < parts; part++) {
        double sum = 0, count = 0;
        for (size_t at = part * course->count / parts; at < (part + 1) * course->count / parts; at++)
            if (isfinite(course->values[at])) {
                sum += course->values[at];
                count++;
            }
        if (count > 0)
            spark.points[spark.count++] = (float)(sum / count);
    }
    return spark;
}
