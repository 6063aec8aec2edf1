"""Stand-ins for the parts of the standard library that take longer to import than a hook may run."""
