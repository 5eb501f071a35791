"""CPU time and peak memory of reading items, at two sizes of each format. Run: python -m benchmarks.reading_files"""

import csv
import json
import resource
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import xlsxwriter

from judge.files.items import read_items

SMALL, LARGE = 10_000, 100_000
COLUMNS = ("id", "prompt", "response", "model")


def rows(count: int) -> Iterator[tuple[str, ...]]:
    for number in range(count):
        yield f"item-{number}", f"Question {number}? " * 10, f"This is answer {number}. " * 35, "gpt-4o"


def write(path: Path, count: int) -> None:
    if path.suffix == ".xlsx":
        with xlsxwriter.Workbook(path) as book:
            sheet = book.add_worksheet()
            for line, row in enumerate([COLUMNS, *rows(count)]):
                sheet.write_row(line, 0, row)
        return
    with path.open("w", newline="") as file:
        objects = (json.dumps(dict(zip(COLUMNS, row, strict=True))) for row in rows(count))
        if path.suffix == ".csv":
            csv.writer(file).writerows([COLUMNS, *rows(count)])
        else:
            file.write("\n".join(objects) if path.suffix == ".jsonl" else f"[{','.join(objects)}]")


def measure(path: Path) -> tuple[float, float]:
    """CPU seconds after warming up, and the process's peak memory in MB."""
    next(read_items(path))
    started = time.process_time()
    sum(1 for _ in read_items(path))
    return time.process_time() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def main() -> None:
    print(f"| Format | CPU-µs an item | Time, {LARGE:,} to {SMALL:,} | Peak MB, {SMALL:,} | Peak MB, {LARGE:,} |")
    print("|---|---|---|---|---|")
    # A process for each step, so that one step's memory is not counted in the next.
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        for suffix in ("csv", "jsonl", "json", "xlsx"):
            path, results = Path(folder, f"items.{suffix}"), []
            for count in (SMALL, LARGE):
                pool.submit(write, path, count).result()
                results.append(pool.submit(measure, path).result())
            (short, low), (long, high) = results
            print(f"| {suffix} | {long / LARGE * 1e6:.0f} | {long / short:.1f} | {low:.0f} | {high:.0f} |")


if __name__ == "__main__":
    main()
