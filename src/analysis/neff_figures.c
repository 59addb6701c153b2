#include "analysis/neff_figures.h"

#include <math.h>
#include <stdio.h>

static double number(const struct ranked_neff *row, const char *key)
{
    return neff_summary_number(row->summary, key);
}

static double ratio(double part, double whole)
{
    return whole > 0 && isfinite(part / whole) ? part / whole : NAN;
}

#define ROW_FIGURE(name, expression)                  \
    static double name(const struct ranked_neff *row) \
    {                                                 \
        return expression;                            \
    }
ROW_FIGURE(time_us, row->neff->total_us)
ROW_FIGURE(tensor, row->neff->tensor)
ROW_FIGURE(gpsimd, row->neff->gpsimd)
ROW_FIGURE(vector, row->neff->vector)
ROW_FIGURE(dma, row->neff->dma)
ROW_FIGURE(busiest, row->neff->busiest)
ROW_FIGURE(tensor_lead, row->neff->tensor - row->neff->busiest)
ROW_FIGURE(gpsimd_lead, row->neff->gpsimd - row->neff->busiest)
ROW_FIGURE(software_packets, row->neff->software_packets)
ROW_FIGURE(idle, 100 - neff_summary_percent(row->summary, "total_active_time"))
ROW_FIGURE(collectives, neff_summary_percent(row->summary, "cc_op_active_time"))
ROW_FIGURE(bandwidth, neff_summary_percent(row->summary, "mbu_estimated"))
ROW_FIGURE(transposes, 100 * ratio(number(row, "transpose_flops"), number(row, "hardware_flops")))
ROW_FIGURE(spills, 100 * ratio(number(row, "spill_save_bytes") + number(row, "spill_reload_bytes"),
                               number(row, "sbuf_read_bytes") + number(row, "sbuf_write_bytes")))

/* In the mode that is active longest. The summary's average transfer is of many packets, and hides small ones. */
static double packet_bytes(const struct ranked_neff *row)
{
    static const char *const modes[] = {"static", "software_dynamic", "hardware_dynamic"};
    double longest = 0, bytes = NAN;
    for (size_t at = 0; at < COUNT_OF(modes); at++) {
        char active[64], size[64], packets[64];
        snprintf(active, sizeof active, "%s_dma_active_time", modes[at]);
        snprintf(size, sizeof size, "%s_dma_size", modes[at]);
        snprintf(packets, sizeof packets, "%s_dma_packet_count", modes[at]);
        if (neff_summary_percent(row->summary, active) > longest) {
            longest = neff_summary_percent(row->summary, active);
            bytes = ratio(number(row, size), number(row, packets));
        }
    }
    return bytes;
}

static bool is_throttled_time(const struct summary_value *value)
{
    return text_starts(value->key, "throttle_active_") && text_ends(value->key, "_ns");
}

/* The average limit is below 1 in captures with no throttling at all, so only the time is believed. */
static double throttled(const struct ranked_neff *row)
{
    double longest = NAN;
    if (row->summary)
        vec_each (value, &row->summary->values)
            if (is_throttled_time(value))
                longest = fmax(longest, value->number);
    return 100 * ratio(longest / 1e9, number(row, "total_time"));
}

static const struct neff_figure figures[] = {
    {"time-us", "one execution", " us", time_us},
    {"tensor-percent", "tensor engine busy", "%", tensor},
    {"gpsimd-percent", "GpSimd busy", "%", gpsimd},
    {"vector-percent", "vector engine busy", "%", vector},
    {"dma-percent", "DMA busy", "%", dma},
    {"busiest-percent", "busiest engine", "%", busiest},
    {"tensor-lead-percent", "tensor less the busiest", "%", tensor_lead},
    {"gpsimd-lead-percent", "GpSimd less the busiest", "%", gpsimd_lead},
    {"software-packet-percent", "software-built packets", "%", software_packets},
    {"packet-bytes", "size of a packet", " B", packet_bytes},
    {"spill-percent", "spills in SBUF traffic", "%", spills},
    {"transpose-percent", "transposes in all FLOPs", "%", transposes},
    {"bandwidth-percent", "memory bandwidth used", "%", bandwidth},
    {"idle-percent", "nothing active", "%", idle},
    {"collectives-percent", "in collectives", "%", collectives},
    {"throttled-percent", "throttled", "%", throttled},
};

const struct neff_figure *neff_figure_named(const char *name)
{
    for (size_t at = 0; at < COUNT_OF(figures); at++)
        if (text_equal(figures[at].name, name))
            return &figures[at];
    return NULL;
}

/* The printed ridge is one physical core's, also where two run as one and the peak is doubled. The utilizations were
 * worked out from the true peak and bandwidth, so those give the true ridge. */
static double ridge_of(const struct ranked_neff *row)
{
    double peak = ratio(number(row, "adjusted_hardware_flops"), number(row, "hfu_estimated_percent"));
    double memory =
        ratio(number(row, "hbm_read_bytes") + number(row, "hbm_write_bytes"), number(row, "mbu_estimated_percent"));
    double printed = number(row, "peak_flops_bandwidth_ratio"), cores = 0;
    if (row->summary)
        vec_each (value, &row->summary->values)
            cores += is_throttled_time(value);
    cores = fmax(cores, row->graph ? row->graph->cores : NAN);
    if (cores == 2 && printed > 0)
        return printed * 2;
    return ratio(peak, memory) > 0 ? ratio(peak, memory) : printed > 0 ? printed : NAN;
}

struct roofline neff_roofline(const struct ranked_neff *row)
{
    /* mfu_estimated measures against the BF16 peak, so it reads a quarter of the truth for an FP32 graph. */
    struct roofline roofline = {number(row, "mm_arithmetic_intensity"), ridge_of(row),
                                neff_summary_percent(row->summary, "mfu_inst_estimated"), NAN};
    if (roofline.intensity >= 0 && roofline.ridge > 0) {
        roofline.ceiling_percent = 100 * fmin(1, roofline.intensity / roofline.ridge);
        roofline.side = roofline.intensity < roofline.ridge ? "memory" : "compute";
    }
    return roofline;
}
