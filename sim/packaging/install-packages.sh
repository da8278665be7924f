#!/bin/sh
# Usage: install-packages.sh PACKAGE...   Installs those of the Debian packages that are missing.
set -eu

if ! command -v apt-get >/dev/null; then
    echo "This is not Debian or Ubuntu. Install your system's versions of these, and run make" \
        "without 'deps': $*" >&2
    exit 1
fi

missing=
for package; do
    dpkg-query --show --showformat='${db:Status-Status}\n' "$package" 2>/dev/null |
        grep -qx installed || missing="$missing $package"
done
[ -n "$missing" ] || exit 0

if [ "$(id -u)" = 0 ]; then
    as_root="env"
elif command -v sudo >/dev/null; then
    as_root="sudo env"
else
    echo "There is no sudo here. As root, run: apt-get install$missing" >&2
    exit 1
fi

echo "Installing$missing"
# One broken source fails the update, though the others may well hold all that is needed.
$as_root apt-get update -qq || true
# shellcheck disable=SC2086
$as_root DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=300 install -y -qq \
    --no-install-recommends $missing
