#!/bin/sh
# Applies a whole reply, and takes it back.
. "$(dirname "$0")/scratch.sh"
apply-edit <"$samples/reply.md"
git status --short
apply-edit undo >/dev/null
git status --short
