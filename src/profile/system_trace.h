/* Counts each NEFF's executions in the Neuron runtime's system trace of one process, a piece at a time and in a fixed
 * amount of memory. ntrace.pb has the events, and trace_info.pb the names of their types and of the models. Both are
 * undocumented; rftop-neff(1) says which runtime was seen. */
#ifndef RFTOP_PROFILE_SYSTEM_TRACE_H
#define RFTOP_PROFILE_SYSTEM_TRACE_H

#include "model/neff_profile.h"

#define SYSTEM_TRACE_EVENTS "ntrace.pb"
#define SYSTEM_TRACE_INFO "trace_info.pb"
#define SYSTEM_TRACE_MAX_INFO ((size_t)16 << 20)
#define SYSTEM_TRACE_MAX_RECORD ((size_t)1 << 20)

struct system_trace;

/* `info` is the whole of trace_info.pb. Gives NULL, and a problem in the profile, if that does not say which events are
 * executions. */
struct system_trace *system_trace_new(struct neff_profile *profile, struct slice info);
/* Takes the next bytes of ntrace.pb. Returns false once no more can be understood. */
bool system_trace_feed(struct system_trace *trace, struct slice bytes);
/* Puts the calls into the profile, with a problem for whatever makes them partial, and frees the trace. */
void system_trace_finish(struct system_trace *trace);

#endif
