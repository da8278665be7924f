#!/bin/sh
# Usage: pack-deb.sh STAGE VERSION OUTPUT_FOLDER   Packs what is installed under STAGE/root.
set -eu
umask 022
stage=$1 version=$2 output=$3
root=$stage/root

mkdir -p "$root/DEBIAN" "$root/usr/share/doc/retrysim" "$stage/debian"
cp -R docs/. "$root/usr/share/doc/retrysim"
chmod -R u=rwX,go=rX "$root"
gzip -9n "$root/usr/share/man/man1/retrysim.1"
strip --strip-unneeded "$root/usr/bin/retrysim" "$root"/usr/lib/*/libretrysim.so.*

# dpkg-shlibdeps insists on a source package's control file.
echo "Source: retrysim" >"$stage/debian/control"
depends=$(cd "$stage" && dpkg-shlibdeps -O root/usr/bin/retrysim root/usr/lib/*/libretrysim.so.*)

echo "activate-noawait ldconfig" >"$root/DEBIAN/triggers"
cat >"$root/DEBIAN/control" <<END
Package: retrysim
Version: $version
Architecture: $(dpkg-architecture -qDEB_HOST_ARCH)
Maintainer: ${DEBFULLNAME:-The retrysim maintainers}${DEBEMAIL:+ <$DEBEMAIL>}
Installed-Size: $(du -sk "$root/usr" | cut -f1)
Depends: ${depends#*=}
Section: devel
Priority: optional
Description: deterministic simulator for partial failures and timeout budgets
 retrysim plays retries, timeouts and idempotency keys in virtual time, and
 searches every placement of faults for duplicated effects, overrun budgets
 and dishonest answers. This package holds the program and the C library.
END
dpkg-deb --root-owner-group -Zxz --build "$root" "$output"
