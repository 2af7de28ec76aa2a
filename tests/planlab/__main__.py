"""`python -m tests.planlab CASE` makes a case's plans; with `--replan DIR` it plans another tree."""

import json
import subprocess
import sys
from pathlib import Path

import click

from tests.planlab import toolchain
from tests.planlab.case import Case, LabError
from tests.planlab.checkout import laboratory
from tests.planlab.cloud import in_namespace
from tests.planlab.state import base_state

FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command()
@click.argument("folder", metavar="CASE", type=FOLDER)
@click.option("--replan", type=FOLDER, help="Plan this tree against the case's state, and print the JSON.")
@click.option("--isolated", is_flag=True, hidden=True)
def main(folder, replan, isolated):
    """Write state.json, plan.json, plan.txt and plan.jsonl into CASE, and list the changes."""
    case = Case(folder)
    if not isolated:
        toolchain.install_for(case)
        if case.cloud_providers(*[replan] if replan else []):
            again = [sys.executable, "-m", "tests.planlab", "--isolated", *sys.argv[1:]]
            sys.exit(subprocess.run(in_namespace(again)).returncode)
    try:
        click.echo(_replan(case, replan) if replan else _record(case))
    except LabError as error:
        raise click.ClickException(str(error)) from None


def _replan(case, tree):
    with laboratory(case, tree) as check_out:
        checkout = check_out(tree)
        checkout.state = case.json("state.json")
        checkout.plan(*case.cloud.args, may_fail=case.cloud.errored)
        return checkout.show()


def _record(case):
    with laboratory(case) as check_out:
        state = base_state(case, check_out(case.path / "base")) if (case.path / "base").is_dir() else None
        head = check_out(case.path / "head")
        head.state = state
        log = head.plan(*case.cloud.args, may_fail=case.cloud.errored)
        files = {"state.json": json.dumps(state, indent=1) + "\n", "plan.json": head.show()}
        files |= {"plan.txt": head.show("-no-color"), "plan.jsonl": _without_lab_warnings(log)}
    for name, text in files.items():
        (case.path / name).write_bytes(text.encode())
    return "\n".join(_changes(json.loads(files["plan.json"])))


def _without_lab_warnings(log):
    ours = ("development overrides", "flag: -state")
    return "".join(line for line in log.splitlines(keepends=True) if not any(each in line for each in ours))


def _changes(plan):
    for entry in plan.get("resource_changes", []):
        change = entry["change"]
        if change["actions"] != ["no-op"] or "importing" in change:
            facts = [
                "+".join(change["actions"]),
                entry["address"],
                entry.get("action_reason"),
                change.get("replace_paths"),
            ]
            yield " ".join(str(fact) for fact in facts if fact)


main()
