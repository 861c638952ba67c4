# Sourced by the other scripts: moves into a throwaway repository that has inventory.py committed.
set -eu
samples=$(cd "$(dirname "$0")" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
git init --quiet
git config user.name Sample
git config user.email sample@example.com
cp "$samples/inventory.py" .
git add inventory.py
git commit --quiet --message "Start"
