#!/bin/sh
# pictures.sh [FOLDER]: takes the README's and the tutorial's pictures of the demo, in a real xterm, and writes them to
# FOLDER, or to man/. Run it from the top of the tree after `make`; RFTOP names another binary. It takes about a minute.
# The tutorial quotes the figures in these pictures, so compare the two afterwards.
# Needs: xvfb xauth xterm tmux imagemagick fonts-dejavu-core ffmpeg
set -eu
[ -n "${PICTURES_DISPLAY:-}" ] || PICTURES_DISPLAY=1 exec xvfb-run -a -s '-screen 0 1600x1000x24' "$0" "$@"

out=$(realpath "${1:-man}")
rftop=$(realpath "${RFTOP:-build/rftop}")
work=$(mktemp -d)
trap 'screen kill-server 2>/dev/null || true; wait; rm -rf "$work"' EXIT
trap 'exit 1' HUP INT TERM
cd "$work"
export HOME="$work" XDG_CONFIG_HOME="$work" XDG_STATE_HOME="$work" KUBECONFIG="$work/none" LC_ALL=C.UTF-8 TZ=UTC
unset NO_COLOR TMUX

screen() {
    tmux -S "$work/socket" "$@"
}

# Repeats a command until it succeeds, for up to three minutes.
await() {
    deadline=$(($(date +%s) + 180))
    until "$@" 2>/dev/null; do
        if [ "$(date +%s)" -gt "$deadline" ]; then
            screen capture-pane -p >&2
            echo "Gave up waiting for: $*" >&2
            exit 1
        fi
        sleep 0.2
    done
}

shows() { # PATTERN
    screen capture-pane -p | grep -qE -- "$1"
}

is_drawn_at() { # COLUMNSxROWS
    [ "$(screen display -p '#{pane_width}x#{pane_height}')" = "$1" ] && screen capture-pane -p | tail -n 1 | grep -q quit
}

press() { # KEY PATTERN
    screen send-keys "$1"
    await shows "$2"
}

resize() { # COLUMNSxROWS
    printf '\033[8;%d;%dt' "${1#*x}" "${1%x*}" >"$(screen list-clients -F '#{client_tty}')"
    await is_drawn_at "$1"
}

# xterm has caught up with tmux once it shows something new, and the same twice in a row.
is_painted() {
    mv now.ppm before.ppm
    import -silent -window root -depth 8 now.ppm
    cmp -s now.ppm before.ppm && ! cmp -s now.ppm taken.ppm
}

take() { # NAME
    : >now.ppm
    await is_painted
    cp now.ppm taken.ppm
    convert now.ppm -trim +repage -bordercolor "$background" -border 6 +dither -colors 128 -strip "PNG8:$out/$1.png"
    echo "$out/$1.png"
}

background='#14161b'
xterm -fa 'DejaVu Sans Mono' -fs 10 -geometry 120x30+0+0 -bg "$background" -fg '#d8dee9' -bw 0 \
    -tn xterm-256color -xrm '*allowWindowOps: true' -e \
    tmux -S "$work/socket" -f /dev/null set -g status off \; set -g default-terminal tmux-256color \; new "$rftop" demo &

await shows 'shape-4 .*succeeded'
await shows 'rolling-forcing .*( [89]/16| 1[0-6]/16|profiled|succeeded)'
take tutorial-board

# The rest are of the finished run, so that their figures are the same every time.
screen send-keys / branch=demo Enter
await shows '1 of [0-9]+ runs'
screen send-keys Enter
await shows '^rftop.*succeeded'
resize 110x20
press 3 'rope\.py:88'
take tutorial-neffs

resize 110x28
press Enter 'Why it is slow'
take tutorial-neff

resize 120x34
press 1 'DiT ms +last'
take screen

resize 120x24
press 7 '95% interval'
take tutorial-compare

resize 110x24
press F '1 of 4 videos differs[^D]*$'
press Down 'the worst'
take tutorial-frames
