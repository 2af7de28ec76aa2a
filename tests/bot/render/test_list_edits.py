"""A pull request that edits the list of releases itself."""

import json
import textwrap

import pytest
import yaml

from tests.bot.cli.running import whyreplace
from tests.bot.render.charts import (
    EXTRA,
    PROD,
    RELEASE,
    SHOP,
    STATEFUL,
    UPLOADS,
    VALUES,
    edited,
    explain,
    findings,
    render,
)
from tests.rules.terraform.plan.making import write

pytestmark = pytest.mark.usefixtures("programs")
WORKFLOW = ".github/workflows/render.yml"
BIG = {"envs/big.yaml": "db: {size: 20Gi}\n"}
OVERLAY = {"prod/kustomization.yaml": "resources: []\n"}
POSTGRES = """apiVersion: postgresql.cnpg.io/v1
kind: Cluster
metadata:
  name: orders
spec: {instances: 1, storage: {size: 1Gi}}
"""


def workflow(*releases):
    listed = textwrap.indent(yaml.safe_dump(list(releases), sort_keys=False), " " * 12)
    steps = "      - uses: acme/whyreplace/deploy/action@main\n        with:\n          render: |\n"
    return {WORKFLOW: f"on: pull_request\njobs:\n  render:\n    steps:\n{steps}{listed}"}


def found(folder):
    def line(at):
        return (folder / at.get("side", "head") / at["path"]).read_text().splitlines()[at["line"] - 1].strip()

    return {each["address"]: each["location"] and line(each["location"]) for each in findings(folder)}


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        ({"release": "store"}, {UPLOADS: "release: store"}),
        ({"namespace": "live"}, {UPLOADS: "namespace: live"}),
        ({"values": [PROD, "envs/big.yaml"]}, {STATEFUL: "values:"}),
        ({"flags": ["--set=db.service=other"]}, {STATEFUL: "flags:"}),
        ({"flags": ["--kube-version=1.33"], "name": "web shop"}, {}),
    ],
    ids=str,
)
def test_the_base_is_rendered_as_it_was_listed(tmp_path, edit, expected):
    new = RELEASE | edit
    render(tmp_path, SHOP | BIG | workflow(RELEASE), SHOP | BIG | workflow(new), [new])
    assert found(tmp_path) == expected


def test_a_chart_that_moves_is_the_same_release(tmp_path):
    new, grown = RELEASE | {"path": "deploy/shop"}, edited(SHOP, {PROD: ("10Gi", "20Gi")})
    moved = {path.replace("charts/", "deploy/"): text for path, text in grown.items()}
    render(tmp_path, SHOP | workflow(RELEASE), moved | workflow(new), [new])
    assert found(tmp_path) == {STATEFUL: "size: 20Gi"}


def test_another_release_of_the_chart_replaces_none(tmp_path):
    other = RELEASE | {"namespace": "qa"}
    render(tmp_path, SHOP | workflow(RELEASE), SHOP | workflow(other, RELEASE), [other, RELEASE])
    assert explain(tmp_path).exit_code == 0 and "Not checked" not in explain(tmp_path).output


def test_a_chart_that_goes_with_its_entry_is_uninstalled(tmp_path):
    render(tmp_path, SHOP | OVERLAY | workflow("prod", RELEASE), OVERLAY | workflow("prod"), ["prod"])
    assert found(tmp_path) == {UPLOADS: "apiVersion: v2"}


def test_an_entry_that_goes_without_its_chart_is_noted(tmp_path):
    files = SHOP | OVERLAY
    render(tmp_path, files | workflow("prod", RELEASE), files | workflow("prod"), ["prod"])
    ran = explain(tmp_path)
    assert ran.exit_code == 0 and f"`{WORKFLOW}:9`" in ran.output and "not checked" in ran.output


def test_an_entry_with_an_expression_is_followed_unless_the_edit_needs_its_old_value(tmp_path):
    old = RELEASE | {"namespace": "${{ matrix.env }}"}
    given = RELEASE | {"release": "store"}
    render(tmp_path / "a", SHOP | workflow(old), SHOP | workflow(old | {"release": "store"}), [given])
    assert found(tmp_path / "a") == {UPLOADS: "release: store"}
    render(tmp_path / "b", SHOP | workflow(old), SHOP | workflow(RELEASE))
    assert found(tmp_path / "b") == {} and "not checked" in explain(tmp_path / "b").output


def test_a_value_that_the_old_list_set_stays_hidden(tmp_path):
    old = RELEASE | {"flags": ["--set=db.service=walnut"]}
    render(tmp_path, SHOP | workflow(old), edited(SHOP, {VALUES: ("v1", "v2")}) | workflow(RELEASE))
    assert list(found(tmp_path)) == [STATEFUL] and "walnut" not in explain(tmp_path, "--about", "all").output


def test_a_list_in_a_file_of_its_own(tmp_path):
    for side, release in (("base", RELEASE), ("head", RELEASE | {"release": "store"})):
        write(tmp_path / side, SHOP | {"releases.yaml": json.dumps([release], indent=1)})
    trees = ["--source", tmp_path / "head", "--base", tmp_path / "base"]
    whyreplace("render", "--list", tmp_path / "head/releases.yaml", *trees, "-o", tmp_path / "rendered.zip")
    assert found(tmp_path) == {UPLOADS: '"release": "store",'}


@pytest.mark.parametrize(("old", "shown"), [("prod", "prod"), ("", "default")])
def test_a_new_namespace_takes_an_operators_objects_too(tmp_path, old, shown):
    files, new = SHOP | {EXTRA: POSTGRES}, RELEASE | {"namespace": "live"}
    render(tmp_path, files | workflow(RELEASE | {"namespace": old}), files | workflow(new), [new])
    lost = [f"Cluster.postgresql.cnpg.io/{shown}/orders", UPLOADS.replace("prod", shown)]
    assert found(tmp_path) == dict.fromkeys(lost, "namespace: live")
