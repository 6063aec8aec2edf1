"""Words, sentences, dates, embeddings and the optional LLM."""
