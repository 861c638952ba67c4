"""The cost model. A unit is roughly one natural log of odds against a reading; a gain is a negative cost."""

# Choosing among readings
MARGIN = 2.5  # a reading this far ahead of every other one is clear
SUSPECT_MARGIN = 6.0  # the same for a best reading that has something odd about it
PLAUSIBLE = 5.0  # how far behind a reading may be, and still guide `--engine model`
TIE = 0.2  # closer than this, nothing tells two places apart, and a model would only guess
HORIZON = 12.0  # readings further behind than this are not followed
DETOUR = 7.0  # how far behind a broken reading a sound one may be, and still be what was meant
SUPPORT = 2.5  # the least gain that places a hunk

# A snippet line that is a line of the file
MOST_GAIN = 7.0
ECHO_GAIN = 2.5  # a line that goes on with a run of the file's lines adds little: new code is often copied
WEAK_GAIN = 1.0  # brackets alone
CLOSER_GAIN = 3.0  # a closer that ends the block which the snippet ends there
EDGE_GAIN = 2.5  # hunks begin and end with context
NAME_GAIN = 2.0  # the header of a definition
BODY_GAIN = 4.0  # a header with a new name, over a body that fits one definition
QUOTED_ELSEWHERE = 1.5  # taken off a new version of a line, if the file has that very version somewhere
SIGNED_GAIN = 8.0  # a `-` line must be found
HINT_GAIN = 3.0  # at the line number that a diff or a gutter gives
NAMED_GAIN = 3.0  # inside a scope that the instruction names

# Shares of its gain that a row keeps
COPIED = 0.25  # a line in a definition that looks new
REUSED = 0.6  # the same in a block with no name, or one that wraps the line where it stands
INNER_VERSION = 0.7  # inside a hunk, where the rows around it say more

# Steps from one anchor to the next
EDIT = 2.0  # opening a run of changes
DELETE = 2.0  # leaving code out, plus the log of its length
ONE_SIDED = 3.0  # leaving code out with no context beyond it
OMITTED = 1.0  # times the log of the comment lines left out
JUMP = 8.0  # a forgotten marker
BACKWARD = 4.0  # a hunk out of order
ESCAPE = 3.5  # leaving a block that the snippet shows the line in
CROSSING = 3.0  # code left out across the end of one block and the start of another
SHIFT = 1.5  # a change of indentation that the edit explains; twice this if it does not
EMPTY_MARKER = 1.5  # twice this if it says what it stands for
OPEN_END = 0.8  # no marker at an end of the snippet that is not that end of the file

# Whole readings
IDLE = 2.7  # lines quoted for no reason
MOVE = 5.0
NEW_NAME = 6.0  # reading a whole definition that the file lacks as an old one
NEW_BLOCK = 4.5  # the same for a block that only looks new
NEW_GUARD = 0.5  # and for an `if` or a loop, which is as often rewritten as added
STRAY = 4.0  # the edge of a hunk quotes the file, but is read as new
FLOATING = 1.0  # a new definition or import with no context
FAULT = 3.0  # a hunk that belongs nowhere
DUPLICATE = 6.0  # a name, key or run of lines that would stand twice
DANGLING = 7.0  # a definition gone, but still used
DEAD_CODE = 5.0  # a statement left after a return
OVERWRITE = 2.5  # a line lost where the instruction only asks to add
EVIDENT = 6.0  # going against a note, the instruction or a reading rule
