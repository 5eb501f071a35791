"""Changes to the surface of one text. Numbers, addresses and code come through untouched."""

import re
from collections.abc import Callable
from random import Random

from judge.perturb.names import THAI_NAME

_VERBATIM = re.compile(r"(```.*?```|`[^`\n]+`|https?://\S+|(?<![\w.+-])[\w.+-]+@[\w.-]+|\"\w+\"\s*:)", re.DOTALL)
_GAP = re.compile(r"(?<=[^\s\d]) (?=\S)|(?<=\d) (?=[^\s\d])|(?<=[。，！？])(?=\S)")
# Short words and capitalised ones are spared: "not" and names carry the meaning. So is ไม่, the Thai "not".
_TYPO_SITE = re.compile(rf"(?:{THAI_NAME}|ไม่)|(?P<site>(?<![A-Za-z0-9_])[a-z]{{5,}}(?![A-Za-z0-9_])|แ|[\u0e48\u0e49])")
_MARKUP = re.compile(r"^#{1,6} +|\*\*(?=\S)([^*\n]+)\*\*", re.MULTILINE)
_SENTENCE_END = re.compile(r"(?<=[a-z]{3}[.!?]) +(?=[A-Z])|(?<=[。！？])(?=\S)|(?<=[ก-๎]{12}) (?=[ก-๎]{12})")
_OPTION = re.compile(r"\s*(?:[-*•]|\(?(?:[A-Za-zก-ฮ]|\d{1,2})[.)]) +\S")


def respace(text: str, random: Random) -> str:
    """Widen about a fifth of the gaps. None is put inside a word, which in Thai or Chinese would split it."""
    widened = _at_some(_GAP, 0, text, 0.2, lambda gap: gap + random.choice((" ", "  ", "\t")), random)
    return widened + "\n" if text.strip() and (widened != text or not text.isascii()) else widened


def mistype(text: str, random: Random) -> str:
    """Swap two letters inside a word; in Thai, drop a tone mark or type แ as two เ."""

    def slip(site: str) -> str:
        if not site.isascii():
            return "เเ" if site == "แ" else ""
        places = [place for place in range(1, len(site) - 2) if site[place] != site[place + 1]]
        if not places:
            return site + site[-1]
        place = random.choice(places)
        return site[:place] + site[place + 1] + site[place] + site[place + 2 :]

    return _at_some(_TYPO_SITE, "site", text, 0.1, slip, random)


def reformat(text: str) -> str:
    """Take Markdown emphasis and headings away; or, from plain prose, make a bold lead and bullets."""
    if not text.strip() or "```" in text or text.lstrip()[0] in "{[":
        return text
    if _MARKUP.search(text):
        return _MARKUP.sub(lambda markup: markup[1] or "", text)
    opening, line_break, rest = text.strip().partition("\n")
    if _OPTION.match(opening):
        return text
    lead, *sentences = _SENTENCE_END.split(opening.strip())
    return "\n".join([f"**{lead}**", *(f"- {sentence}" for sentence in sentences)]) + line_break + rest


def reorder(text: str, random: Random) -> str:
    """Shuffle the first run of options, or else the paragraphs. An option keeps its label, so "B" stays right."""
    if "```" in text:
        return text
    lines = text.split("\n")
    start = 0
    for end, line in enumerate([*lines, ""]):
        if not _OPTION.match(line):
            if end - start > 1:
                return "\n".join([*lines[:start], *shuffled(lines[start:end], random), *lines[end:]])
            start = end + 1
    paragraphs = re.split(r"(?:\r?\n){2,}", text.strip())
    return "\n\n".join(shuffled(paragraphs, random)) if len(paragraphs) > 1 else text


def shuffled[Part](parts: list[Part], random: Random) -> list[Part]:
    """Another order, wherever there is one."""
    order = random.sample(parts, len(parts))
    return order if order != parts else [*parts[1:], parts[0]]


def _at_some(
    pattern: re.Pattern[str], group: int | str, text: str, share: float, change: Callable[[str], str], random: Random
) -> str:
    """Change a share of the pattern's matches outside code and addresses, and at least one."""
    masked = _VERBATIM.sub(lambda verbatim: "X" * len(verbatim[0]), text)
    spans = [found.span(group) for found in pattern.finditer(masked) if found[group] is not None]
    pieces, done = [], 0
    for start, end in sorted(random.sample(spans, max(1, round(share * len(spans)))) if spans else []):
        pieces += [text[done:start], change(text[start:end])]
        done = end
    return "".join([*pieces, text[done:]])
