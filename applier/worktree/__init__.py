"""The user's files and their git worktree."""
