#!/bin/sh
# Prints the C source of embedded_files (embedded.h) for the files named.
set -eu
echo '#include "base/embedded.h"'
number=0
for file; do
  echo "static const unsigned char file_${number}[] = {"
  od -An -v -tx1 "$file" | sed 's/\([0-9a-f][0-9a-f]\)/0x\1,/g'
  echo '0};'
  number=$((number + 1))
done
echo 'const struct embedded_file embedded_files[] = {'
number=0
for file; do
  echo "{\"$file\", (const char *)file_$number, sizeof file_$number - 1},"
  number=$((number + 1))
done
echo '{0}};'
