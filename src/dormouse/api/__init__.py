"""What the doors call. Only `client` is public, through the names in `dormouse.__all__`."""
