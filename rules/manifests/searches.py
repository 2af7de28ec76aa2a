"""Finds the untouched manifests on which a verdict depends."""

from rules.errors import InputError
from rules.manifests.files import Files
from rules.manifests.kustomize.graph import Graph, is_kustomization
from rules.manifests.kustomize.overlay import deployed_by
from rules.manifests.model import Manifest
from rules.manifests.places import nearest


def provider_packages(files: Files, near: str) -> list[Manifest]:
    """Whatever may name a provider package."""
    found = files.search("provider-", hint="provider|crossplane|package", near=near)
    return _as_deployed(files, [each for each in found if not each.is_built_in and not each.is_managed])


def storage_classes(files: Files, claim: Manifest) -> list[Manifest]:
    """Of each name, the class that is nearest to the claim."""
    found = files.search("StorageClass", hint=r"storage|class|\bsc\b", near=claim.path)
    classes = _as_deployed(files, [each for each in found if each.type == "StorageClass.storage.k8s.io"])
    names = dict.fromkeys(each.name for each in classes)
    return [each for name in names for each in nearest([c for c in classes if c.name == name], claim)]


def _as_deployed(files: Files, manifests: list[Manifest]) -> list[Manifest]:
    """With the patches of each kustomization that lists them, since overlays often differ in these."""
    files.fetch(filter(is_kustomization, files.paths))
    graph = Graph(files)
    paths, types = {each.path for each in manifests}, {each.type for each in manifests}
    reaches = {root: graph.reach(root) for root in sorted(graph.kustomizations.keys() - graph.parents.keys())}
    reaches = {root: reach for root, reach in reaches.items() if paths & (reach.resources | reach.controls)}
    files.fetch(path for reach in reaches.values() for path in reach.controls)
    used = {path for reach in reaches.values() for path in reach.resources | reach.controls}
    try:
        deployed = [
            each for root in reaches for each in deployed_by(graph, root, paths) if each.type in types
        ]
    except InputError:  # a broken kustomization is reported when a change touches it
        return manifests
    return deployed + [each for each in manifests if each.path not in used]
