#!/bin/sh
# Finds which system packages a task lacks.
#   packages.sh check GROUP...     names them, and fails if there are any
#   packages.sh install GROUP...   installs them with apt, through sudo if need be
# The groups are build, test, lint, deb and bench.
set -eu

# group, what to look for, and the package in apt, dnf and Homebrew ("-" where the system has it)
table() {
    cat <<TABLE
build program:${CC:-cc}  gcc                  gcc               -
build header:stdio.h     libc6-dev            glibc-devel       -
build program:pkg-config pkg-config           pkgconf           pkgconf
build library:ncursesw   libncurses-dev       ncurses-devel     ncurses
build library:libcurl    libcurl4-openssl-dev libcurl-devel     curl
build library:libcjson   libcjson-dev         cjson-devel       cjson
build library:yaml-0.1   libyaml-dev          libyaml-devel     libyaml
build library:libpcre2-8 libpcre2-dev         pcre2-devel       pcre2
build library:libcrypto  libssl-dev           openssl-devel     openssl
build library:expat      libexpat1-dev        expat-devel       expat
build library:zlib       zlib1g-dev           zlib-devel        zlib
build library:libarchive libarchive-dev       libarchive-devel  libarchive
test  library:cmocka     libcmocka-dev        libcmocka-devel   cmocka
test  python:pytest      python3-pytest       python3-pytest    pytest
test  python:xdist       python3-pytest-xdist python3-pytest-xdist -
test  python:yaml        python3-yaml         python3-pyyaml    -
test  terminal:xterm-16color ncurses-term   ncurses-term      -
test  program:tmux       tmux                 tmux              tmux
test  program:openssl    openssl              openssl           openssl
test  program:git        git                  git               git
test  program:ps         procps               procps-ng         -
test  program:zstd       zstd                 zstd              zstd
test  program:zsh        zsh                  zsh               -
test  program:fish       fish                 fish              fish
test  program:busybox    busybox-static       busybox           -
test  program:ffmpeg     ffmpeg               ffmpeg-free       ffmpeg
test  program:chafa      chafa                chafa             chafa
lint  program:clang      clang                clang             llvm
lint  runtime:clang      libclang-rt-dev      compiler-rt       llvm
lint  program:clang-format clang-format       clang-tools-extra llvm
lint  program:clang-tidy clang-tidy           clang-tools-extra llvm
lint  program:shellcheck shellcheck           ShellCheck        shellcheck
lint  program:flake8     flake8               python3-flake8    flake8
lint  program:mypy       mypy                 python3-mypy      mypy
lint  program:mandoc     mandoc               mandoc            mandoc
deb   program:dpkg-shlibdeps dpkg-dev        dpkg-dev          dpkg
bench program:rg         ripgrep              ripgrep           ripgrep
bench program:gawk       gawk                 gawk              gawk
bench program:time       time                 time              gnu-time
TABLE
}

has() {
    name=${1#*:}
    case $1 in
    program:*) command -v "${name%% *}" ;;
    header:*) echo "#include <$name>" | ${CC:-cc} -E - ;;
    library:*) pkg-config --exists "$name" ;;
    python:*) "${PYTHON:-python3}" -c "import $name" ;;
    terminal:*) infocmp "$name" ;;
    runtime:*) ls "$("$name" -print-resource-dir)"/lib/*/*asan* ;;
    esac >/dev/null 2>&1
}

# A compiler given with a wrapper, as in CC="ccache gcc", is looked for by its last word.
missing() {
    CC=${compiler##* } table | while read -r group probe apt dnf brew; do
        case " $groups " in
        *" $group "*) has "$probe" || echo "$apt $dnf $brew" ;;
        esac
    done
}

column() {
    echo "$lacking" | cut -d ' ' -f "$1" | grep -vx -e - | sort -u | tr '\n' ' '
}

explain() {
    cat >&2 <<WORDS
Some packages are missing. Install them, and try again:
  Debian, Ubuntu:  sudo apt-get install $(column 1)
  dnf:             sudo dnf install $(column 2)
  Homebrew:        brew install $(column 3)
On Debian and Ubuntu, "make run" and "make test" do that for you. With Homebrew, also add the lib/pkgconfig
directories of ncurses, curl, expat and libarchive to PKG_CONFIG_PATH.
WORDS
    exit 1
}

action=$1
shift
groups=$*
compiler=${CC:-cc}
lacking=$(missing)
[ -n "$lacking" ] || exit 0
if [ "$action" != install ] || ! command -v apt-get >/dev/null; then
    explain
fi

as_root=
if [ "$(id -u)" != 0 ]; then
    command -v sudo >/dev/null || explain
    as_root=sudo
fi
echo "Installing ${as_root:+with sudo }what is missing: $(column 1)"
$as_root apt-get update -qq || echo "The package lists could not all be updated; trying with them as they are." >&2
# shellcheck disable=SC2046 # one word for each package
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $(column 1) >/dev/null
lacking=$(missing)
[ -z "$lacking" ] || explain
