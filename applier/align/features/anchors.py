"""Facts about one row at one line."""

import math
import re

from rapidfuzz.distance import Prefix

from applier.align.job import Job
from applier.align.likeness import only_grew
from applier.align.plan import Anchor, Facts, facts
from applier.align.signposts import MARKER_WORDS
from applier.patterns import lazy
from applier.snippet.intent import stems
from applier.snippet.lines import Line, Role, Sign
from applier.syntax.heads import is_terminal, numbering
from applier.syntax.outline import NO_LINE, Outline
from applier.syntax.tokens import WORD

_LONG_LINE = 40  # characters
_MANY_HUNKS = 3
_MOST_PLACES = 200  # a line with still more is no less a quote
_OLD_ITEMS = lazy(r"(?i)\b(?:existing|other|previous) (?:\w+ )?\w+s\b")
_RARE = 2  # times in the file


def anchor(job: Job, at: Anchor) -> Facts:
    if job.is_in_new_definition(at.row):  # a copy of old code would match as well
        return facts("copied", brackets=job.is_quote(*at) and job.snippet.is_weak(at.row))
    if job.is_quote(*at) and at.row in job.in_twin_block:  # and so would its twin
        return {}
    return (_quote(job, *at) if job.is_quote(*at) else _version(job, *at)) | _surroundings(job, *at)


def _quote(job: Job, row: int, line: int) -> Facts:
    source, snippet = job.source, job.snippet
    is_weak, opener, old_opener = snippet.is_weak(row), snippet.closes(row), source.closes(line)
    same_opener = NO_LINE not in (opener, old_opener) and _are_alike(job, opener, old_opener)
    return facts(
        "quote",
        line=not is_weak,
        brackets=is_weak,
        length=min(len(snippet.keys[row]) / _LONG_LINE, 1) * (not is_weak),
        unique=len(snippet.places[row]) == 1,
        log_places=math.log(min(len(snippet.places[row]), _MOST_PLACES)) * (not is_weak),
        comment=not snippet.is_code(row),
        starts_hunk=row in job.firsts and opener == NO_LINE,
        ends_hunk=row in job.lasts and opener == NO_LINE,
        common_in_new_section=snippet.language.prose
        and row in job.new_definitions
        and (is_weak or len(snippet.places[row]) > 1),
        closes_other_block=opener != NO_LINE and not same_opener,
        other_depth=job.shift(row, line) != 0,
        under_new_wrapper=not is_weak
        and (parent := snippet.parents[row]) != NO_LINE
        and not snippet.places[parent]
        and parent not in snippet.definitions
        and snippet.indents[parent] == source.indents[line],
        misquoted=job.is_misquoted(row, line),
        signed=snippet.sign(row) is not Sign.NONE,
        at_stated_line=snippet.rows[row].hint == line,
    )


def _are_alike(job: Job, row: int, line: int) -> bool:
    name, old_name = job.snippet.head(row), job.source.head(line)
    if job.is_quote(row, line) or (name and old_name):
        return name == old_name or job.is_quote(row, line) or job.intent.replaces(old_name or "")
    return not job.snippet.places[row] and job.likeness.of(row, line) > 0.6


def _surroundings(job: Job, row: int, line: int) -> Facts:
    """Whether the line lies in its hunk's frame, and in a string if the row does."""
    frame = job.frames[job.snippet.hunk_of[row]]
    return facts(
        "block",
        outside_frame=frame is not None and not frame.top <= line <= frame.bottom,
        outside_exact_frame=job.is_outside_exact_frame(row, line),
        code_for_string=job.snippet.quoted[row] != job.source.quoted[line],
    )


def _version(job: Job, row: int, line: int) -> Facts:
    source, snippet, intent = job.source, job.snippet, job.intent
    if job.likeness.toggles_comment(row, line):
        return facts(
            "version",
            toggles_comment=1,
            toggles_as_asked=intent.is_about_comments,
            toggles_though_instruction_only_adds=intent.only_adds,
        )
    new, old, alike = snippet.keys[row], source.keys[line], job.likeness.of(row, line)
    gained, lost = stems(new) - stems(old), stems(old) - stems(new)
    is_unasked = bool(lost - intent.stems) and not intent.renames_something
    loses_a_word = intent.only_adds and not set(WORD.findall(old)) <= set(WORD.findall(new))
    is_edge = row in job.firsts or row in job.lasts
    name, siblings = snippet.head(row), _siblings(source, line)
    is_namesake = job.has_same_name(row, line) and name not in map(source.head, siblings)
    rival = 0 if is_namesake else max((job.likeness.of(row, other) for other in siblings), default=0)
    starts = [Prefix.similarity(new, source.keys[other]) for other in (line, *siblings)]
    rare = [word for word in set(WORD.findall(new)) if source.word_counts[word] <= _RARE and word in WORD.findall(old)]
    is_one_of_a_list = rival > alike - 0.1 and starts[0] <= 2 * max(starts[1:], default=0) + 4
    same_but_for_strings = _without_strings(new) == _without_strings(old)
    follows_old_items = _follows_old_items(job, row)
    general = facts(
        "version",
        line=1,
        likeness=alike - 0.6,
        unlike=max(0.6 - alike, 0),
        unlike_beside_context=max(0.6 - alike, 0) * is_edge * bool(job.quotes_in_hunk(row)),
        marker_names_the_old_line=any(
            not (stems(own.text) - MARKER_WORDS).isdisjoint(lost) for own in _markers_around(job, row)
        ),
        precedes_marker_of_old_items=row in job.lasts
        and any(_OLD_ITEMS.search(own.text) for own in _markers_around(job, row)[-1:]),
        at_hunk_edge=is_edge,
        likeness_at_hunk_edge=(alike - 0.6) * is_edge,
        only_shrank=len(new) < len(old) and only_grew(new, old) and not gained,
        only_numbers_differ=re.sub(r"\d+", "", new) == re.sub(r"\d+", "", old),
        only_strings_differ=same_but_for_strings and not is_namesake,
        holds_the_old_line=len(old) > _LONG_LINE / 4 and old.rstrip(";") in new and not only_grew(new, old),
        log_start_beyond_siblings=math.log1p(max(starts[0] - max(starts[1:], default=0) - 3, 0) / 4),
        log_rare_words_shared=math.log1p(len(rare)),
        same_rare_first_word=any(word in rare and old.startswith(word) for word in WORD.findall(new)[:1]),
        in_twin_block=row in job.in_twin_block,
        hunk_quotes_nothing=not job.quotes_in_hunk(row),
        likeness_of_lone_row=(alike - 0.6) * (row in job.firsts and row in job.lasts),
        sibling_is_as_alike=rival > alike - 0.1,
        sibling_is_more_alike=rival > alike,
        row_is_elsewhere=bool(snippet.places[row]) and not snippet.is_weak(row),
        loses_its_return=is_terminal(old) and not any(is_terminal(snippet.keys[own]) for own in snippet.hunk_at(row)),
        other_shape=(snippet.closers[row] != source.closers[line]) + (snippet.opens(row) != source.opens(line)),
        other_depth=job.shift(row, line) != 0,
        in_new_definition=job.is_new_body(row),
        heads_same_body=snippet.opens(row) and _heads_same_body(job, row, line),
        follows_marker_of_old_items=follows_old_items and (intent.adds_something or not intent.alters),
        follows_marker_of_old_items_and_only_adds=intent.only_adds and follows_old_items,
        unlike_with_no_instruction=max(0.6 - alike, 0) * is_edge * (not intent.instruction),
        names_whole_block_otherwise=is_edge and row in job.whole and snippet.ends[row] > row and same_but_for_strings,
        tells_lookalike_apart=row - 1 in job.firsts
        and row - 1 in job.in_lookalike
        and is_unasked
        and not job.is_unique(row - 1),
    )
    asked = facts(
        "asked",
        lost_words_are_outgoing=bool(lost) and lost <= intent.outgoing_stems,
        lost_and_gained_words_named=bool(lost & intent.stems) and bool(gained & intent.stems),
        only_gained_words_named=bool(gained & intent.stems) and bool(lost - intent.stems) and is_one_of_a_list,
        gained_words_are_to_be_added=loses_a_word and bool(gained & intent.stems),
        loses_a_word_but_only_adds=loses_a_word and len(snippet.hunks) < _MANY_HUNKS,
    )
    return general | asked | _names(job, row, line, alike) | _renamed(job, row, line)


def _renamed(job: Job, row: int, line: int) -> Facts:
    """A new sibling also has its twin's line with one word swapped, but then the old word is seldom gone."""
    if line not in job.renames.lines_before(row):
        return {}
    _, old = job.renames.in_row(row)[0]
    return facts(
        "renamed",
        line=1,
        as_asked=job.intent.replaces(old) or job.intent.renames_something,
        instruction_adds=job.intent.adds_something,
    )


def _names(job: Job, row: int, line: int, alike: float) -> Facts:
    source, snippet, intent = job.source, job.snippet, job.intent
    if snippet.is_import(row) and source.is_import(line):
        same_module, same_names = job.likeness.of_imports(row, line)
        return facts(
            "import",
            same_module_and_names=same_module and same_names,
            only_same_names=same_names > same_module,
            unrelated=not (same_module or same_names),
        )
    name, old_name = snippet.head(row), source.head(line)
    new, old = snippet.definitions.get(row), source.definitions.get(line)
    if not name or not old_name:
        return facts("key", only_one_has_a_name=bool(name or old_name), only_one_is_a_definition=bool(new or old))
    is_asked = name != old_name and (intent.replaces(old.short_name if old else old_name) or intent.removes(old_name))
    is_respelled = name != old_name and (stems(name) <= stems(old_name) or stems(old_name) <= stems(name))
    same_rest = name != old_name and snippet.keys[row].replace(name, old_name) == source.keys[line]
    if not (new and old):
        is_last = row in job.lasts or snippet.closers[snippet.next_filled(row, 1)]
        new_repeats = any(snippet.head(other) == name for other in _siblings(snippet, row))
        repeats = any(source.head(other) == old_name for other in _siblings(source, line)) or new_repeats
        return facts(
            "key",
            same=name == old_name and not repeats,
            same_and_only=name == old_name and len(source.headed(name)) == 1,
            other_though_name_is_there=name != old_name
            and any(source.parents[at] == source.parents[line] for at in source.headed(name)),
            same_as_its_siblings=name == old_name and repeats,
            other=name != old_name,
            other_after_marker=name != old_name and not is_asked and row in job.firsts and is_last,
            other_as_asked=is_asked,
            respelled=is_respelled and bool(intent.instruction or not source.language.keyed),
            other_with_same_value=same_rest * min(len(source.keys[line]) / _LONG_LINE, 1),
        )
    is_new = name != old_name
    bodies = range(row + 1, snippet.ends[row] + 1), range(line + 1, source.ends[line] + 1)
    shows_body = any(snippet.places[own] and not snippet.is_weak(own) for own in range(row + 1, snippet.ends[row] + 1))
    has_sign = shows_body or is_asked or intent.renames_something or bool(stems(name) & stems(old_name))
    return facts(
        "definition",
        same=new == old,
        same_but_may_be_overload=new == old and snippet.language.overloads and len(source.defined[name]) > 1,
        overload_that_calls_the_old=new == old and snippet.language.overloads and _calls_itself(job, row, line),
        overload_as_asked=new == old and "overload" in intent.stems and intent.adds_something,
        other_kind=new.kind != old.kind,
        other_name=is_new,
        other_name_and_instruction_renames=is_new and intent.renames_something,
        other_name_and_instruction_adds=is_new and intent.adds_something and not is_asked,
        other_name_over_elided_body=is_new and row not in job.whole,
        other_name_with_no_sign=is_new and row not in job.whole and not has_sign,
        other_name_over_like_body=is_new and max(job.likeness.of_runs(*bodies) - 0.5, 0),
        other_name_of_a_heading=is_new and snippet.language.prose,
        heading_with_same_number=is_new and snippet.language.prose and numbering(name) == numbering(old_name) != (),
        heading_with_same_words=is_new and snippet.language.prose and _words(name) == _words(old_name),
        other_name_though_old_is_used=is_new
        and not (is_asked or intent.renames_something or job.renames.lines_before(row))
        and len(source.lines_using(old.short_name)) > 1,
        old_name_is_shown_too=is_new and old_name in snippet.defined,
        only_name_differs=same_rest * alike,
    )


def _words(title: str) -> list[str]:
    return [word for word in WORD.findall(title) if not word.isdigit()]


def _calls_itself(job: Job, row: int, line: int) -> bool:
    call = f"{job.snippet.definitions[row].short_name}("
    return job.snippet.block_key(row).count(call) > job.source.block_key(line).count(call)


def _without_strings(key: str) -> str:
    return re.sub(r'"[^"]*"', '""', key)


def _siblings(source: Outline, line: int) -> list[int]:
    """The statements before and after a line, at its depth."""
    above = source.previous_code(line)
    before = [up for up in source.lineage(above) if not source.closers[up]] if above >= 0 else []
    others = (own for own in (*before, source.next_code(source.ends[line])) if own >= 0)
    return [own for own in others if source.indents[own] == source.indents[line] and WORD.search(source.keys[own])]


def _heads_same_body(job: Job, row: int, line: int) -> bool:
    first, old = job.snippet.next_code(row), job.source.next_code(line)
    return NO_LINE not in (first, old) and job.is_quote(first, old) and job.shift(first, old) == job.shift(row, line)


def _markers_around(job: Job, row: int) -> list[Line]:
    """Of the row's hunk."""
    hunk = job.snippet.hunk_at(row)
    beside = job.snippet.row_before(hunk.start), job.snippet.row_after(hunk.stop - 1)
    return [own for own in beside if own and own.role is Role.MARKER]


def _follows_old_items(job: Job, row: int) -> bool:
    """After `# ... existing routes ...`, a route is one more."""
    snippet, first = job.snippet, job.snippet.hunk_at(row).start
    above = snippet.row_before(first)
    is_in_first_item = row <= snippet.ends[first] and snippet.indents[row] >= snippet.indents[first]
    if not above or above.role is not Role.MARKER or not is_in_first_item:
        return False
    return bool(_OLD_ITEMS.search(above.text))
