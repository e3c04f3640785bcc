#!/bin/sh
# defines.sh HEADER NAME...: writes each named environment variable as a C string macro. A header
# that would not change is left alone, so that nothing is compiled again.
set -eu
header=$1
shift
text=$(for name; do
    value=$(printenv "$name" | sed 's/[\\"]/\\&/g; s/  */ /g; s/^ //; s/ $//')
    printf '#define %s "%s"\n' "$name" "$value"
done)
if [ ! -f "$header" ] || [ "$text" != "$(cat "$header")" ]; then
    printf '%s\n' "$text" >"$header"
fi
