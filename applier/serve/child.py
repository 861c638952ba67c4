"""A worker process of the HTTP server.

It reads pickles: its `Role`, then an `Order` at a time, or None to abandon the latest. It writes pickles, each after
its length: what kept its model from loading, if anything; then for each order its process id and processor time
as a receipt, and the `Reply` or None.
"""

import gc
import os
import pickle
import signal
import struct
import threading
import time
import traceback
from queue import SimpleQueue
from typing import Any, BinaryIO, NamedTuple, NoReturn

from applier.errors import ApplyEditError, InputError, ModelError
from applier.merge import Engine, Policy
from applier.model.decoder import Decoder
from applier.model.options import DecodeOptions
from applier.serve.replies import Order, Reply, failure_reply, merge_reply
from applier.syntax.tokens import forget_lines

LENGTH = struct.Struct("!Q")
# A process's first merge imports and compiles much, which no client should wait for.
_FIRST_ORDER = Order(rb'{"initial_code": "a = 1\nb = 2\n", "edit_snippet": "a = 1\nb = 3\n"}', True, False)


class Role(NamedTuple):
    engine: Engine
    options: DecodeOptions
    min_confidence: float
    owns_model: bool = False  # it loads the model at once, or checks its server
    hands_back: bool = False  # it answers None to an order that needs the model


class _Unanswered(Exception):
    """The order is abandoned, or is for the model's owner."""


class _NoModel(Decoder):
    def answers(self, *_: object, **__: object) -> NoReturn:
        raise _Unanswered


class _Server:
    """The other end of the pipes."""

    def __init__(self) -> None:
        incoming, self._outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDWR), 0)
        os.dup2(0, 1)  # what a library prints must not get into a reply
        self.messages: SimpleQueue[Any] = SimpleQueue()
        self._is_waiting = True
        threading.Thread(target=self._listen, args=(incoming,), daemon=True).start()

    def _listen(self, incoming: BinaryIO) -> NoReturn:
        """However the server ends, its pipe closes, and this process ends too, even in the middle of a merge."""
        try:
            while True:
                message = pickle.load(incoming)
                self._is_waiting = message is not None
                if self._is_waiting:
                    self.messages.put(message)
        except (EOFError, pickle.UnpicklingError):
            pass
        except Exception:
            traceback.print_exc()
        os._exit(0)

    def send(self, message: object) -> None:
        data = pickle.dumps(message)
        self._outgoing.write(LENGTH.pack(len(data)) + data)
        self._outgoing.flush()

    def check_waiting(self, tokens: int) -> None:
        """The model can stop between two passes, and so need not be killed and loaded again."""
        if not self._is_waiting:
            raise _Unanswered


def _work(server: _Server) -> NoReturn:
    role: Role = server.messages.get()
    decoder = (_NoModel if role.hands_back else Decoder)(role.options, on_progress=server.check_waiting)
    policy = Policy(decoder, role.engine, role.min_confidence)
    _reply(_FIRST_ORDER, policy._replace(engine="structure"))
    server.send(_warm_up(decoder) if role.owns_model else None)
    # A merge makes many objects and little garbage, which is cheaper to collect once it is over.
    gc.freeze()
    gc.set_threshold(100_000)
    while True:
        order: Order = server.messages.get()
        server.send((os.getpid(), time.process_time()))
        server.send(_reply(order, policy))
        forget_lines()
        gc.collect(1)


def _warm_up(decoder: Decoder) -> ApplyEditError | None:
    try:
        decoder.warm_up()
    except (ModelError, InputError) as error:
        return error
    return None


def _reply(order: Order, policy: Policy) -> Reply | None:
    try:
        return merge_reply(order, policy)
    except _Unanswered:
        return None
    except Exception as error:
        return failure_reply(error, is_relace=order.is_relace)


def main() -> NoReturn:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # on Windows, Ctrl-C reaches each process of the console
    try:
        _work(_Server())
    except BrokenPipeError:
        pass
    except Exception:
        traceback.print_exc()
    os._exit(1)  # a plain exit would wait for the pipe that the other thread reads


if __name__ == "__main__":
    main()
