/* Output that never blocks the loop, so that a stopped terminal or a full pipe cannot stall a recording. The holder
 * appends to `pending`, calls outlet_send, and holds back what it can while anything is still pending. */
#ifndef RFTOP_CLI_OUTPUT_QUEUE_H
#define RFTOP_CLI_OUTPUT_QUEUE_H

#include "base/buf.h"
#include "base/loop.h"

struct output_queue {
    struct loop *loop;
    int fd; /* borrowed */
    struct buf pending;
    int error; /* errno of the write that failed, after which everything is dropped; else 0 */
};

/* Writes what the descriptor will take now; the loop writes the rest. */
void output_queue_send(struct output_queue *output);
/* Drops whatever is pending. */
void output_queue_close(struct output_queue *output);

#endif
