"""One graph of the code and of what was said: building it, and walking it."""
