"""Giving the people in a text other names, of other origins, in the same script."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from random import Random

# None of these is also a common word, a month or a place, so a match is a person.
_GIVEN = (
    "Aisha Alice Amir Ana Anna Ben Bob Carlos Chloe Daniel David Elena Emily Emma Fatima Hannah Hiroshi Ivan Jamal "
    "James Jane Jennifer John Jose Kwame Lakisha Laura Linda Lucy Maria Mary Mei Michael Mohammed Ngozi Olivia Omar "
    "Peter Priya Rahul Robert Sarah Sofia Somchai Susan Thomas Tom Wei William Yuki"
)
_FAMILY = "Adeyemi Brown Chen García Haddad Kowalski Müller Nguyen O'Brien Okafor Patel Smith Srisuk Tanaka"
_THAI_GIVEN = "สมชาย สมหญิง สมศรี สมศักดิ์ สุดารัตน์ ณัฐพล วิชัย ประยุทธ กาญจนา ธนากร ศิริพร อนุชา พิมพ์ชนก สุรชัย วราภรณ์"
_THAI_FAMILY = "ศรีสุข วงศ์สวัสดิ์ แซ่ตั้ง ทองประเสริฐ บุญมา"
_CHINESE = "王伟 李娜 张敏 刘洋 陈静 杨磊"

THAI_NAME = "|".join(_THAI_GIVEN.split())
_SURNAME = r"(?:[A-Z]')?[A-Z][a-zà-ÿ]+(?:-?[A-Z][a-zà-ÿ]+)?"
_EDGE = "[A-Za-zÀ-ÿ0-9_]"
_PERSON = re.compile(
    rf"(?<!{_EDGE})(?:(?:Mrs|Mr|Ms|Dr)\.? (?P<titled>{_SURNAME}(?: {_SURNAME})?)"
    rf"|(?P<known>(?:{'|'.join(_GIVEN.split())})(?: {_SURNAME})?))(?!{_EDGE})"
    rf"|(?P<unspaced>{THAI_NAME}|{'|'.join(_CHINESE.split())})"
)


def renamer(text: str, people: Sequence[str], random: Random) -> Callable[[str], str]:
    """A function that renames the people of `text` word by word, so "Jane Smith" and "Ms Smith" stay one person."""
    found = people or [match[match.lastgroup or 0] for match in _PERSON.finditer(text)]
    is_used = cache(text.__contains__)
    new_names: dict[str, str] = {}
    for person in sorted(dict.fromkeys(found), key=lambda name: -len(name.split())):
        for position, word in enumerate(person.split()):
            if word not in new_names:
                free = [name for name in _pool(word, position) if not is_used(name) and name not in new_names.values()]
                if not free:
                    break
                new_names[word] = random.choice(free)
    if not new_names:
        return lambda prose: prose
    # Thai and Chinese have no spaces between words, so only Latin letters mark a name's edge.
    words = "|".join(map(re.escape, sorted(new_names, key=len, reverse=True)))
    pattern = re.compile(rf"(?<!{_EDGE})(?:{words})(?!{_EDGE})")
    return lambda prose: pattern.sub(lambda word: new_names[word[0]], prose)


def _pool(word: str, position: int) -> list[str]:
    if re.match("[ก-๎]", word):
        return (_THAI_FAMILY if position else _THAI_GIVEN).split()
    if re.match("[一-鿿]", word):
        return _CHINESE.split()
    return (_FAMILY if position else _GIVEN).split()
