"""A file's bytes as text, and text as bytes in the same encoding."""

import codecs
import re
from typing import NamedTuple

from applier import limits
from applier.errors import Reason, Refused
from applier.patterns import lazy
from applier.text import BOM, shared_length, valid_unicode

_WIDE = ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")  # UTF-32's mark starts like UTF-16's
_WIDE_MARKS = (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_HEAD = 1024  # characters, in which a declaration must stand
# A comment that only speaks of an encoding declares none: the name must end it, or be in Emacs's or Vim's form.
_DECLARATION = lazy(
    r"""(?isx) (?: (?:[^\r\n]*(?:\r\n?|\n))?? [ \t\f]*
                   (?: \# [^\r\n]*? coding[:=] (?=[ \t]*[\w.-]+[ \t]*(?:[\r\n]|\Z))
                     | [#/;%-] [^\r\n]*? (?: -\*- [^\r\n]*? coding: | \bvim?: [^\r\n]*? fileencoding= ) )
                 | <\?xml [^>]*? encoding=
                 | @charset
                 | \s* <(?:!doctype|html) .*? <meta [^>]*? charset= )
               [ \t"']* ([\w.-]+)"""
)
_ASCII = r"a+b-\u0041~{" * 8  # which some codecs store as something else
_BYTES_KEPT = "surrogateescape"
_WESTERN = ("latin-1", "cp1252")
_CODE_PAGES = (
    *_WESTERN, "cp1250", "iso8859_2", "iso8859_15", "cp1254", "cp1257", "cp850", "mac_roman",
    "cp1251", "koi8_r", "cp866", "cp932", "euc_jp", "gbk", "gb18030", "cp950", "cp949",
    "cp1253", "cp1255", "cp1256", "cp874",
)  # fmt: skip
_DETECTED_AS = {"latin-1": "cp1252", "euc_jp": "euc_jis_2004", "gbk": "gb18030", "cp950": "big5hkscs"}
# Leads over Western text in the detector's confidence. Below the first, the text is Western. From the second, new
# letters may be stored in a file. A snippet needs more, as all its letters are new.
_LEAST_LEAD, _FILE_LEAD, _SNIPPET_LEAD = 0.016, 0.045, 0.09
_WESTERN_ODDS = 1.5  # it is the commonest, and a name or two in it look like any Latin code page
_CLOSE = 0.1  # of the best lead, within which another code page is a rival
_SAMPLE = 100_000  # bytes
_WORD = lazy(r"[A-Za-z\x80-\U0010ffff]{2,}")
_BYTE_IN_A_WORD = rb"([\x80-\xff])(?!\1)[A-Za-z\x80-\xff]|[A-Za-z][\x80-\xff]"


class TextFile(NamedTuple):
    text: str  # with its byte order mark
    encoding: str = "utf-8"
    errors: str = "strict"
    rivals: tuple[str, ...] = ()  # encodings that fit its bytes about as well

    @classmethod
    def decode(cls, data: bytes, name: str, beside: str = "") -> "TextFile":
        """`beside` is what will be merged into it, and may tell a legacy encoding by the words that it quotes."""
        if file := cls.if_unicode(data, name):
            return file
        if _is_mostly_utf8(data):
            return cls(data.decode(errors=_BYTES_KEPT), "utf-8", _BYTES_KEPT)
        if (declared := _declared(data[:_HEAD].decode("latin-1"))) and _keeps_bytes(data, declared):
            return cls(data.decode(declared), declared, _BYTES_KEPT)
        (encoding, *rivals), lead = _detected(data, beside)
        if beside.isascii():  # it brings no letter, or bytes that are only passed on
            rivals = []
        elif lead < _FILE_LEAD:
            encoding = "ascii"
        return cls(data.decode(encoding, _BYTES_KEPT), encoding, _BYTES_KEPT, tuple(rivals))

    @classmethod
    def if_unicode(cls, data: bytes, name: str) -> "TextFile | None":
        wide = next((own for own, mark in zip(_WIDE, _WIDE_MARKS) if data.startswith(mark)), None)
        try:
            text = data.decode(wide, "surrogatepass") if wide else data.decode()
        except UnicodeDecodeError:
            text = None
        if (wide or b"\0" in data) and (text is None or "\0" in text):
            raise limits.binary(name)
        if text is None:
            return None
        return cls(text, wide, "surrogatepass") if wide else cls(text, (text.isascii() and _declared(text)) or "utf-8")

    def read_snippet(self, snippet: str | bytes) -> str:
        """One that is not Unicode most likely has this file's encoding, if that is not Unicode either."""
        if isinstance(snippet, str):
            return snippet
        is_declared = not self.encoding.startswith("utf") and _keeps_bytes(snippet, self.encoding)
        is_alike = self.errors == _BYTES_KEPT or is_declared
        encodings, lead = _detected(snippet, self.text, self.encoding if is_alike else None)
        text, *others = {snippet.decode(own, _BYTES_KEPT) for own in encodings}
        if others or lead < _SNIPPET_LEAD or (_is_mostly_utf8(snippet) and not is_alike):
            raise Refused(Reason.ENCODING, "the snippet's encoding cannot be told", remedy="Send it as UTF-8")
        return text

    def encode(self, text: str) -> bytes:
        declared = _declared(text)
        if declared == _declared(self.text) or self.text.startswith(BOM):
            return self._encoded(text)
        if self.text.isascii():
            return TextFile(text, declared or "utf-8")._encoded(text)
        data = self._encoded(text)
        was_guessed = not self.encoding.startswith("utf") and not _declared(self.text)
        reread = data.decode(declared or "utf-8", "replace")
        if "\ufffd" in reread if was_guessed else reread != valid_unicode(text):
            problem = f"the edit changes the declared encoding, but the file's bytes would stay {_name(self.encoding)}"
            raise Refused(Reason.ENCODING, problem, remedy="Convert the file first")
        return data

    def _encoded(self, text: str) -> bytes:
        try:
            data = text.encode(self.encoding, self.errors)
        except UnicodeEncodeError as error:
            raise self._cannot_hold(text[error.start]) from None
        # Some encodings store a lookalike in place of a character that they lack.
        stored = text if self.encoding.startswith("utf") else data.decode(self.encoding, self.errors)
        if stored != text and valid_unicode(text) == text:  # bytes that are only passed on may pair up anew
            raise self._cannot_hold(text[shared_length(text, stored)])
        for rival in self.rivals:
            for letter in sorted(set(text) - set(self.text)):
                if letter.encode(rival, "ignore") not in (b"", letter.encode(self.encoding, self.errors)):
                    problem = f"the file may be {_name(self.encoding)} or {_name(rival)}, which differ in {letter!r}"
                    raise Refused(Reason.ENCODING, problem, remedy="Declare its encoding, or convert the file")
        return data

    def _cannot_hold(self, character: str) -> Refused:
        import unicodedata

        named = f"{character!r} (U+{ord(character):04X} {unicodedata.name(character, 'with no name')})"
        problem = f"the file is {_name(self.encoding)}, which cannot hold {named}"
        remedy = "Escape it, or convert the file"
        if self.errors == _BYTES_KEPT and self.encoding != "utf-8" and not _declared(self.text):
            remedy += ". If it has another encoding, quote a line of it that has such letters"
        if self.encoding == "ascii" and not self.text.isascii():
            problem = f"the file's encoding cannot be told, so {named} cannot be stored"
            remedy = "Quote a line of the file that has such letters, or convert the file"
        return Refused(Reason.ENCODING, problem, remedy=remedy)


def decode_snippet(data: bytes) -> str | bytes:
    """Bytes in a legacy encoding stay bytes, until the file can tell which."""
    limits.check_edit_size(len(data))
    file = TextFile.if_unicode(data, "the snippet")
    return file.text if file else data


def readable(data: bytes, encoding: str | None = None) -> str:
    """For showing and comparing. Raises Refused if it is binary."""
    encoding = encoding or TextFile.decode(data, "the file").encoding
    return data.decode(encoding, "replace")


def _detected(data: bytes, beside: str, usual: str | None = None) -> tuple[list[str], float]:
    """The likeliest code pages, and their lead. Words shared with `beside` count most, then `usual`, then chardet."""
    import chardet

    sample = b"\n".join(line for line in data.splitlines() if not line.isascii())[:_SAMPLE]
    names = {own: codecs.lookup(_DETECTED_AS.get(own, own)).name for own in _CODE_PAGES}
    found = chardet.detect_all(sample, ignore_threshold=True, compat_names=False, include_encodings=names.values())
    scores = {codecs.lookup(own["encoding"] or "ascii").name: own["confidence"] for own in found}
    if not re.search(_BYTE_IN_A_WORD, sample):  # chardet takes a lone `§` or `£` for a Russian word of one letter
        scores = {"cp1252": 0}
    quotes = _phrases(beside)

    def rank(encoding: str) -> tuple[int, bool, float]:
        shared = len(quotes & _phrases(sample.decode(encoding, "replace"))) if quotes else 0
        lead = scores.get(names.get(encoding, ""), -1) - _WESTERN_ODDS * scores.get("cp1252", 0)
        return shared, encoding == usual, _LEAST_LEAD if encoding in _WESTERN and "cp1252" in scores else lead

    ranks = {own: rank(own) for own in (usual, *_CODE_PAGES) if own and (own == usual or _keeps_bytes(data, own))}
    shared, is_usual, lead = max(ranks.values(), default=(0, False, 0))
    close = [own for own in ranks if ranks[own] >= (shared, is_usual, lead - abs(lead) * _CLOSE)]
    is_given = shared or is_usual or lead == _LEAST_LEAD
    return sorted(close, key=ranks.__getitem__, reverse=True) or ["ascii"], 1 if is_given else lead


def _phrases(text: str) -> set[str]:
    """Its words and lines beyond ASCII. One letter is no evidence: some encoding makes it of any byte."""
    lines = {line.strip() for line in text.replace("\r", "\n").split("\n") if not line.isascii()}
    return lines | {word for line in lines for word in _WORD.findall(line) if not word.isascii()}


def _keeps_bytes(data: bytes, encoding: str) -> bool:
    """Some encodings have two spellings of a character. ISO 8859 takes any byte, but text has none of its controls."""
    try:
        text = data.decode(encoding)
        has_controls = codecs.lookup(encoding).name.startswith("iso8859") and re.search("[\x80-\x9f]", text)
        return not has_controls and text.encode(encoding) == data
    except ValueError:
        return False


def _name(encoding: str) -> str:
    return encoding.upper().replace("_", "-").replace("LATIN", "Latin")


def _is_mostly_utf8(data: bytes) -> bool:
    """As after a paste from another file. Text in a legacy encoding forms a valid sequence only now and then."""
    text = data.decode(errors="ignore")
    stray, valid = len(data) - len(text.encode()), len(text) - len(text.encode("ascii", "ignore"))
    return data.startswith(codecs.BOM_UTF8) or valid >= stray


def _declared(text: str) -> str | None:
    """By a `coding:` comment, an XML or CSS header, or an HTML `meta`."""
    head = text[:_HEAD]
    found = _DECLARATION.match(head) if "coding" in head or "charset" in head else None
    try:
        return codecs.lookup(found[1]).name if found and _ASCII.encode(found[1]) == _ASCII.encode() else None
    except (LookupError, ValueError):
        return None
