#!/bin/sh
# Usage: train.sh PROGRAM   Runs the scenarios whose profile guides the release build.
# A profile only steers the compiler, so a run that goes wrong costs speed and not the build.
for file in "$(dirname "$0")"/training/*.yaml; do
    case $file in
    */check-*) command=check ;;
    *) command=run ;;
    esac
    "$1" $command "$file" >/dev/null
    [ $? -le 1 ] || echo "warning: $file adds nothing to the profile" >&2
done
