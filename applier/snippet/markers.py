"""Tells markers and notes to the merger from ordinary comments, by their wording."""

import re

from applier.patterns import lazy

ALLOW = "apply-edit: allow"  # on a line, or alone in a comment above it: the line is content

_COMMENT = lazy(
    r"""\{?\s*/\*+(?P<a>.*?)\*+/\s*\}?,?|<!--(?P<b>.*?)-->|\{\#(?P<c>.*?)\#\}|\(\*(?P<d>.*?)\*\)|<%\#(?P<e>.*?)%>"""
    r"""|\{\{!?--(?P<h>.*?)--\}\}"""
    r"""|"{3}(?P<f>.*?)"{3}|(?://+|\#+(?![\w\[!])|\#(?=\.)|--(?![\w-])|;+ |%+ |' |REM )(?P<g>.*)"""
)
_DOTS = r"(?:\.{3,}|…+|(?:\. ){2}\.|⋯|。{3})"
_CODE = (
    r"(?:code|methods?|functions?|class(?:es)?|files?|imports?|fields?|propert(?:y|ies)|props|logic|implementations?|"
    r"body|content|contents|styles?|rules|tests?|cases|routes|endpoints|handlers|members|lines|config(?:uration)?|"
    r"components?|modules?|definitions|declarations|helpers|setup|args|arguments|param(?:eter)?s|options|entries|"
    r"items|keys|steps|jobs|sections?|markup|jsx|html|css|template|script|constructor|variables|constants|types|"
    r"attributes|settings|dependencies|columns|stuff|things|blocks?|statements|hooks|state|exports|services|variants|"
    r"arms|getters|setters|includes|targets|page|form|struct|impl|enum|interface|document|validation|initiali[sz]ation)"
)
_SAME = (
    r"(?:unchanged|unmodified|untouched|omitted|elided|not shown|(?:the )?same(?: as (?:before|above|original|"
    r"previous(?:ly)?))?|as (?:before|is|they (?:are|were)|it (?:is|was))|as-is|intact|no changes?)"
)
_TAIL = (
    r"(?: (?:here|below|above|for brevity|for clarity|as before|needed|from before|go(?:es)? here|follows?"
    r"|continues?))*"
)
_CARRIES_ON = r"(?:and|but|or|then|unless|so|which|except|otherwise|however|though|yet|because|until|we)"
_FOREIGN_SAME = (
    r"不变|不變|省略|原有|现有|現有|其余|其餘|同上|未修改|既存|変更なし|そのまま|기존|생략|나머지|без изменений|"
    r"остальн|существующ|"
    r"sin cambios|c[oó]digo existente|resto del? |sem altera|inchangé|code existant|reste du |unverändert|"
    r"bestehender|bleibt gleich|restlicher|invariat|codice esistente"
)
# Wordings that mark elided code even with no ellipsis.
_WORDED = lazy(
    rf"(?:(?:all |the |your |my )*(?:existing|previous|original|remaining|other|unchanged|more|same|old|rest of)"
    rf"(?: [\w/()'`-]+,?){{0,3}}? (?:{_CODE}|\w{{3,}}(?<![siu])s)(?: (?:and|&) [\w ]{{1,24}})?(?: (?:of|in"
    rf"|for) [\w .()`]{{1,40}})?"
    rf"|(?:the )?(?:rest|remainder)(?: of(?: the)? [\w .()`]{{1,40}})?|{_SAME}|etc\.?|snip|truncated"
    r"|and so on|everything else"
    rf"|(?:keep|leave|retain) (?:all |the )*(?:existing|rest|other|remaining|original) (?:[\w ]* )?{_CODE}\b.*"
    rf"|(?:keep|leave) .{{1,60}} {_SAME}|same \w+(?: \w+)? as before|no changes? (?:to|in|below|above) .{{1,50}}"
    rf"|(?P<subject>[^.;:]{{1,70}}?)[ :,(-]+(?:(?:is|are|stays?|remains?|kept|left|all) )*{_SAME}){_TAIL}",
    re.IGNORECASE,
)
_FOREIGN_WORDED = lazy(
    r"(?i)不变|省略|変更なし|생략|без изменений|unverändert|inchangé|(?:sin cambios|c[oó]digo existente|bleibt gleich)$"
    r"|^(?:原有|现有|其余|其他)\w{0,4}(?:代码|方法)$"
)
_EXPLAINS = lazy(
    r"(?i)\b(?:if|when|so|because|since|must|should|that|which|unless|until|while|ensures?|returns?|not|can|may|will"
    r"|be|we|it|always|never|only|do|does)\b|^(?:look|pass\w*|check|verify)\b"
)
_ELIDES = lazy(rf"(?i)\b(?:existing|rest of|remaining|previous|other|more|original|{_SAME})\b|{_FOREIGN_SAME}")
_LABEL = lazy(
    r"(?:[A-Z]+_EDIT|EDIT[ _#]*\d+|(?i:(?:first|second|third|next|last) edit|(?:edit|change"
    r"|hunk) #?\d+))\b\s*(?:[:.-].*)?"
    r"|[-=<>* ]*(?:(?:START|END|BEGIN)(?: OF)? )?(?:NEW|ADDED|CHANGED|MODIFIED|UPDATED|CHANGES?|EDIT)"
    r"(?: CODE| LINES?| HERE| STARTS?| ENDS?)*[-=<>*: ]*"
)
_NARRATION = lazy(
    r"(?i)(?:(?:and|then|now|next|finally|also|first),? )*(?:"
    r"(?:add|insert|put|place|paste|append|replace|change|update|modify|swap) (?:this|these|the following)\b.*"
    r"|(?:add|insert|put|place|replace|change|update|modify|swap)\b.*(?:\b(?:with|to|like|as) (?:this|these"
    r"|the following|"
    r"follows)\b.*|\b(?:top|end|bottom) of (?:the )?(?:file|class|module)\b.*|\b(?:to|with) (?:the "
    r"|your )?(?:other |existing )?imports)"
    r"|(?:add|insert|replace|change|update|modify|swap|in|inside|within|at|near|after|before|later|further|around)\b.*:"
    r"|(?:later|further down|elsewhere) in .*|around line \d+.*"
    r"|(?:renamed (?:from|to)|formerly|was:|replaces) \S+(?: (?:to|->) \S+)?|renamed \S+ (?:to|->) \S+)"
)
_FRAMED = lazy(
    rf"[^\w\s]{{1,4}} +({_DOTS} ?existing code ?{_DOTS})[^\w,]*|\{{\{{\s*({_DOTS}.*?)\s*\}}\}}"
    rf"|\* +({_DOTS}.*)|\.\. +(.+)|\{{(?:%-?|-) *({_DOTS}.*?) *(?:-?%|-)\}}"
)
_ASKS_FOR_MORE = lazy(
    r"(?i)\b(?:(?:same|similar|this) (?:\w+ )?(?:changes?|edits?|fix|updates?|treatment|pattern|renames?|thing)"
    r" (?:in|for|to|on|appl)|(?:do|apply|make) the same\b"
    r"|add the same .{0,40}\b(?:to|in|for) (?:all |each of )?the (?:other|remaining|rest)"
    r"|(?:renamed|replaced|updated|changed) .*\b(?:everywhere|throughout|accordingly"
    r"|similarly|likewise|the same way)\b)|^\W*(?:and )?(?:repeat(?: this| the same)?|same|likewise|similarly|ditto"
    r"|and so on) (?:for|in|on|with) (?:the |all |every |each )*(?:other|rest|remaining|all|every|each|\w+(?:,| and) )"
    r"|^(?:\.\.\.|…)\W*(?:and )?(?:likewise|similarly|ditto)\b"
    r"|^\W*(?:update|change|rename|convert|fix) (?:the |all )*(?:other|rest|remaining)\b"
)
_ANY_DOTS = lazy(_DOTS)
_ONLY_DOTS = lazy(rf"[\[(<{{]?\s*{_DOTS}\s*[\])>}}]?[,;]?")
_DOTS_IN_CODE = lazy(rf"(?:\{{|\):)\s*{_DOTS}\s*(?:\W|$)|{_DOTS} ?(?:existing|other|same|rest of|unchanged)\b|…")
_TRAILING = lazy(r"\s(?:#|//|--)\s*([^#/]+)$|/\*([^*]+)\*/|<!--(.+?)-->")
_GONE = r"(?:removed|deleted|dropped|moved)"
_REMOVED = lazy(
    rf"(?i){_GONE}\b.*|(?P<subject>.{{1,80}}?)[ :(-]+(?:(?:was|were|is|are|has been|have been|now) )*{_GONE}"
    r"(?: (?:here|entirely|completely|above|below|up|down|(?:to|from|into) .*))?\)?(?: ?[(,;:—–-].*)?"
)
_REMOVE = lazy(r"(?i)(?:remove|delete|drop)\b.*")


def comment_body(line: str) -> str | None:
    """The words of a whole-line comment in any language's syntax: writers often use the wrong one."""
    found = _COMMENT.fullmatch(line.strip())
    return next(body for body in found.groups() if body is not None).strip() if found else None


def telling(texts: list[str]) -> set[str]:
    """Lines that would not be in two texts by chance."""
    return {text.strip() for text in texts if re.search(r"\w\W+\w", text) and comment_body(text) is None}


def _unbracketed(body: str) -> str:
    return body.strip(" ([<-=*>]).")


def is_dots(text: str) -> bool:
    return bool(_ONLY_DOTS.fullmatch(text.strip()))


def is_canonical(body: str) -> bool:
    return bool(re.fullmatch(rf"(?i){_DOTS}\s*existing code\s*{_DOTS}", body))


def is_marker_wording(body: str) -> bool:
    """Whether a comment's words stand for code that was left out."""
    if re.match(rf"[-=(\[< ]*{_DOTS}", body):
        # "...and then retry" carries on a sentence from an earlier comment.
        continues = re.match(rf"(?i){_DOTS}\s*{_CARRIES_ON}\b", body)
        return not continues or bool(_ELIDES.search(body) or re.search(rf"{_DOTS}$|so on", body))
    if re.search(rf"{_DOTS}[ )\]>]*$", body) and _ELIDES.search(body) and not _EXPLAINS.search(body):
        return True
    if re.fullmatch(r"(?i)\W+existing code\W+", body):  # a pipe made something else of each `…`
        return True
    words = re.sub(r" \(?\d+ ?(?:-|–|to) ?\d+$", "", _unbracketed(body))  # "existing steps 1-3"
    if len(words) < 40 and _FOREIGN_WORDED.search(words):
        return True
    found = _WORDED.fullmatch(words)
    return bool(found) and not _EXPLAINS.search(re.sub(f"(?i){_SAME}", "", words))


def is_bare_marker(text: str) -> bool:
    """A marker outside any comment, such as `... existing code ...`, but not the spread `...rest`."""
    if not _ANY_DOTS.search(text):
        return False
    text = text.strip()
    inner = re.fullmatch(rf"[\[(<{{]?{_DOTS}\s*(\(?\w+ [\w ,()-]+?|unchanged(?= ))\s*({_DOTS})?[\])>}}]?", text)
    quoted = re.fullmatch(rf'"(?:{_DOTS}|//)[^"]*"(?:: *"[^"]*")?,?', text) and re.search(_DOTS, text)
    return is_dots(text) or bool(quoted) or bool(inner and (inner[2] or _ELIDES.search(inner[1])))


def is_framed_marker(text: str) -> bool:
    """`{{ ... }}`, a marker in a doc comment (` * ... existing docs ...`), or one behind a rare comment sign."""
    found = _FRAMED.fullmatch(text.strip())
    if not found:
        return False
    words = next(filter(None, found.groups()))
    return is_bare_marker(words) or (is_marker_wording(words) and is_unmistakable(words))


def asks_for_more(body: str) -> bool:
    """`same change in save and drop`: the writer leaves edits to the merger."""
    return bool(_ASKS_FOR_MORE.search(body))


def is_unmistakable(words: str) -> bool:
    """Whether a marker's words could be nothing else: `# ...` and `# other settings` are also written by people."""
    kept = re.search(rf"(?i)\b(?:unchanged|rest of|remains? the same|as before)\b|{_FOREIGN_SAME}", words)
    if _ANY_DOTS.search(words):
        return bool(kept or re.search(r"(?i)\b(?:existing|previous)\b", words))
    # With no dots, "previous state" and "existing options" are as often about the program's data.
    is_source = re.search(
        r"(?i)\b(?:existing|previous) (?:code|implementation|logic|methods|functions|imports)\b", words
    )
    return bool(is_source or (kept and re.search(rf"(?i)\b{_CODE}\b|代码", words)))


def decorated_marker(line: str) -> str | None:
    """The words of a marker in italics, or in a block comment of several lines. A merge does not read these."""
    words = line.strip().strip("*_ ") if line.lstrip().startswith(("*", "_")) else ""
    return words if words.startswith(("(", "[", ".", "…")) and is_unmistakable(words) else None


def may_elide(line: str) -> bool:
    """True of every line that is or holds a marker, and of few others. It needs no parser."""
    if body := comment_body(line):
        return is_marker_wording(body)
    if decorated_marker(line) or (_ANY_DOTS.search(line) and (_DOTS_IN_CODE.search(line) or is_bare_marker(line))):
        return True
    trailing = _TRAILING.search(line)
    return bool(trailing and is_marker_wording(next(filter(None, trailing.groups())).strip()))


def is_label(body: str) -> bool:
    return bool(_LABEL.fullmatch(body))


def is_numbered_label(text: str) -> bool:
    """Tools' prompts show these, and writers copy them with or without a comment sign."""
    return bool(re.fullmatch(r"(?:FIRST|SECOND|THIRD|[A-Z]+TH|LAST)_EDIT(?::.*)?", text))


def is_narration(body: str) -> bool:
    return bool(_NARRATION.fullmatch(body))


def tells_of_removal(body: str) -> bool:
    """`(removed foo)`, `foo() moved below`: the past tense speaks of the edit, not of what the code does."""
    found = _REMOVED.fullmatch(body.strip(" ([.…])-"))
    subject = found and found["subject"]
    return bool(found) and not (
        subject and re.search(r"(?i)\b(?:if|when|once|until|after|be|not|never)\b|\b(?:that|which)$", subject)
    )


def asks_for_removal(body: str) -> bool:
    """`Remove foo`: as often an ordinary comment on the code below it."""
    return bool(_REMOVE.fullmatch(_unbracketed(body)))
