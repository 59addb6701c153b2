#include "source/tap/devices.h"

#include <math.h>
#include <stdio.h>

#define MOST_VALUE 1e15      /* a counter that has wrapped below zero is above this */
#define MOST_CORE_BYTES 1e12 /* a whole chip has a tenth of this */
#define NAME "%39[a-z0-9_]"
#define LONGEST_LINE 200
#define MOVES_WHEN_LIVE 3 /* an old driver's busy time grows too, but only as a process exits */

void devices_begin(struct devices *devices, struct slice arguments)
{
    devices->now.count = 0;
    devices->uptime = slice_number(slice_next_word(&arguments));
    struct slice driver = slice_next_word(&arguments);
    snprintf(devices->driver, sizeof devices->driver, "%.*s", (int)MIN_OF(driver.length, sizeof devices->driver),
             driver.length ? driver.data : "");
    devices->driver[strspn(devices->driver, "0123456789.")] = '\0';
}

/* Removes "PREFIX<number>/" and returns the number; or returns -1. */
static int take_folder(const char **path, const char *prefix)
{
    const char *digits = text_starts(*path, prefix) ? *path + strlen(prefix) : "";
    size_t length = strspn(digits, "0123456789");
    double number = slice_number((struct slice){digits, length});
    if (!(number <= DEVICES_MAX_NUMBER) || digits[length] != '/')
        return -1;
    *path = digits + length + 1;
    return (int)number;
}

/* "POWER_STATUS_VALID,TIME,LEAST,MOST,MEAN", in percent. */
static double read_power(const char *text)
{
    double mean = text_starts(text, "POWER_STATUS_VALID,") ? slice_number(slice_of(strrchr(text, ',') + 1)) : NAN;
    return mean <= 100 ? mean : NAN;
}

static bool read_file(struct reading *reading, const char *path, const char *text)
{
    reading->value = slice_number(slice_trim(slice_of(text)));
    if (reading->core < 0 && text_equal(path, "stats/power/utilization")) {
        reading->kind = READING_POWER;
        reading->value = read_power(text);
    } else if (sscanf(path, reading->core < 0 ? "stats/hardware/" NAME : "stats/status/" NAME, reading->name) == 1) {
        reading->kind = READING_ERRORS;
        return !text_equal(reading->name, "success");
    } else if (reading->core >= 0 && text_equal(path, "stats/other_info/nc_time_in_use/total")) {
        reading->kind = READING_TIME;
    } else if (reading->core >= 0 && sscanf(path, "stats/memory_usage/device_mem/" NAME, reading->name) == 1) {
        reading->kind = READING_MEMORY;
        return reading->value < MOST_CORE_BYTES;
    } else {
        return false;
    }
    return true;
}

/* A device's cores are not told apart by their errors. */
static struct reading *counter_of(struct devices *devices, const struct reading *like)
{
    for (struct reading *other = vec_last(&devices->now); other && other->device == like->device;
         other = other > devices->now.items ? other - 1 : NULL)
        if (other->kind == READING_ERRORS && text_equal(other->name, like->name))
            return other;
    return NULL;
}

void devices_line(struct devices *devices, struct slice line)
{
    char text[LONGEST_LINE + 1];
    if (!line.length || line.length > LONGEST_LINE || devices->now.count == DEVICES_MAX_READINGS)
        return;
    snprintf(text, sizeof text, "%.*s", (int)line.length, line.data);
    char *colon = strchr(text, ':');
    const char *path = text;
    if (!colon)
        return;
    *colon = '\0';
    struct reading reading = {.device = take_folder(&path, "neuron")};
    reading.core = take_folder(&path, "neuron_core");
    if (reading.device < 0 || !read_file(&reading, path, colon + 1) ||
        !(reading.value >= 0 && reading.value < MOST_VALUE))
        return;
    reading.core = reading.kind == READING_ERRORS ? -1 : reading.core;
    struct reading *counter = reading.kind == READING_ERRORS ? counter_of(devices, &reading) : NULL;
    if (counter)
        counter->value += reading.value;
    else
        vec_push(&devices->now, reading);
}

static int by_place(const void *a, const void *b)
{
    const struct reading *first = a, *second = b;
    if (first->kind != second->kind)
        return (int)first->kind - (int)second->kind;
    if (first->device != second->device)
        return first->device - second->device;
    return first->core != second->core ? first->core - second->core : strcmp(first->name, second->name);
}

static double value_before(const struct devices *devices, const struct reading *reading)
{
    const struct reading *old = devices->before.count ? bsearch(reading, devices->before.items, devices->before.count,
                                                                sizeof *reading, by_place)
                                                      : NULL;
    return old ? old->value : NAN;
}

static void add_row(cJSON *rows, const struct reading *reading, double value)
{
    cJSON *row = cJSON_CreateDoubleArray((const double[]){value, reading->device, reading->core}, 3);
    if (*reading->name)
        cJSON_AddItemToArray(row, cJSON_CreateString(reading->name));
    cJSON_AddItemToArray(rows, row);
}

static void add_rows(const struct devices *devices, enum reading_kind kind, cJSON *record, const char *name)
{
    bool changed = false;
    vec_each (reading, &devices->now)
        changed |= reading->kind == kind && (kind == READING_POWER || reading->value != value_before(devices, reading));
    cJSON *rows = changed ? cJSON_AddArrayToObject(record, name) : NULL;
    vec_each (reading, &devices->now)
        if (rows && reading->kind == kind &&
            (reading->value > 0 || kind != READING_MEMORY || text_equal(reading->name, "total")))
            add_row(rows, reading, reading->value);
}

static double total_memory(const struct devices *devices)
{
    double total = NAN;
    vec_each (reading, &devices->now)
        if (reading->kind == READING_MEMORY && text_equal(reading->name, "total"))
            total = fmax(total, 0) + reading->value;
    return total;
}

/* Drivers before 2.30.2 count a process's time when it exits. If the version is hidden, the counter must show it. */
static bool keeps_time_live(const struct devices *devices)
{
    static const long first_live[] = {2, 30, 2};
    const char *at = devices->driver;
    if (!*at)
        return devices->moves >= MOVES_WHEN_LIVE;
    for (size_t part = 0; part < COUNT_OF(first_live); part++) {
        char *end;
        long number = strtol(at, &end, 10);
        if (number != first_live[part])
            return number > first_live[part];
        at = end + (*end == '.');
    }
    return true;
}

static void add_busy(struct devices *devices, cJSON *record)
{
    const double slack = 1.5; /* the files are not read at the instant of the uptime */
    double microseconds = (devices->uptime - devices->uptime_before) * 1e6;
    cJSON *rows = cJSON_CreateArray();
    bool moved = false;
    vec_each (reading, &devices->now) {
        double part = reading->kind == READING_TIME ? (reading->value - value_before(devices, reading)) : NAN;
        if (!(microseconds > 0 && part >= 0 && part <= slack * microseconds))
            continue;
        moved |= part > 0;
        add_row(rows, reading, round(fmin(part / microseconds, 1) * 100));
    }
    if (devices->moves < MOVES_WHEN_LIVE)
        devices->moves = moved ? devices->moves + 1 : 0;
    if (rows->child && keeps_time_live(devices))
        json_set(record, "busy", rows);
    else
        cJSON_Delete(rows);
}

void devices_end(struct devices *devices, cJSON *record)
{
    if (!devices->now.count)
        return;
    vec_sort(&devices->now, by_place);
    if (*devices->driver)
        json_add_text(record, "driver", devices->driver);
    json_add_number(record, "device_memory", total_memory(devices));
    add_rows(devices, READING_MEMORY, record, "cores");
    add_rows(devices, READING_ERRORS, record, "counters");
    add_rows(devices, READING_POWER, record, "power");
    add_busy(devices, record);
    readings spare = devices->before;
    devices->before = devices->now;
    devices->now = spare;
    devices->now.count = 0;
    devices->uptime_before = devices->uptime;
}

void devices_free(struct devices *devices)
{
    vec_free(&devices->now);
    vec_free(&devices->before);
    *devices = (struct devices){0};
}
