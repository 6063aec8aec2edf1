"""The one background process of a home. It starts on demand, keeps the model warm, and exits when idle."""
