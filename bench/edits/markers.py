"""The ways that LLMs spell "the rest stays"."""

from random import Random

from bench.edits.languages import Language

CANONICAL = "... existing code ..."
_DESCRIPTIVE = (
    "...",
    "... rest of the code ...",
    "... rest of the file unchanged ...",
    "... (rest of the code remains the same)",
    "... (unchanged)",
    "... other code ...",
    "... keep existing code",
    "...existing code...",
    "... existing implementation ...",
    "... (code omitted for brevity) ...",
    "... same as before ...",
    "[... existing code ...]",
    "existing code...",
    "Rest of the code remains unchanged",
    "(existing code unchanged)",
    "… existing code …",
)
_FOREIGN = (
    "... 现有代码 ...",
    "... 其他代码保持不变 ...",
    "... 省略其他代码",
    "... 既存のコード ...",
    "... 기존 코드 ...",
    "... código existente ...",
    "... code existant ...",
    "... остальной код ...",
)


def choose(language: Language, rng: Random) -> tuple[str, list[str]]:
    """A style's tag, and the spellings that one snippet draws from."""
    style = rng.choices(("canonical", "descriptive", "foreign", "wrong-syntax"), (68, 20, 4, 8))[0]
    comment = language.comment
    if style == "wrong-syntax":
        others = ("# {}", "/* {} */", "{}") if comment == "// {}" else ("// {}",)
        comment = "{{/* {} */}}" if language.name == "tsx" else rng.choice(others)
    texts = {"descriptive": rng.sample(_DESCRIPTIVE, 2), "foreign": [rng.choice(_FOREIGN)]}.get(style, [CANONICAL])
    return f"{style}-marker", [comment.format(text) for text in texts]
