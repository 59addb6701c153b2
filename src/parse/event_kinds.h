/* Every event that a rule can yield: X(name, the fields that it takes). The fold has one fold_on_NAME for each, and
 * rftop-formats(5) describes them. "*" lets a pattern name any group. */
#ifndef RFTOP_PARSE_EVENT_KINDS_H
#define RFTOP_PARSE_EVENT_KINDS_H

/* clang-format off */
#define EACH_EVENT(X) \
    X(ignore, "*") \
    X(chatter, "") \
    X(command, "ranks tp nodes node") \
    X(provenance, "branch requested commit subject") \
    X(setup, "") \
    X(topology, "ranks tp sp kind side length state") \
    X(pass, "title label tag kind side") \
    X(phase, "title label tag") \
    X(section, "title state side") \
    X(launch, "prompts") \
    X(activity, "text kind") \
    X(prompt, "rank prompt prompts") \
    X(block, "rank index dit_ms vae_ms frames fps state") \
    X(stage, "rank kind prompt ms tflops mfu peak ranks state") \
    X(utilization, "peak ranks tflops mfu state") \
    X(summary, "") \
    X(median, "fps blocks kind") \
    X(table, "") \
    X(neff, "id total_us population size tensor gpsimd vector dma class busiest software_packets waste_us") \
    X(artifacts, "path state") \
    X(done, "") \
    X(failure, "kind role rank local_rank pid code message advice") \
    X(traceback, "rank state") \
    X(note, "kind text") \
    X(compiling, "") \
    X(progress, "done total") \
    X(metric, "*") \
    X(samples, "text") \
    X(step, "step total text rank tag state") \
    X(bar, "label done total left value unit text") \
    X(checkpoint, "step path") \
    X(training, "state step total interval") \
    X(result, "name text label value unit") \
    X(mllog, "text") \
    X(xla, "state name value text") \
    X(sd_launch, "ranks") \
    X(sd_clip, "kind total text") \
    X(sd_block, "index dit_ms vae_ms frames fps") \
    X(sd_result, "name value unit fps blocks state")
/* clang-format on */

#endif
