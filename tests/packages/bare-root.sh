#!/bin/sh
# Runs the README's two commands on the last commit in a bare Debian root, as a user with sudo.
# It needs root, debootstrap and the network, and takes minutes, so CI leaves it out.   bare-root.sh [SUITE [MIRROR]]
set -eu
root=$(mktemp -d /var/tmp/rftop-root.XXXXXX)
trap 'rm -rf --one-file-system "$root"' EXIT
chmod 755 "$root"
debootstrap --variant=minbase --include=make,sudo "${1:-bookworm}" "$root" ${2:+"$2"} >/dev/null
cp /etc/hosts "$root/etc/hosts"
chroot "$root" useradd -m user
echo 'user ALL=(ALL) NOPASSWD: ALL' >"$root/etc/sudoers.d/user"
git archive --prefix=home/user/rftop/ HEAD | tar -xC "$root"
chroot "$root" chown -R user /home/user

cat >"$root/home/user/try" <<'TRY'
set -eu
cd rftop
export TERM=xterm LANG=C.UTF-8
if make 2>missing; then exit 1; fi
grep apt-get missing
# Quits once the demo has drawn a median.
: >screen
{ until grep -q 'median of' screen || [ -e ended ]; do sleep 1; done; echo q; } |
    { script -qefc 'stty cols 100 rows 30; make run' screen >/dev/null || { touch ended; tail screen; exit 1; }; }
grep -a Installing screen
make test
TRY
# The mounts are in a namespace of their own, and go with it.
# shellcheck disable=SC2016 # the inner shell expands it
unshare --mount sh -ec 'mount -t proc proc "$0/proc"; mount --rbind /dev "$0/dev"; chroot "$0" su - user -c "sh try"' "$root"
echo "Both commands worked in a bare root."
