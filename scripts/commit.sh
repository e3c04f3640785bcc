#!/bin/sh
# Prints the commit of the source tree in the folder $1: a clone's, or the one a tarball keeps.
set -eu
cd "$1"
if [ -e .git ] && commit=$(git rev-parse --short=12 HEAD 2>/dev/null); then
    changes=$(git --no-optional-locks status --porcelain --untracked-files=no)
    echo "$commit${changes:+-dirty}"
elif [ -f .commit ]; then
    cat .commit
else
    echo unknown
fi
