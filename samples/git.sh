#!/bin/sh
# The file has changed since the model read it. The edit is carried over, and only the edit is staged.
. "$(dirname "$0")/scratch.sh"
printf '\n\nDEFAULT = Inventory()\n' >>inventory.py
apply-edit inventory.py "$samples/inventory.snippet" --base HEAD --stage
git status --short
