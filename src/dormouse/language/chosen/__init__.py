"""An embedding model of the user's choice, in place of the built-in one. Only `choice` is cheap to import."""
