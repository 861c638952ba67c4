#!/bin/sh
# An agent writes its snippet over the file. The hook stops the commit, and puts the code back.
. "$(dirname "$0")/scratch.sh"
mkdir -p .git/hooks
cp "$samples/../hooks/pre-commit" .git/hooks/
cp "$samples/inventory.snippet" inventory.py
apply-edit check || true
git commit --all --message "Check the stock" || echo "stopped for a review"
git commit --all --message "Check the stock"
