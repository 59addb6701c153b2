#!/bin/sh
# Packs a tree that `make install` has filled.   deb.sh TREE VERSION OUTPUT_DIRECTORY
set -eu
tree=$(cd "$1" && pwd)
version=$2
output=$3

if ! command -v dpkg-shlibdeps >/dev/null; then
    echo "Making a .deb needs dpkg-shlibdeps. Install it: sudo apt-get install dpkg-dev" >&2
    exit 1
fi
strip --remove-section=.comment "$tree/usr/bin/rftop"
find "$tree/usr/share/man" -type f -exec gzip -9n {} +

# dpkg-shlibdeps works only beside a debian/control, even an empty one.
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/debian" "$tree/DEBIAN"
: >"$scratch/debian/control"
depends=$(cd "$scratch" && dpkg-shlibdeps -O "$tree/usr/bin/rftop")

cat >"$tree/DEBIAN/control" <<CONTROL
Package: rftop
Version: $version
Architecture: $(dpkg --print-architecture)
Maintainer: ${DEBFULLNAME:-The rftop project}${DEBEMAIL:+ <$DEBEMAIL>}
Installed-Size: $(du -sk "$tree/usr" | cut -f 1)
Depends: ${depends#shlibs:Depends=}, libcurl4 | libcurl4t64, libarchive13 | libarchive13t64, ncurses-base
Recommends: ca-certificates
Suggests: git
Section: utils
Priority: optional
Description: terminal monitor for Rolling Forcing benchmark Jobs
 Attaches to a benchmark's Kubernetes Job, plots its timings live, records it,
 explains a failure, compares runs, relaunches the Job and pulls its artifacts.
CONTROL
chmod -R go=rX "$tree"
dpkg-deb --root-owner-group --build "$tree" "$output"
