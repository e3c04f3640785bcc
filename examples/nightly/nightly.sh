#!/bin/sh
# One night: runs assay against the history in a folder, stores the report there, rewrites the
# folder's index.html, and exits with the gate's code.
#
#   nightly.sh ASSAY FOLDER [FILTER or option of run...]
set -u

assay=${1:?the program}
folder=${2:?the folder of results}
shift 2
mkdir -p -- "$folder" || exit 2

# With --device all, -o names a folder and assay names the reports.
case " $* " in
*" --device all "* | *" --device=all "*) output=$folder ;;
*) output=$folder/$(uname -n)-$(date -u +%Y%m%dT%H%M%SZ)-$$.json ;;
esac

"$assay" run --baseline "$folder" -o "$output" "$@"
code=$?

# A run that was refused has said why, and left nothing new to show.
[ -e "$output" ] || exit "$code"
if "$assay" report -o "$folder/index.html" -- "$folder"; then
    printf 'page: %s\n' "$folder/index.html"
elif [ "$code" = 0 ]; then
    code=2
fi
exit "$code"
