#!/bin/sh
# Mocks rustc, cargo and the compiled program, according to the name that it is run by.
case "$0" in */program) echo "mock program"; exit ;; esac
echo "$0 $*" >> "$(dirname "$0")/log"
if [ "$1" = -vV ]; then echo "host: mock-host"; fi
while [ $# -gt 0 ]; do
  if [ "$1" = -o ]; then cp "$0" "$2"; fi
  shift
done
