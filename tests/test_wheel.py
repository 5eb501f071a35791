import subprocess
import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

ROOT = Path(__file__).parents[1]


def test_the_wheel_holds_every_tracked_file_of_the_packages(tmp_path):
    """Pages, templates, starters and migrations are found beside the code, so nothing else notices one left out."""
    tracked = subprocess.check_output(["git", "ls-files", "judge", "review_ui", "rubrics"], cwd=ROOT, text=True).split()
    assert "judge/demo/items.jsonl" in tracked
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as built:
        assert set(tracked) - set(built.namelist()) == set()
