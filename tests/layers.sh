#!/bin/sh
# Checks that folders include downwards only. A file may include its own folder and those on earlier lines of the list
# below; folders on one line may not include one another. A folder that is not listed is an error.
set -eu
layers='
src/base
src/model src/net src/video
src/kube src/s3 src/parse
src/fold src/profile/trace
src/profile
src/analysis
src/store
src/session
src/source/local src/source/demo src/source/tap
src/source/recorded
src/source/pod
src/store/index
src/source
src/report
src/action/manifest
src/action/check src/action/instrument src/action/pull src/action/removal src/action/notify
src/action/exchange src/action/launch
src/action/sweep
tui/core
tui/widgets tui/terminal
tui/views
tui/dialogs
tui/app
src/cli src/packaging/portable
src
'
find src tui -name '*.[ch]' -exec grep -n '^#include "' /dev/null {} + | LAYERS=$layers awk -F '[:"]' '
function folder(path) { sub(/\/[^\/]*$/, "", path); return path }
BEGIN {
    lines = split(ENVIRON["LAYERS"], line, "\n")
    for (at = 1; at <= lines; at++)
        for (count = split(line[at], names, " "); count; count--)
            layer[names[count]] = at
}
$4 ~ /\// {
    from = folder($1)
    to = folder($4 ~ /^tui\// ? $4 : "src/" $4)
    if (!(from in layer) || !(to in layer))
        fault = (from in layer ? to : from) " is not listed in tests/layers.sh"
    else if (from != to && layer[to] >= layer[from])
        fault = from " may not include " $4 ", which is not below it"
    else
        next
    print $1 ":" $2 ": " fault
    failed = 1
}
END { exit failed }'
