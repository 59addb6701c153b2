#!/bin/sh
# Adds the program, its libraries, their data and their licences to a tree that `make install` has filled, and packs it.
#   pack.sh TREE LAUNCHER PROGRAM
# TREE.tar.gz is the result. The notices are found through dpkg, so it is made on Debian or Ubuntu; it runs anywhere.
set -eu
tree=$1 launcher=$2 program=$3
lib=$tree/lib
licences=$tree/share/licences

if ! command -v dpkg-query >/dev/null; then
    echo "The portable folder takes its libraries and their notices from Debian's packages. Make it on Debian or Ubuntu." >&2
    exit 1
fi

# Copies a file or folder of the system to a path in the tree, with the notice of the package that it came from.
carry() {
    real=$(realpath "$1")
    package=$(dpkg-query -S "$real" "${real#/usr}" 2>/dev/null | sed -n '1s/[:,].*//p')
    mkdir -p "${2%/*}"
    cp -RL "$real" "$2"
    [ -e "$licences/$package" ] && return
    cp -L "/usr/share/doc/${package:?no package owns $1}/copyright" "$licences/$package"
    dpkg-query -W -f '${Package} ${Version}, from source package ${source:Package} ${source:Version}\n' "$package" \
        >>"$licences/PACKAGES"
}

mkdir -p "$lib" "$licences"
install -s -m 755 "$launcher" "$tree/bin/rftop"
install -s -m 755 "$program" "$lib/rftop-program"

# libarchive, libcurl and libgcc_s are loaded only when needed, so ldd does not list them.
archive=$(pkg-config --variable=libdir libarchive)/libarchive.so.13
curl=$(pkg-config --variable=libdir libcurl)/libcurl.so.4
needed=$(ldd "$program" "$archive" "$curl")
for library in "$archive" "$curl" "$(${CC:-cc} -print-file-name=libgcc_s.so.1)" \
    $(echo "$needed" | awk '$2 == "=>" { print $3 }' | sort -u); do
    [ -e "$lib/${library##*/}" ] || carry "$library" "$lib/${library##*/}"
done
carry "$(echo "$needed" | awk '$1 ~ /^\/.*\/ld/ && $2 ~ /^\(/ { print $1; exit }')" "$lib/rftop"

libc=$(realpath "$(echo "$needed" | awk '$1 == "libc.so.6" { print $3; exit }')")
for file in gconv-modules UTF-16.so UTF-32.so; do
    carry "${libc%/*}/gconv/$file" "$lib/gconv/$file"
done
carry /usr/lib/locale/C.utf8/LC_CTYPE "$lib/locale/C.utf8/LC_CTYPE"
for type in xterm xterm-256color screen screen-256color tmux tmux-256color linux vt100 vt220 rxvt-unicode-256color; do
    file=$(infocmp "$type" | sed -n '1s/.*from file: //p')
    carry "$file" "$lib/terminfo/$(echo "$type" | cut -c 1)/$type"
done
# The notices refer to these for the licences' full texts.
cp -RL /usr/share/common-licenses "$licences/common-licenses"

chmod -R go=rX "$tree"
tar -C "${tree%/*}" --owner=0 --group=0 -czf "$tree.tar.gz" "${tree##*/}"
echo "Made $tree.tar.gz"
