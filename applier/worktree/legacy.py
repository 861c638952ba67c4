"""Which encoding a text has that is not Unicode. A guess changes no kept byte, only how new text is stored."""

import codecs
import re
from typing import NamedTuple

from applier.patterns import lazy

_WESTERN = ("latin-1", "cp1252")
_ENCODINGS = (
    *_WESTERN, "cp1250", "iso8859_2", "iso8859_15", "cp1254", "cp1257", "cp850", "mac_roman",
    "cp1251", "koi8_r", "cp866", "cp932", "euc_jp", "gbk", "gb18030", "cp950", "cp949",
    "cp1253", "cp1255", "cp1256", "cp874",
)  # fmt: skip
_DETECTED_AS = {"latin-1": "cp1252", "euc_jp": "euc_jis_2004", "gbk": "gb18030", "cp950": "big5hkscs"}
_CLEAR, _CLOSE = 0.15, 2 / 3  # the detector's least score that means anything, and the share of it that is a rival
_SAMPLE = 100_000  # bytes
_WORD = lazy(r"[A-Za-z\x80-\U0010ffff]{2,}")
_HIGH = lazy(r"[^\x00-\x7f]")
# What other code pages look like when read as Western: long runs of letters, or rare signs inside words.
_RARE = "[‚ƒ†‡ˆ‰‹˜›ŸŽž¤¥¦¨¬\xad¯³µ¶¸¹¼½¾ÐÞðþ]"
_NOT_WESTERN = lazy(
    rf"(?:[^\x00-\x7fäöüßÄÖÜ—–·][äöüßÄÖÜ]*){{4,}}|(?:[^\x00-\x7f][@-~\x80-\uffff]){{5,}}"
    rf"|[^\W\d]{_RARE}|{_RARE}[^\x00-\x7f]|[^\x00-\x7f]{_RARE}|\w[¡¿]|¡[^\x00-\x7fÀ-ÿ]"
)


class Guess(NamedTuple):
    encoding: str
    is_sure: bool


def keeps_bytes(data: bytes, encoding: str) -> bool:
    """Some encodings have two spellings of a character. ISO 8859 takes any byte, but text has none of its controls."""
    try:
        text = data.decode(encoding)
        has_controls = codecs.lookup(encoding).name.startswith("iso8859") and re.search("[\x80-\x9f]", text)
        return not has_controls and text.encode(encoding) == data
    except ValueError:
        return False


def guess_encoding(data: bytes, beside: str, usual: str | None = None) -> Guess:
    """`beside` is the other text of the merge: it quotes this one, or is quoted by it. Only quotes outweigh `usual`."""
    sample = b"\n".join(line for line in data.splitlines() if not line.isascii())[:_SAMPLE]
    possible = [*filter(None, [usual]), *(own for own in _ENCODINGS if keeps_bytes(data, own))]
    readings = {own: sample.decode(own, "replace") for own in possible}
    quotes = _phrases(beside)
    shared = {own: len(quotes & _phrases(text)) if quotes else 0 for own, text in readings.items()}
    likely = [own for own in readings if shared[own] == max(shared.values())]
    first = likely[0]
    # On a few Western letters, a detector does worse than the rule.
    if first == usual or (first in _WESTERN and (shared[first] or _looks_western(readings[first]))):
        return Guess(first, True)
    if len({readings[own] for own in likely}) > 1:
        score, likely = _detected(sample, likely)
        if score < _CLEAR and not shared[first]:
            return Guess(first, False)
    return Guess(likely[0], len({readings[own] for own in likely}) == 1)


def _phrases(text: str) -> set[str]:
    """Its words and lines beyond ASCII. One letter is no evidence: some encoding makes it of any byte."""
    lines = {line.strip() for line in text.replace("\r", "\n").split("\n") if not line.isascii()}
    return lines | {word for line in lines for word in _WORD.findall(line) if not word.isascii()}


def _looks_western(text: str) -> bool:
    return len(_HIGH.findall(_NOT_WESTERN.sub("", text))) > 0.85 * len(_HIGH.findall(text))


def _detected(sample: bytes, encodings: list[str]) -> tuple[float, list[str]]:
    """The best score, and the encodings near it in the order given."""
    import chardet

    names = {own: codecs.lookup(_DETECTED_AS.get(own, own)).name for own in encodings}
    among = ["cp1252", *names.values()]  # it warns if its fallback is left out
    found = chardet.detect_all(sample, ignore_threshold=True, compat_names=False, include_encodings=among)
    scores = {codecs.lookup(own["encoding"]).name: own["confidence"] for own in found if own["encoding"]}
    best = max(scores.get(name, 0) for name in names.values())
    return best, [own for own, name in names.items() if scores.get(name, 0) >= best * _CLOSE]
