#!/usr/bin/env bash
# Measures, on a GPU, how far collecting kernel times moves real_time: it makes pairs of runs, one
# with CUPTI and one that never loads it.
#
#   cupti-trial.sh PAIRS [FILTER or option of run...]
#
# From the build folder. Exits with 1 where a case's mean shift is over both 1% and 0.2 µs.
set -euo pipefail
shopt -s inherit_errexit

pairs=${1:?how many pairs of runs}
shift
# cuda-plain has a thread for each element, and so the largest grids.
[ $# -gt 0 ] || set -- hash32 histogram256 --variant cuda,cuda-plain \
    -p source=array -p output=bits -p data=uniform -p size=64Ki,16Mi,256Mi
report=$(mktemp) log=$(mktemp)
trap 'rm -f "$report" "$log"' EXIT

# Prints "SIDE name real_time kernel_time" for each row of one run but the reference's.
run() {
    local side=$1 settings=()
    shift
    [ "$side" = with ] || settings=(ASSAY_CUPTI=absent.so)
    env "${settings[@]}" ./assay run "$@" -o "$report" >"$log" 2>&1 ||
        { cat "$log" >&2 && exit 2; }
    ./assay report --format csv "$report" | awk -F, -v side="$side" '
        NR == 1 { for (i = 1; i <= NF; i++) after[$i] = NF - i }
        NR > 1 && $5 != "\"reference\"" {
            gsub(/"/, ""); print side, $1, $(NF - after["real_time"]), $(NF - after["kernel_time"]) }'
}

# The sides take turns to go first, so that drift cancels.
rows=$(for ((i = 0; i < pairs; i++)); do
    if ((i % 2)); then sides="with without"; else sides="without with"; fi
    for side in $sides; do run "$side" "$@"; done
done)

awk -v pairs="$pairs" '
    ($1 == "with") != ($4 > 0) { unfit = "a run " $1 " CUPTI gave " $2 " the kernel time \"" $4 "\"" }
    !(($2, "with") in runs || ($2, "without") in runs) { names[++cases] = $2 }
    { time[$2, $1, ++runs[$2, $1]] = $3 }
    END {
        if (unfit || pairs < 2) {
            print "cupti-trial.sh: " (unfit ? unfit : "it takes 2 pairs or more") >"/dev/stderr"
            exit 2
        }
        print "   without     shift  95% margin"
        for (c = 1; c <= cases; c++) {
            base = sum = squares = 0
            for (i = 1; i <= pairs; i++) {
                change = time[names[c], "with", i] - time[names[c], "without", i]
                base += time[names[c], "without", i] / pairs
                sum += change
                squares += change * change
            }
            mean = sum / pairs
            margin = 2 * sqrt((squares - sum * mean) / (pairs - 1) / pairs)
            is_over = mean ^ 2 > 200 ^ 2 && mean ^ 2 > (base / 100) ^ 2
            over += is_over
            printf "%7.0f ns %+6.0f ns %8.0f ns  %s%s\n", base, mean, margin, names[c], is_over ? "  OVER" : ""
        }
        print over " of " cases " cases moved by over both 1% and 0.2 µs"
        exit over > 0
    }' <<<"$rows"
