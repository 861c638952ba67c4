"""Reading a reply or snippet into code lines, markers and notes."""
