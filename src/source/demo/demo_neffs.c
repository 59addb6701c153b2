#include "source/demo/demo_neffs.h"

#include <inttypes.h>
#include <math.h>

#include "analysis/sample.h"
#include "profile/summary_reader.h"
#include "session/profile_files.h"

enum { KERNEL_LINES = 3 };

/* The demo's NEFFs are these in turn, each time round for a smaller shape. */
static const struct kernel {
    double us, calls, tensor, gpsimd, vector, dma, software_packets, packet_bytes, spills, intensity;
    const char *file, *shape;
    uint32_t line;
    const char *code[KERNEL_LINES];
} kernels[] = {
    {7300,
     420,
     6,
     86,
     4,
     48,
     97,
     96,
     1,
     12,
     "/demo/models/rope.py",
     "4680x12x128",
     88,
     {"even, odd = x[..., 0::2], x[..., 1::2]", "out = torch.stack((-odd, even), dim=-1)",
      "return x * cos + out.flatten(-2) * sin"}},
    {4400,
     840,
     71,
     5,
     52,
     34,
     2,
     8192,
     2,
     410,
     "/demo/models/attention.py",
     "12x4680x128",
     141,
     {"scores = q @ k.transpose(-1, -2)", "weights = scores.softmax(dim=-1)", "return weights @ v"}},
    {3900,
     420,
     68,
     4,
     11,
     88,
     0,
     16384,
     1,
     150,
     "/demo/models/dit.py",
     "4680x1536",
     203,
     {"hidden = self.up(x)", "return self.down(hidden)", "hidden = F.gelu(hidden)"}},
    {5200,
     112,
     3,
     74,
     9,
     61,
     99,
     154,
     9,
     3,
     "/demo/models/vae.py",
     "96x4x480x832",
     52,
     {"x = F.interpolate(x, scale_factor=2.0)", "x = x * torch.sigmoid(x)", "x = F.pad(x, self.padding)"}},
    {900,
     840,
     2,
     12,
     8,
     90,
     8,
     512,
     0,
     1,
     "/demo/models/cache.py",
     "12x32760x128",
     67,
     {"self.keys = self.keys.roll(-step, 1)", "self.keys[:, -step:] = k", "return self.keys.contiguous()"}},
    {1500,
     112,
     31,
     10,
     38,
     44,
     4,
     4096,
     22,
     48,
     "/demo/models/vae.py",
     "192x4x240x416",
     118,
     {"x = self.conv(self.norm(x))", "x = torch.cat((cached, x), dim=2)", "return x + skip"}},
};

static const struct kernel *kernel_of(int index)
{
    return &kernels[(size_t)index % COUNT_OF(kernels)];
}

struct demo_neff demo_neff(int index)
{
    const struct kernel *kernel = kernel_of(index);
    uint64_t state = (uint64_t)index + 1, bits = sample_bits(&state);
    double wobble = 0.95 + (double)(bits % 100) / 1000;
    int round = index / (int)COUNT_OF(kernels);
    struct demo_neff neff = {"",
                             kernel->us * wobble * pow(0.66, round),
                             kernel->tensor * wobble,
                             kernel->gpsimd * wobble,
                             kernel->vector / wobble,
                             kernel->dma / wobble};
    snprintf(neff.id, sizeof neff.id, "%014" PRIx64, bits >> 8U);
    return neff;
}

static struct neff_summary *summary_for(struct neff_profile *profile, const struct demo_neff *neff,
                                        const struct kernel *kernel)
{
    const struct {
        const char *key;
        double value;
    } values[] = {
        {"total_time", neff->total_us / 1e6},
        {"total_active_time_percent", fmin(0.99, fmax(fmax(neff->tensor, neff->gpsimd), neff->dma) / 100 + 0.2)},
        {"tensor_engine_active_time_percent", neff->tensor / 100},
        {"gpsimd_engine_active_time_percent", neff->gpsimd / 100},
        {"vector_engine_active_time_percent", neff->vector / 100},
        {"dma_active_time_percent", neff->dma / 100},
        {"software_dynamic_dma_packet_percent", kernel->software_packets / 100},
        {"static_dma_active_time_percent", neff->dma / 100},
        {"static_dma_packet_count", 1},
        {"static_dma_size", kernel->packet_bytes},
        {"spill_save_bytes", kernel->spills},
        {"spill_reload_bytes", 0},
        {"sbuf_read_bytes", 50},
        {"sbuf_write_bytes", 50},
        {"hardware_flops", 1},
        {"transpose_flops", 0},
        {"cc_op_active_time_percent", 0},
        {"throttle_active_nc0_time_ns", 0},
        {"mbu_estimated_percent", neff->dma / 200},
        {"mm_arithmetic_intensity", kernel->intensity},
        {"peak_flops_bandwidth_ratio", 66.8},
        {"mfu_inst_estimated_percent", neff->tensor / 100 * fmin(0.8, kernel->intensity / 66.8 * 4)},
    };
    struct buf text = {0};
    for (size_t at = 0; at < COUNT_OF(values); at++)
        buf_printf(&text, "  %s %.9f\n", values[at].key, values[at].value);
    struct neff_summary *summary = summary_read(profile, neff->id, (struct slice){text.data, text.length});
    buf_free(&text);
    return summary;
}

static struct neff_graph *graph_for(const char *id, const struct demo_neff *neff, const struct kernel *kernel)
{
    static const double parts[KERNEL_LINES] = {0.58, 0.29, 0.09};
    struct neff_graph *graph = mem_alloc(sizeof *graph);
    *graph = (struct neff_graph){.id = id, .size_bytes = NAN, .cores = 1, .instructions = floor(neff->total_us * 7)};
    snprintf(graph->uuid, sizeof graph->uuid, "%s", neff->id);
    vec_push(&graph->inputs, (struct neff_tensor){"input0", "bfloat16", kernel->shape});
    vec_push(&graph->outputs, (struct neff_tensor){"output0", "bfloat16", kernel->shape});
    for (uint32_t at = 0; at < KERNEL_LINES; at++) {
        uint32_t instructions = (uint32_t)(graph->instructions * parts[at]);
        vec_push(&graph->lines,
                 (struct source_line){kernel->file, kernel->line + 2 * at, instructions, .text = kernel->code[at]});
        graph->instructions_with_line += instructions;
    }
    return graph;
}

void demo_add_neff_profile(struct session *session)
{
    session_profile_loader(session);
    struct neff_profile *profile = session->run->neff_profile;
    for (int at = 0; at < DEMO_NEFFS; at++) {
        struct demo_neff neff = demo_neff(at);
        const struct kernel *kernel = kernel_of(at);
        struct neff_summary *summary = summary_for(profile, &neff, kernel);
        struct neff_calls calls = {(uint64_t)at + 1, summary->id, "", kernel->calls, kernel->calls * neff.total_us};
        snprintf(calls.uuid, sizeof calls.uuid, "%s", neff.id);
        vec_push(&profile->summaries, summary);
        vec_push(&profile->graphs, graph_for(summary->id, &neff, kernel));
        vec_push(&profile->calls, calls);
    }
    profile->traced = profile->trace_whole = true;
    profile->revision++;
    session->revision++;
}
