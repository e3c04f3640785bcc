#!/bin/sh
# One night: runs assay against the history in a folder, stores the report there, rewrites the
# folder's index.html, and exits with the verdict's code.
#
#   nightly.sh ASSAY FOLDER [FILTER or option of run...]
set -u

assay=${1:?the program}
folder=${2:?the folder of results}
shift 2
mkdir -p -- "$folder" || exit 2

night=$folder/$(uname -n)-$(date -u +%Y%m%dT%H%M%SZ)-$$
"$assay" run --baseline "$folder" -o "$night.json" "$@"
code=$?

# A run that was refused has said why, and left nothing new to show.
[ -e "$night.json" ] || exit "$code"

# With --device all, -o made a folder of HOST-gpuN.json. A history lies in one folder.
if [ -d "$night.json" ]; then
    for file in "$night.json"/*-gpu*; do
        [ ! -e "$file" ] || mv -- "$file" "$night-${file##*-}" || exit 2
    done
    rmdir -- "$night.json"
fi

if "$assay" report -o "$folder/index.html" -- "$folder"; then
    printf 'page: %s\n' "$folder/index.html"
elif [ "$code" = 0 ]; then
    code=2
fi
exit "$code"
