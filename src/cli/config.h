/* Fills in the settings: defaults, then the config file, then the global options. */
#ifndef RFTOP_CLI_CONFIG_H
#define RFTOP_CLI_CONFIG_H

#include "cli/command.h"

bool config_load(struct invocation *invocation, struct error *error);
/* Safe after a failed config_load too. */
void config_free(struct settings *settings);

#endif
