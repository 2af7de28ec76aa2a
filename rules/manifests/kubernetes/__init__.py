"""The edits to built-in kinds that the API server refuses."""
