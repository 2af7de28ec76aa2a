"""The annotations that change what Argo CD, Flux and Helm do with an object."""

from rules.manifests.model import Manifest


def _sync_options(manifest: Manifest) -> set[str]:
    return set(manifest.annotation("argocd.argoproj.io/sync-options").replace(" ", "").split(","))


def _flux(manifest: Manifest, name: str) -> str:
    key = f"kustomize.toolkit.fluxcd.io/{name}"
    return (manifest.annotation(key) or manifest.node.string("metadata", "labels", key)).lower()


def is_hook(manifest: Manifest) -> bool:
    """A hook is deleted and created anew for each run, and never updated."""
    argo = manifest.annotation("argocd.argoproj.io/hook")
    return bool(manifest.annotation("helm.sh/hook") or (argo and argo != "Skip"))


def forced_by(manifest: Manifest) -> str | None:
    """The setting that has a refused update turned into a deletion and a creation."""
    if {"Force=true", "Replace=true"} <= _sync_options(manifest):
        return "Force=true,Replace=true"
    return "kustomize.toolkit.fluxcd.io/force" if _flux(manifest, "force") == "enabled" else None


def kept_by(manifest: Manifest) -> str | None:
    """The setting that leaves the object in the cluster when its manifest goes."""
    if "Prune=false" in _sync_options(manifest):
        return "Prune=false"
    if _flux(manifest, "prune") == "disabled":
        return "kustomize.toolkit.fluxcd.io/prune: disabled"
    return (
        "helm.sh/resource-policy: keep" if manifest.annotation("helm.sh/resource-policy") == "keep" else None
    )
