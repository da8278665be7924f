#!/bin/sh
# Usage: unpack-servers.sh FOLDER PACKAGE...
# Unpacks Debian's packages into FOLDER and installs only the libraries that they need, because
# installing a server would also start it and have it start at every boot.
set -eu
folder=$1
shift
mkdir -p "$folder"
download() { (cd "$folder" && rm -f ./*.deb && apt-get download -qq "$@"); }
download "$@" || { apt-get update -qq && download "$@"; }

for package in "$folder"/*.deb; do
    dpkg-deb --extract "$package" "$folder"
    dpkg-deb --field "$package" Depends | tr , '\n' | awk '$1 ~ /^(lib|zlib)/ { print $1 }' |
        xargs sh "$(dirname "$0")/../../sim/packaging/install-packages.sh"
done
