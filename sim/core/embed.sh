#!/bin/sh
# Usage: embed.sh LIST_NAME FOLDER FILE...   Prints the C source of one list of core/embedded.h.
set -eu
list=$1 folder=$2
shift 2
echo '#include "core/embedded.h"'
index=0
for file; do
    echo "static const char file_${index}[] ="
    od -An -v -to1 "$file" | sed 's/ /\\/g; s/.*/"&"/'
    echo '"";'
    index=$((index + 1))
done
echo "const embedded_file ${list}[] = {"
index=0
for file; do
    echo "{\"${file#"$folder"/}\", file_$index, sizeof file_$index - 1},"
    index=$((index + 1))
done
echo '{0}};'
