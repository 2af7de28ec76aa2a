"""Tries each of the labelled edits to built-in kinds on a real API server."""

import json

import pytest

from rules.knowledge import document
from tests.rules.manifests.edits import ATTEMPTS, STORAGE_CLASSES
from tests.rules.manifests.helpers import but, text

pytestmark = pytest.mark.prove


def apply(cluster, manifests, *flags):
    return cluster.kubectl("apply", "-f", "-", *flags, stdin=text(manifests))


def create(cluster, manifest):
    done = apply(cluster, manifest)
    assert done.returncode == 0, done.stderr
    if manifest["kind"] == "PersistentVolumeClaim":
        bind(cluster, manifest)
    elif manifest["kind"] == "CustomResourceDefinition":
        cluster.kubectl("wait", "--for=condition=Established", "-f", "-", stdin=text(manifest))


def bind(cluster, claim):
    """No controller does it, and only a bound claim can be resized."""
    status = {"status": {"phase": "Bound", "capacity": claim["spec"]["resources"]["requests"]}}
    flags = "--subresource=status", "--type=merge", "-p", json.dumps(status)
    cluster.kubectl("patch", "-f", "-", *flags, stdin=text(claim)).check_returncode()


@pytest.fixture(scope="module")
def storage_classes(cluster):
    apply(cluster, STORAGE_CLASSES).check_returncode()
    yield
    cluster.kubectl("delete", "-f", "-", stdin=text(STORAGE_CLASSES)).check_returncode()


@pytest.mark.parametrize(("number", "attempt"), list(enumerate(ATTEMPTS)), ids=str)
def test_the_api_server_agrees(cluster, storage_classes, number, attempt):
    # Claims and volumes have finalizers, so their names cannot be used twice.
    name = {"metadata.name": f"x{number}"} if attempt.base["metadata"]["name"] == "x" else {}
    base, head = but(attempt.base, name), but(attempt.head, name)
    create(cluster, base)
    answer = apply(cluster, head, "--dry-run=server")
    cluster.kubectl("delete", "--force", f"--wait={not name}", "-f", "-", stdin=text(base))

    assert bool(answer.returncode) == bool(attempt.refused), answer.stderr
    if attempt.refused:
        path = attempt.refused.replace("stringData", "data")
        rows = [row for row in document("kubernetes")["immutable"] if path in row["paths"]]
        errors = [
            row["error"] for row in rows if any(each.split(".")[0] == base["kind"] for each in row["types"])
        ]
        assert any(error.replace("FIELD", path) in answer.stderr for error in errors), answer.stderr
