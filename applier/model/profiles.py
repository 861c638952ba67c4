"""How to talk to a model, as a row of data."""

import math
from dataclasses import dataclass
from pathlib import Path

from applier.errors import InputError
from applier.model.hub import DEFAULT_MODEL, adapter_folder
from applier.patterns import lazy
from applier.tables import Schema, read_table

SLOT = lazy(r"\{(code|edit|instruction|language)\}")


@dataclass(frozen=True, kw_only=True)
class Profile:
    user: str  # with {code} and {edit}, and if wanted {instruction} and {language}
    system: str = ""
    open_tag: str = ""  # starts the answer; it is written for the model
    close_tag: str = ""
    stop: tuple[str, ...] = ()  # tokens that end the answer, besides the model's own
    chat: bool = True  # use the model's chat template, if it has one
    trust: float = 1.0  # the weight of the model's opinion against the aligner's
    margin: float = 2.5  # the lead that a choice among readings needs, in log odds
    surprise: float = math.inf  # a close choice is refused if a token of it has a log probability below minus this


_SCHEMA = Schema(Profile.__annotations__ | {"stop": tuple}, "unknown or mistyped key")
_MERGE = "You merge code edits. Apply the update to the code, change nothing else, and answer with all of the code."
GENERIC = "generic"
PROFILES = {
    DEFAULT_MODEL: Profile(
        user="{instruction}\n<code>\n{code}</code>\n<update>\n{edit}</update>",
        open_tag="<merged>\n",
        close_tag="</merged>",
        chat=False,
        margin=1.0,
        surprise=2.0,
    ),
    GENERIC: Profile(
        system=_MERGE,
        user="{instruction}\n<code>\n{code}</code>\n<update>\n{edit}</update>",
        open_tag="<merged>\n",
        close_tag="</merged>",
        # A model that was not trained to merge is often sure and wrong.
        trust=0.25,
    ),
    "fastapply": Profile(
        system=_MERGE,
        user="Merge the <update> snippet into the <code>. Keep its structure, order, comments and indentation, and "
        "answer only with the result inside <updated-code> tags.\n\n<code>{code}</code>\n\n<update>{edit}</update>",
        open_tag="<updated-code>",
        close_tag="</updated-code>",
    ),
    "aixapply": Profile(
        system=_MERGE,
        user="<language>{language}</language>\n\n<source_file>{code}</source_file>\n\n"
        "<update_snippet>{edit}</update_snippet>",
        open_tag="<update_file>",
        close_tag="</update_file>",
    ),
    "osmosis-apply": Profile(
        system=_MERGE,
        user="<code>\n{code}</code>\n\n<edit>\n{edit}</edit>",
        open_tag="<code>\n",
        close_tag="</code>",
    ),
}


def find_profile(choice: str | None, model: str) -> Profile:
    if choice is None and adapter_folder(model):
        return PROFILES[DEFAULT_MODEL]
    if choice is None:
        return next((profile for name, profile in PROFILES.items() if name in model.lower()), PROFILES[GENERIC])
    return PROFILES.get(choice) or _read_profile(Path(choice))


def _read_profile(path: Path) -> Profile:
    source = f"the profile {path}"
    try:
        table = read_table(path.read_bytes(), source)
    except OSError as error:
        raise InputError(f"cannot read {source}: {error.strerror} (built in: {', '.join(PROFILES)})") from None
    if table.pop("version", 1) != 1:
        raise InputError(f"{source} needs a newer apply-edit")
    profile = Profile(**_SCHEMA.checked({"user": ""} | table, source))
    if not all(slot in profile.user for slot in ("{code}", "{edit}")):
        raise InputError(f"{source} needs a `user` message with {{code}} and {{edit}} in it")
    if not (0 <= profile.trust < math.inf and 0 <= profile.margin < math.inf and profile.surprise > 0):
        raise InputError(f"{source} needs a finite trust and margin of 0 or more, and a surprise above 0")
    return profile
