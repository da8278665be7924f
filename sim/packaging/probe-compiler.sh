#!/bin/sh
# Usage: probe-compiler.sh LTO_FLAGS PROFILE_FLAGS COMPILER...
# Prints "lto" if the compiler can join objects that way, and then "profile" if it can also make a
# profile, which takes programs that run on this machine.
# shellcheck disable=SC2086
lto_flags=$1 profile_flags=$2
shift 2
scratch=$(mktemp -d) || exit
trap 'rm -rf "$scratch"' EXIT
exec 2>/dev/null
probe=$scratch/probe
echo 'int main(void) { return 0; }' >"$probe.c"

"$@" -flto -c "$probe.c" -o "$probe.o" &&
    "$@" $lto_flags -Werror -r -nostdlib "$probe.o" -o "$probe.joined.o" &&
    echo lto &&
    "$@" -fprofile-generate -c "$probe.c" -o "$probe.o" &&
    "$@" -fprofile-generate "$probe.o" -o "$probe" &&
    "$probe" &&
    "$@" $profile_flags -c "$probe.c" -o "$probe.o" &&
    echo profile
