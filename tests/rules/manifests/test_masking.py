import base64

import msgspec
import pytest

from tests.rules.manifests.edits import CLAIM, FROZEN, JOB, SEALED
from tests.rules.manifests.helpers import analyse, but, manifest, text

OLD, NEW = "tangerine-walrus", "marzipan-otter"
CONTAINER = "spec.template.spec.containers.0"
INSTANCE = manifest("compute.gcp.upbound.io/v1beta1", "Instance", spec={"forProvider": {"zone": "a"}})


def encoded(value):
    return base64.b64encode(value.encode()).decode()


def assert_hidden(analysis):
    everything = msgspec.json.encode(analysis).decode()
    assert analysis.findings
    assert [each for each in (OLD, NEW, encoded(OLD), encoded(NEW)) if each in everything] == []


HOLDERS = {
    "data": lambda value: but(SEALED, {"data.a": encoded(value)}),
    "stringData": lambda value: but(SEALED, {"stringData": {"a": value}}),
    "flow style": lambda value: (
        "{apiVersion: v1, kind: Secret, metadata: {name: x},\n"
        f"immutable: true, stringData: {{a:\n {value}}}}}"
    ),
    "anchor": lambda value: f"note: &v {value}\n" + text(SEALED) + "stringData: {b: *v}",
    "variable": lambda value: but(JOB, {f"{CONTAINER}.env": [{"name": "A", "value": value}]}),
    "added variable": lambda value: but(
        JOB, {f"{CONTAINER}.env": [{"name": "A", "value": value}] * len(value)}
    ),
    "flag": lambda value: but(JOB, {f"{CONTAINER}.args": [f"--password={value}"]}),
    "flag and value": lambda value: but(JOB, {f"{CONTAINER}.args": ["--password", value]}),
    "script": lambda value: but(JOB, {f"{CONTAINER}.args": [f"set -e\nlogin {value}\n"]}),
    "URL": lambda value: but(FROZEN, {"data.a": f"postgres://app:{value}@db/app"}),
    "name": lambda value: but(FROZEN, {"data.API_TOKEN": value}),
    "copy": lambda value: [but(FROZEN, {"data.a": f"x {value}"}), but(SEALED, {"data.a": encoded(value)})],
    "managed": lambda value: but(INSTANCE, {"spec.forProvider.metadataStartupScript": f"login {value}"}),
}


@pytest.mark.parametrize("holder", HOLDERS.values(), ids=HOLDERS)
def test_a_secret_that_changes_is_never_shown(holder):
    analysis = analyse({"a.yaml": holder(OLD)}, {"a.yaml": holder(NEW)})
    assert_hidden(analysis)
    assert analysis.secret_lines["head:a.yaml"]
    assert analysis.secret_lines["base:a.yaml"]


def test_a_secret_next_to_the_causing_line_is_masked_and_listed():
    secret = "---\nstringData: {a: %s}\napiVersion: v1\nkind: Secret\nmetadata: {name: x}\n"
    edited = text(but(CLAIM, {"spec.storageClassName": "a"}))
    analysis = analyse({"a.yaml": text(CLAIM) + secret % OLD}, {"a.yaml": edited + secret % NEW})
    assert_hidden(analysis)
    assert analysis.secret_lines == {"base:a.yaml": [13], "head:a.yaml": [13]}


def test_an_exported_secret_repeats_its_data_in_an_annotation():
    annotation = f"""kubectl.kubernetes.io/last-applied-configuration: '{{"data":{{"a":"{OLD}"}}}}'"""
    exported = f"apiVersion: v1\nkind: Secret\nmetadata:\n  name: x\n  annotations:\n    {annotation}\n"
    assert_hidden(analyse({"a.yaml": exported}, {"a.yaml": exported + "type: other"}))


@pytest.mark.parametrize(
    "patch",
    [
        lambda value: text([[{"op": "add", "path": "/stringData", "value": {"a": value}}]]),
        lambda value: text(but(SEALED, {"stringData": {"a": value}})),
    ],
    ids=["json", "merge"],
)
def test_a_secret_in_an_inline_patch_is_never_shown(patch):
    def kustomization(value):
        patches = [{"target": {"kind": "Secret"}, "patch": patch(value)}]
        return {"kustomization.yaml": {"resources": ["a.yaml"], "patches": patches}}

    assert_hidden(analyse({"a.yaml": SEALED} | kustomization(OLD), kustomization(NEW)))


def test_a_generators_literals_are_never_shown():
    def kustomization(namespace):
        settings = f"secretGenerator:\n- literals: [a={OLD}]\nnamespace: {namespace}\nresources: [a.yaml]"
        return {"kustomization.yaml": settings}

    assert_hidden(analyse({"a.yaml": CLAIM} | kustomization("a"), kustomization("b")))


@pytest.mark.parametrize(
    "options", [{"show_values": False}, {"secret_patterns": (r"\w+-(walrus|otter)",)}], ids=str
)
@pytest.mark.parametrize(
    ("base", "path"), [(CLAIM, "spec.storageClassName"), (INSTANCE, "spec.forProvider.zone")]
)
def test_the_config_file_can_hide_more(options, base, path):
    sides = ({"a.yaml": but(base, {path: value})} for value in (OLD, NEW))
    assert_hidden(analyse(*sides, **options))


def test_ordinary_values_are_shown():
    job = but(
        JOB, {f"{CONTAINER}.args": ["migrate"], f"{CONTAINER}.envFrom": [{"secretRef": {"name": "db"}}]}
    )
    analysis = analyse({"a.yaml": job}, {"a.yaml": but(job, {f"{CONTAINER}.args": ["seed"]})})
    assert [(each.before, each.after) for each in analysis.findings[0].differences] == [("migrate", "seed")]
    assert analysis.secret_lines["head:a.yaml"] == []
