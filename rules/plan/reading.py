"""From a file, an archive or a folder to the plans in it."""

from pathlib import Path

import msgspec
from msgspec import Struct

from rules.findings import Problem
from rules.options import Options
from rules.plan.json_layout import Document
from rules.plan.model import Plan
from rules.plan.show_json import read_document
from rules.source.tree import Tree


class Reading(Struct):
    plans: list[Plan] = []
    problems: list[Problem] = []
    rendered: list[tuple[str, Tree, Tree]] = []  # a name, and the `base/` and `head/` folders under it


def read_plans(path: Path, name: str, options: Options, *, named: bool = False) -> Reading:
    return Reading([read_document(msgspec.json.decode(path.read_bytes(), type=Document), name, options)])
