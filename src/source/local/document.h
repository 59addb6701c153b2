/* JSON documents that stand for a log: tflops_report.json, and the events that `aws logs` prints. Each is rewritten as
 * the lines that say the same, so that one set of rules and one fold serve every input. */
#ifndef RFTOP_SOURCE_LOCAL_DOCUMENT_H
#define RFTOP_SOURCE_LOCAL_DOCUMENT_H

#include "base/error.h"
#include "base/text.h"

enum document_kind { DOCUMENT_UNDECIDED, DOCUMENT_NONE, DOCUMENT_LOG, DOCUMENT_TRACE, DOCUMENT_UNREAD };

/* Judges UTF-8 text by its start. Never undecided when the text is `whole`. */
enum document_kind document_sniff(struct slice head, bool whole);
/* For DOCUMENT_UNREAD: what it is, such as "a CSV table of log records". Otherwise NULL. */
const char *document_unread_name(struct slice head);
bool document_to_lines(struct slice text, struct buf *lines, struct error *error);

#endif
