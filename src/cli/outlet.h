/* Output that never blocks the loop, so that a stopped terminal or a full pipe cannot stall a recording. The holder
 * appends to `pending`, calls outlet_send, and holds back what it can while anything is still pending. */
#ifndef RFTOP_CLI_OUTLET_H
#define RFTOP_CLI_OUTLET_H

#include "base/buf.h"
#include "base/loop.h"

struct outlet {
    struct loop *loop;
    int fd; /* borrowed */
    struct buf pending;
    int error; /* errno of the write that failed, after which everything is dropped; else 0 */
};

/* Writes what the descriptor will take now; the loop writes the rest. */
void outlet_send(struct outlet *outlet);
/* Drops whatever is pending. */
void outlet_close(struct outlet *outlet);

#endif
