- id: apply-edit
  name: restore code that a lazy snippet replaced
  description: Merges a file that holds `... existing code ...` markers into its last whole version, for review.
  entry: apply-edit restore
  language: python
  types: [text]
  require_serial: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: "3.2.0"
- id: apply-edit-check
  name: check for lazy snippets in place of code
  description: Reports each new `... existing code ...` marker that stands where code was lost.
  entry: apply-edit check
  language: python
  types: [text]
  require_serial: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
