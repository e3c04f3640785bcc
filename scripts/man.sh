#!/bin/sh
# man.sh PROGRAM TEMPLATE: prints the man page, with each command's --help in place of @COMMANDS@.
set -eu
program=$1 template=$2
export LC_ALL=C
unset ARGP_HELP_FMT

# Turns argp's help into a subsection. An option's description starts in column 30.
subsection() {
    sed 's/\\/\\e/g; s/-/\\-/g' | awk -v command="$1" '
        function text(line) { sub(/^ +/, "", line); if (line != "") print "\\&" line }
        NR == 1 { print ".SS assay " command; sub(/^Usage: /, ""); print ".B " $0; print ".PP"; next }
        /^Mandatory or optional/ { hidden = 1 }
        /^$/ { hidden = 0; ended = 1; next }
        /^  (\\-., |    )\\-\\-|^  \\-.( |$)/ {
            hidden = /\\-\\-(help|usage|version) /
            if (hidden) next
            sub(/^ +/, "")
            name = match($0, /  /) ? substr($0, 1, RSTART - 1) : $0
            print ".TP"; print "\\fB" name "\\fR"; text(substr($0, length(name) + 1))
            ended = 0
            next
        }
        hidden { next }
        ended { print ".PP"; ended = 0 }
        /^  [^ ]/ { print ".br" }
        { text($0) }'
}

overview=$("$program" --help)
version=$("$program" --version)
sed "/^@COMMANDS@\$/,\$d; s/@VERSION@/$version/" "$template"
for command in $(echo "$overview" | sed -n 's/^  \([a-z]\{1,\}\)  .*/\1/p'); do
    help=$("$program" "$command" --help)
    printf '%s\n' "$help" | subsection "$command"
done
sed '1,/^@COMMANDS@$/d' "$template"
