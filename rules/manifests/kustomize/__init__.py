"""Lays a kustomization's patches and settings over the manifests that it lists. Nothing is run or fetched."""
