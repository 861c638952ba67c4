"""A file's bytes as text, and text as bytes in the same encoding."""

import codecs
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


class TextFile(NamedTuple):
    text: str  # with its byte order mark
    encoding: str = "utf-8"
    errors: str = "strict"

    @classmethod
    def decode(cls, data: bytes, name: str, beside: str = "") -> "TextFile":
        """`beside` is what will be merged into it, and may tell a legacy encoding by the words that it quotes."""
        if file := cls.if_unicode(data, name):
            return file
        if _is_mostly_utf8(data):
            return cls(data.decode(errors=_BYTES_KEPT), "utf-8", _BYTES_KEPT)
        from applier.worktree.legacy import guess_encoding, keeps_bytes

        encoding = _declared(data[:_HEAD].decode("latin-1"))
        if not encoding or not keeps_bytes(data, encoding):
            encoding, is_sure = guess_encoding(data, beside)
            if not is_sure and not beside.isascii():
                return cls(data.decode("ascii", _BYTES_KEPT), "ascii", _BYTES_KEPT)
        return cls(data.decode(encoding), encoding, _BYTES_KEPT)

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
        from applier.worktree.legacy import guess_encoding, keeps_bytes

        is_declared = not self.encoding.startswith("utf") and keeps_bytes(snippet, self.encoding)
        is_alike = self.errors == _BYTES_KEPT or is_declared
        encoding, is_sure = guess_encoding(snippet, self.text, self.encoding if is_alike else None)
        if not is_sure or (_is_mostly_utf8(snippet) and not is_alike):
            raise Refused(Reason.ENCODING, "the snippet's encoding cannot be told", remedy="Send it as UTF-8")
        return snippet.decode(encoding, _BYTES_KEPT)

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
            problem = f"the edit changes the declared encoding, but the file's bytes would stay {self._name}"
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
        return data

    @property
    def _name(self) -> str:
        return self.encoding.upper().replace("_", "-").replace("LATIN", "Latin")

    def _cannot_hold(self, character: str) -> Refused:
        import unicodedata

        named = f"{character!r} (U+{ord(character):04X} {unicodedata.name(character, 'with no name')})"
        problem, remedy = f"the file is {self._name}, which cannot hold {named}", "Escape it, or convert the file"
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
