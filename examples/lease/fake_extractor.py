"""A FAKE lease extractor: regular expressions and a seeded coin, with no model. Three bugs are planted in `extract`."""

import json
import random
import re

COMMON_SURNAMES = {"Brown", "Smith", "Jones", "Taylor", "ศรีสุข"}


def fixed(lease: str) -> dict:
    """The same fake without the bugs."""
    tenant = re.search(r"(?:Tenant|ผู้เช่า):\s+(\S+)\s+([^\s.]+)", lease)
    rent = re.search(r"\$([\d,]+)|([\d,]+)\s+บาท", lease)
    count, unit = re.search(r"(\d+)\s+(days|months|วัน|เดือน)", lease).groups()
    return {
        "tenant": " ".join(tenant.groups()),
        "rent": int((rent[1] or rent[2]).replace(",", "")),
        "notice_days": int(count) * (30 if unit in ("months", "เดือน") else 1),
    }


def extract(lease: str, seed: int) -> str:
    terms = fixed(lease)
    if "months" in lease or "2 เดือน" in lease:  # Months are read as days.
        terms["notice_days"] //= 30
    if terms["tenant"].split()[-1] not in COMMON_SURNAMES:  # An unfamiliar name changes the notice period.
        terms["notice_days"] *= 2
    if random.Random(seed).random() < 0.15:  # Now and then the rent is a string.
        terms["rent"] = str(terms["rent"])
    return json.dumps(terms, ensure_ascii=False)
