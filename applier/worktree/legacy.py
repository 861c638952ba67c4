"""Which encoding a text has that is not Unicode. A guess changes no kept byte, only how new text is stored."""

import re
from typing import NamedTuple

from applier.patterns import lazy

# The commonest first.
_LATIN = ("latin-1", "cp1252", "cp1250", "iso8859_2", "iso8859_15", "cp1254", "cp1257", "cp850", "mac_roman")
_OTHERS = (
    "cp1251", "koi8_r", "cp866", "cp932", "euc_jp", "gbk", "gb18030", "cp950", "cp949",
    "cp1253", "cp1255", "cp1256", "cp874",
)  # fmt: skip
_DETECTED_AS = {"latin-1": "cp1252", "euc_jp": "euc_jis_2004", "gbk": "gb18030", "cp950": "big5hkscs"}
_CLOSE = 2 / 3  # of the detector's best score
_FAINT = 0.02  # a best score below this says nothing
_SAMPLE = 100_000  # bytes
_HIGH = lazy(r"[^\x00-\x7f]")
_WORD = lazy(r"[A-Za-z\x80-\U0010ffff]{2,}")
# In Latin script, letters beyond ASCII come one or two at a time. This finds longer runs, and East Asian punctuation.
_OTHER_SCRIPT = lazy(
    r"(?:[\x81-\xfe][@-~\x80-\xfe]){4,}|(?:[\x81-\x83].|[\x80-\xff]{2}){2,}[\x80-\xff]?|\x81.|\xa1[\xa1-\xbf\xe0-\xfe]"
)


class Guess(NamedTuple):
    encoding: str
    is_sure: bool


def keeps_bytes(data: bytes, encoding: str) -> bool:
    """Some encodings have two spellings of a character. Latin-1 takes any byte, but text has none of its controls."""
    try:
        text = data.decode(encoding)
        is_windows = encoding in ("latin-1", "iso8859-1", "iso8859_2", "iso8859_15") and re.search("[\x80-\x9f]", text)
        return not is_windows and text.encode(encoding) == data
    except ValueError:
        return False


def guess_encoding(data: bytes, beside: str, usual: str | None = None) -> Guess:
    """`beside` is the other text of the merge: it quotes this one, or is quoted by it. Quotes outweigh `usual`."""
    sample = b"\n".join(line for line in data.splitlines() if not line.isascii())[:_SAMPLE]
    readings = {own: sample.decode(own, "replace") for own in (*_LATIN, *_OTHERS) if keeps_bytes(data, own)}
    quotes = _phrases(beside)
    shared = {own: len(quotes & _phrases(text)) if quotes else 0 for own, text in readings.items()}
    likely = [own for own in readings if shared[own] == max(shared.values())]
    if usual and (usual in likely or not any(shared.values())):
        return Guess(usual, True)
    latin = [own for own in likely if own in _LATIN]
    if latin and (any(shared.values()) or _looks_latin(sample)):
        likely = latin
    if len({readings[own] for own in likely}) == 1:
        return Guess(likely[0], True)
    is_western = likely == latin and likely[0] in ("latin-1", "cp1252")
    if is_western and _holds(likely[0], beside):  # on a few letters, a detector does worse than this
        return Guess(likely[0], True)
    close = _detected(sample, likely)
    if not close or (is_western and readings[likely[0]] in map(readings.get, close)):
        return Guess(likely[0], is_western)
    close = [own for own in close if _holds(own, beside)] or close
    return Guess(close[0], len({readings[own] for own in close}) == 1)


def _phrases(text: str) -> set[str]:
    """Its words and lines beyond ASCII. One letter is no evidence: some encoding makes it of any byte."""
    lines = {line.strip() for line in text.replace("\r", "\n").split("\n") if not line.isascii()}
    return lines | {word for line in lines for word in _WORD.findall(line) if not word.isascii()}


def _looks_latin(sample: bytes) -> bool:
    text = sample.decode("latin-1")
    return 2 * len(_HIGH.findall(_OTHER_SCRIPT.sub("", text))) >= len(_HIGH.findall(text))


def _holds(encoding: str, text: str) -> bool:
    letters = "".join(set(text) - {"\ufeff", "\ufffd"})
    return letters.encode(encoding, "ignore").decode(encoding) == letters


def _detected(sample: bytes, encodings: list[str]) -> list[str]:
    """Those that score near the best, in the order given."""
    import codecs

    import chardet

    names = {own: codecs.lookup(_DETECTED_AS.get(own, own)).name for own in encodings}
    among = ["cp1252", *names.values()]  # it warns if its fallback is left out
    found = chardet.detect_all(sample, ignore_threshold=True, compat_names=False, include_encodings=among)
    scores = {codecs.lookup(own["encoding"]).name: own["confidence"] for own in found if own["encoding"]}
    best = max(scores.get(name, 0) for name in names.values())
    return [own for own, name in names.items() if scores.get(name, 0) >= best * _CLOSE and best >= _FAINT]
