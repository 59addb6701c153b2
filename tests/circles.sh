#!/bin/sh
# circles.sh BUILD: fails if source files call one another in a circle, and names each circle's files. It reads the
# objects under BUILD, so it also sees a call that an include does not show. A callback given at run time is no circle.
set -eu
# shellcheck disable=SC2046 # no path here has a space
symbols=$(cd "$1" && nm -A -g -P $(cd "$OLDPWD" && find src tui -name '*.c' ! -path 'src/packaging/*' | sed 's/c$/o/'))
echo "$symbols" | awk '
{ sub(/\.o:$/, ".c", $1) }
$3 == "T" { home[$2] = $1 }
$3 == "U" { uses[$1 " " $2] }
END {
    for (use in uses)
        if (split(use, part, " ") && part[2] in home)
            print part[1], home[part[2]]
}' | sort -u | tsort >/dev/null
