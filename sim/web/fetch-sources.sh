#!/bin/sh
# Usage: fetch-sources.sh FOLDER PACKAGE...   Unpacks the source of each package as FOLDER/PACKAGE.
# Sources come from the archives that serve the packages themselves. apt gets a list and a state
# of its own in FOLDER, so this needs no root and leaves the machine's settings alone.
set -eu
mkdir -p "$1/apt/lists/partial" "$1/apt/parts"
folder=$(cd "$1" && pwd)
shift

private_apt() {
    apt-get -qq -o Dir::Etc::SourceList="$folder/apt/sources.list" \
        -o Dir::Etc::SourceParts="$folder/apt/parts" -o Dir::State::Lists="$folder/apt/lists" \
        -o Dir::Cache="$folder/apt" -o APT::Sandbox::User="$(id -un)" "$@"
}

# Each line of madison is "NAME | VERSION | ADDRESS SUITE/COMPONENT ARCHITECTURE Packages".
apt-cache madison "$@" | awk '$NF == "Packages" { sub("/", " ", $6); print "deb-src", $5, $6 }' |
    sort -u >"$folder/apt/sources.list"
if [ ! -s "$folder/apt/sources.list" ]; then
    echo "apt knows no archive that has $*; run 'make playground-deps' first" >&2
    exit 1
fi
private_apt update

for package; do
    rm -rf "${folder:?}/$package" "$folder/download"
    mkdir "$folder/download"
    (cd "$folder/download" && private_apt source --download-only "$package")
    dpkg-source --no-check --no-copy -x "$folder"/download/*.dsc "$folder/$package" >/dev/null
done
rm -rf "$folder/download" "$folder/apt"
