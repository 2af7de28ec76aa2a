"""The edits to managed resources that an Upjet provider refuses, and the removals that delete something."""
