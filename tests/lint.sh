#!/bin/sh
# Runs every linter over all the code, tests included. The arguments are the compiler's flags; `make lint` gives them.
set -u
failed=
lint() {
    echo "lint: $1"
    "$@" || failed="$failed $1"
}
files() {
    find src tui tests .ci -type f "$@" | sort
}
scripts() {
    files \( -name '*.sh' -o -name '*.sh.in' -o -name '*.bash.in' \)
    files ! -name '*.*' ! -path '*/seeds/*' -exec grep -lE '^#!.*(/| )(ba)?sh' {} +
}
clang_tidy() {
    # The analyser's shallower search keeps CI within its time.
    files -name '*.c' | xargs -P "${JOBS:-2}" -I {} clang-tidy --quiet {} -- "$@" \
        -Xclang -analyzer-config -Xclang max-nodes=40000 >"$log" 2>&1
    status=$?
    grep -v 'warnings\{0,1\} generated' "$log"
    return $status
}
# The first run fails also if mandoc does. The second adds style, less which other pages happen to be installed.
manuals() {
    mandoc -Tlint -Wwarning man/*.[157] && ! mandoc -Tlint man/*.[157] | grep -v 'referenced manual not found'
}
log=$(mktemp)
trap 'rm -f "$log"' EXIT

# shellcheck disable=SC2046 # no path here has a space
{
    lint clang-format --dry-run --Werror $(files -name '*.[ch]')
    lint shellcheck $(scripts)
    lint flake8 $(files \( -name '*.py' -o -name '*.py.in' \))
    lint mypy --strict --cache-dir=/dev/null $(find src -name '*.py.in')
    lint tests/layers.sh
    lint tests/circles.sh "${BUILD:-build}"
    lint manuals
    lint clang_tidy "$@"
}
[ -z "$failed" ] || {
    echo "These linters found something:$failed" >&2
    exit 1
}
