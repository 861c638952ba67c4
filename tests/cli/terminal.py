"""Runs the command on a terminal of its own, with the edit in a pipe."""

import fcntl
import os
import select
import subprocess
import termios
import time

from tests.commands import BIN, Done


def on_terminal(stream, *arguments, stdin=b""):
    """What a command that succeeds shows on `stream`."""
    ours, theirs = os.openpty()
    with subprocess.Popen([BIN / "apply-edit", *arguments], stdin=subprocess.PIPE, **{stream: theirs}) as process:
        process.stdin.write(stdin)
        process.stdin.close()
        screen = b""
        # On macOS a terminal holds little, and drops that when its other end closes.
        while process.poll() is None or select.select([ours], [], [], 0)[0]:
            if select.select([ours], [], [], 0.05)[0]:
                screen += os.read(ours, 65536)
    os.close(ours)
    os.close(theirs)
    assert process.returncode == 0, screen
    return screen.replace(b"\r\n", b"\n")


def converse(*arguments, stdin, answers, env=None):
    """Each answer waits for a question; one that is a function runs first, and gives the keys. `err` is the screen."""
    ours, theirs = os.openpty()
    process = subprocess.Popen(
        [BIN / "apply-edit", "--interactive", "--engine", "structure", *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=theirs,
        env=os.environ | {"NO_COLOR": "1", "TERM": "xterm"} | (env or {}),
        start_new_session=True,
        preexec_fn=lambda: fcntl.ioctl(2, termios.TIOCSCTTY, 0),
    )
    os.close(theirs)
    process.stdin.write(stdin if isinstance(stdin, bytes) else stdin.encode())
    process.stdin.close()
    screen, left, asked = b"", list(answers), 0
    try:
        while more := _more(ours):
            screen += more
            if screen.count(b",?]? ") > asked:
                assert left, screen.decode()
                asked, answer = asked + 1, left.pop(0)
                keys = answer() if callable(answer) else answer
                time.sleep(0.2 * (keys == "\x03"))  # Python misses a signal that comes just before it starts to read
                os.write(ours, (keys if keys in ("\x03", "\x04") else f"{keys}\n").encode())
        assert not left, screen.decode()
        return Done(process.wait(60), process.stdout.read(), screen.decode().replace("\r\n", "\n"))
    finally:
        process.kill()
        process.stdout.close()
        os.close(ours)


def _more(terminal):
    assert select.select([terminal], [], [], 60)[0]
    try:
        return os.read(terminal, 65536)
    except OSError:  # Linux ends a terminal's output with an error
        return b""
