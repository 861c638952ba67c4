"""The promise, checked on texts alone and with none of the product's code. The properties and the fuzzer share it."""

import re


def lines(text):
    return re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text.removeprefix("\ufeff"))


def bare(line):
    """Without what a merge may change: depth, a list's comma, and the ending."""
    return line.strip().rstrip(",")


def invented(original, snippet, result):
    known = set(map(bare, lines(original)))
    return [line for line in lines(result) if bare(line) not in known and bare(line) not in snippet]


def is_in_order(part, whole):
    remaining = iter(whole)
    return all(line in remaining for line in part)
