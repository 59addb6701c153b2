/* From what the tap's script sends to what the user is told, with generated figures. */
#include "unit.h"

#include "analysis/diff.h"
#include "analysis/resources.h"
#include "analysis/summary.h"
#include "source/tap/devices.h"
#include "source/tap/storage.h"
#include "support/view_rig.h"
#include "tui/views/resources.h"

#define MIB 0x1p20

struct pod {
    struct script script;
    size_t stream;
};

static struct pod pod_open(void)
{
    struct pod pod = {script_open()};
    pod.stream = fold_add_stream(pod.script.fold, &(struct stream_identity){STREAM_TELEMETRY, "telemetry", "rf-0"});
    script_say(&pod.script, "=== [2/3] CLEAN RUN ===");
    return pod;
}

/* Stamped as the log's last line was. */
PRINTF_LIKE(2, 3) static void measure(struct pod *pod, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *members = mem_vprintf(format, arguments);
    va_end(arguments);
    nanos time = pod->script.run->first_time + (pod->script.seconds - 1) * SECOND;
    char *line = mem_printf("%s {\"type\":\"resources\",%s}", timestamp_format(time).text, members);
    fold_line(pod->script.fold, pod->stream, slice_of(line), false);
    free(line);
    free(members);
}

static void say_block(struct pod *pod, int number)
{
    script_say(&pod->script, "  block %2d: DiT 1158.2 ms  VAE 337.9 ms  12 frames  8.02 fps", number % 7);
}

static const char *first_alert(const struct run *run)
{
    static struct resource_alert first;
    resource_alerts alerts = run_resource_alerts(run);
    first = alerts.count ? alerts.items[0] : (struct resource_alert){0};
    vec_free(&alerts);
    return first.text;
}

static void fill_disk(struct pod *pod, const char *ceiling)
{
    for (int second = 0; second <= 600; second++) {
        say_block(pod, second);
        measure(pod, "\"disk\":%.0f,%s,\"folders\":[[%.0f,\"/tmp/profile\"]]", second * MIB, ceiling, second * MIB);
    }
}

TEST(an_eviction_is_foreseen_and_then_explained)
{
    struct pod pod = pod_open();
    struct diagnosis diagnosis;
    struct shortage shortage;
    fill_disk(&pod, "\"disk_limit\":1073741824");
    assert_string_equal(first_alert(pod.script.run), "ephemeral storage reaches its 1Gi limit in about 7m");
    struct summary summary = summary_of(pod.script.run, (struct job_facts){0}), loaded;
    cJSON *saved = summary_save(&summary);
    assert_true(summary_load(saved, &loaded));
    assert_string_equal(loaded.alert.code, "disk-growing");
    assert_string_equal(loaded.alert.text, first_alert(pod.script.run));
    summary_free(&summary);
    summary_free(&loaded);
    cJSON_Delete(saved);
    struct run *past = run_as_of(pod.script.run, 100);
    assert_string_equal(first_alert(past), "");
    assert_true(run_resource_peak(past, RESOURCE_DISK) < 60 * MIB);
    run_free(past);
    fold_close(pod.script.fold,
               &(struct ending){.known = true,
                                .exit_code = 137,
                                .reason = "Evicted",
                                .message = "Pod ephemeral local storage usage exceeds the total limit of containers"});
    assert_true(run_diagnose(pod.script.run, &diagnosis) && run_shortage(pod.script.run, &diagnosis, &shortage));
    assert_string_equal(shortage_text(&shortage).text,
                        "disk was last seen at 600.0 MiB of 1Gi; /tmp/profile held 600.0 MiB");
    script_close(&pod.script);
}

TEST(what_the_compiler_takes_between_the_first_blocks_is_no_leak)
{
    for (int compiling = 0; compiling < 2; compiling++) {
        struct pod pod = pod_open();
        script_say(&pod.script, "  block  0: DiT %s ms  VAE 337.9 ms  9 frames  0.10 fps",
                   compiling ? "90000.0" : "4000.0");
        for (int second = 0; second < 60; second++) {
            script_say(&pod.script, "Compiler status PASS");
            measure(&pod, "\"memory\":%.0f,\"memory_limit\":%.0f", (300 + 8 * second) * MIB, 1024 * MIB);
        }
        assert_string_equal(first_alert(pod.script.run), compiling ? "" : "memory reaches its 1Gi limit in about 30s");
        script_close(&pod.script);
    }
}

TEST(with_no_limit_the_nodes_disk_is_the_ceiling)
{
    struct pod pod = pod_open();
    fill_disk(&pod, "\"node_disk_free\":314572800");
    assert_string_equal(first_alert(pod.script.run), "ephemeral storage fills the node's disk in about 5m");
    script_close(&pod.script);
}

TEST(only_an_uncorrected_rise_is_an_error_of_this_run)
{
    struct pod pod = pod_open();
    measure(&pod, "\"counters\":[[7,0,-1,\"hw_error\"],[0,0,-1,\"mem_ecc_corrected\"]]");
    measure(&pod, "\"counters\":[[4,0,-1,\"mem_ecc_corrected\"],[3,1,-1,\"timeout\"]]");
    assert_string_equal(first_alert(pod.script.run), "");
    measure(&pod, "\"counters\":[[9,0,-1,\"hw_error\"]]");
    measure(&pod, "\"counters\":[[0,0,-1,\"hw_error\"]]");
    assert_string_equal(first_alert(pod.script.run), "the error counter neuron0 hw_error rose by 2");
    assert_near(run_resource_peak(pod.script.run, RESOURCE_ERRORS), 2, 0);
    script_close(&pod.script);
}

TEST(the_cache_shows_which_pass_compiled)
{
    static const int counts[] = {40, 43, 50, 50};
    struct pod pod = pod_open();
    for (int at = 0; at < 4; at++) {
        if (at == 2)
            script_say(&pod.script, "=== [3/3] PROFILED RUN ===");
        say_block(&pod, at % 2);
        measure(&pod, "\"cache\":%d", counts[at]);
    }
    script_say(&pod.script, "=== [3/3] PROFILED RUN ===");
    assert_near(pass_neffs_compiled(pod.script.run, 0), 3, 0);
    assert_near(pass_neffs_compiled(pod.script.run, 1), 0, 0);
    assert_true(isnan(pass_neffs_compiled(pod.script.run, 2)));
    script_close(&pod.script);
}

TEST(a_long_run_keeps_its_peak_and_who_held_it_in_bounded_room)
{
    struct pod pod = pod_open();
    for (int second = 0; second < 20000; second++) {
        int bytes = second == 777 ? 9000 : 100 + second % 50;
        pod.script.seconds += 3;
        measure(&pod, "\"memory\":%d,\"holders\":[[%d,%d,-1,\"neuronx-cc\"]]", bytes, bytes, second + 1);
    }
    const struct curve *curve = &pod.script.run->resources.items[0].curves[RESOURCE_MEMORY];
    int holder = 0;
    vec_each (breakdown, &curve->breakdowns)
        holder = breakdown->total == 9000 ? breakdown->shares.items[0].pid : holder;
    assert_true(curve->points.count <= RESOURCE_MAX_POINTS && curve->breakdowns.count < RESOURCE_MAX_SHARES);
    assert_near(curve_peak(curve), 9000, 0);
    assert_int_equal(holder, 778);
    script_close(&pod.script);
}

TEST(a_diff_compares_peaks_and_leaves_out_what_neither_has)
{
    struct pod base = pod_open(), new = pod_open();
    measure(&base, "\"memory\":1000");
    measure(&new, "\"memory\":1500");
    measure(&new, "\"memory\":200");
    struct diff *diff = diff_runs((struct diff_side){base.script.run}, (struct diff_side){new.script.run});
    int peaks = 0;
    vec_each (row, &diff->figures)
        if (strstr(row->key, "_peak_")) {
            assert_string_equal(row->key, "memory_peak_bytes");
            assert_near(row->change_percent, 50, 1e-9);
            peaks++;
        }
    assert_int_equal(peaks, 1);
    diff_free(diff);
    script_close(&base.script);
    script_close(&new.script);
}

TEST(the_view_goes_to_the_trouble_and_back_in_time_at_any_size)
{
    struct pod pod = pod_open();
    struct view_test test;
    measure(&pod, "\"memory\":1,\"device_memory\":5,\"driver\":\"2.29.0\",\"cores\":[[5,0,0,\"total\"]]");
    fill_disk(&pod, "\"disk_limit\":1073741824,\"shm\":0");
    view_test_open(&test, &resources_view, pod.script.run);
    for (int size = 1; size < 60; size++)
        view_test_draw(&test, size * 3, size);
    const char *text = view_test_draw(&test, 78, 14);
    assert_true(strstr(text, "600.0 MiB/1Gi") && strstr(text, "/tmp/profile") && strstr(text, "clean"));
    assert_non_null(strstr(text, "not available: needs driver 2.30.2"));
    assert_true(view_test_act(&test, ACTION_FIRST));
    assert_null(strstr(view_test_draw(&test, 78, 14), "600.0 MiB/1Gi"));
    assert_true(view_test_act(&test, ACTION_SELECT) && test.request.push == &resource_shares_view);
    view_test_close(&test);
    script_close(&pod.script);
}

/* ---- What the script sends ---- */

#define CORE "neuron3/neuron_core1/stats/"

/* The record's text, which lasts until the next call. */
static const char *read_devices(struct devices *devices, const char *arguments, const char *const *lines)
{
    static char text[400];
    cJSON *record = cJSON_CreateObject();
    devices_begin(devices, slice_of(arguments));
    for (; *lines; lines++)
        devices_line(devices, slice_of(*lines));
    devices_end(devices, record);
    assert_true(cJSON_PrintPreallocated(record, text, sizeof text, false));
    cJSON_Delete(record);
    return text;
}

static const char *read_busy(struct devices *devices, int second, const char *driver, int busy_ms)
{
    char arguments[40], line[100];
    snprintf(arguments, sizeof arguments, "%d.00 %s", second, driver);
    snprintf(line, sizeof line, CORE "other_info/nc_time_in_use/total:%d000", busy_ms);
    return strstr(read_devices(devices, arguments, (const char *[]){line, NULL}), "\"busy\"");
}

TEST(busy_time_counts_only_where_the_driver_keeps_it_live)
{
    static const char *const drivers[] = {"2.29.0.0", "2.30.1", "unknown", "2.30.2.0", "2.100.0", "3.0"};
    for (size_t at = 0; at < COUNT_OF(drivers); at++) {
        struct devices devices = {0};
        assert_null(read_busy(&devices, 10, drivers[at], 0));
        const char *busy = read_busy(&devices, 20, drivers[at], 7500);
        assert_string_equal(busy ? busy : "", at < 3 ? "" : "\"busy\":[[75,3,1]]}");
        read_busy(&devices, 30, drivers[at], 8000);
        assert_int_equal(read_busy(&devices, 40, drivers[at], 9000) != NULL, at >= 2);
        assert_null(read_busy(&devices, 50, drivers[at], 900000));
        devices_free(&devices);
    }
}

TEST(what_is_odd_in_sysfs_is_unknown)
{
    const char *const odd[] = {CORE "memory_usage/device_mem/total:18446744073709547520",
                               CORE "memory_usage/device_mem/tensors/total:-4",
                               CORE "status/timeout/total:n/a",
                               CORE "status/success/total:12",
                               "neuron3/stats/power/utilization:POWER_STATUS_NO_DATA,1,0.00,0.00,0.00",
                               "neuron4/stats/power/utilization:POWER_STATUS_VALID,1,0.00,0.00,250.00",
                               "neuron999/stats/hardware/mem_ecc_uncorrected:1",
                               NULL};
    const char *const sound[] = {CORE "status/timeout/total:2", "neuron3/neuron_core2/stats/status/timeout/total:1",
                                 CORE "memory_usage/device_mem/total:64", NULL};
    struct devices devices = {0};
    assert_string_equal(read_devices(&devices, "1 unknown", odd), "{}");
    assert_string_equal(read_devices(&devices, "2 unknown", sound),
                        "{\"device_memory\":64,\"cores\":[[64,3,1,\"total\"]],\"counters\":[[3,3,-1,\"timeout\"]]}");
    assert_string_equal(read_devices(&devices, "3 unknown", sound), "{\"device_memory\":64}");
    devices_free(&devices);
}

TEST(the_largest_folders_are_the_innermost_that_matter)
{
    static const char *const lines[] = {"2048\t/tmp/cache/aa",  "2048\t/tmp/cache/ab", "40960\t/tmp/cache",
                                        "102400\t/tmp/out/a b", "102404\t/tmp/out",    "143368\t/tmp"};
    struct storage storage = {0};
    cJSON *record = cJSON_CreateObject();
    for (size_t at = 0; at < COUNT_OF(lines); at++)
        storage_folder_line(&storage, slice_of(lines[at]), record);
    assert_null(record->child); /* as when du runs out of time */
    storage_folder_line(&storage, slice_of("143368\ttotal"), record);
    char *text = cJSON_PrintUnformatted(record);
    assert_string_equal(text,
                        "{\"disk\":146808832,\"folders\":[[104857600,\"/tmp/out/a b\"],[41943040,\"/tmp/cache\"]]}");
    free(text);
    cJSON_Delete(record);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_eviction_is_foreseen_and_then_explained),
        cmocka_unit_test(what_the_compiler_takes_between_the_first_blocks_is_no_leak),
        cmocka_unit_test(with_no_limit_the_nodes_disk_is_the_ceiling),
        cmocka_unit_test(only_an_uncorrected_rise_is_an_error_of_this_run),
        cmocka_unit_test(the_cache_shows_which_pass_compiled),
        cmocka_unit_test(a_long_run_keeps_its_peak_and_who_held_it_in_bounded_room),
        cmocka_unit_test(a_diff_compares_peaks_and_leaves_out_what_neither_has),
        cmocka_unit_test(the_view_goes_to_the_trouble_and_back_in_time_at_any_size),
        cmocka_unit_test(busy_time_counts_only_where_the_driver_keeps_it_live),
        cmocka_unit_test(what_is_odd_in_sysfs_is_unknown),
        cmocka_unit_test(the_largest_folders_are_the_innermost_that_matter),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
