"""An agent's answer is read by the embedding model only where that can matter."""

from dormouse.embeddings.embedder import MiniLM
from dormouse.learning.paragraphs import Paragraph

CAUSE = "The root cause was a stale lock file in the cache."
DEED = "I renamed the button."


class Counting(MiniLM):
    texts = ()

    def embed(self, text):
        self.texts += (text,)
        return super().embed(text)


def test_the_model_runs_only_for_a_chance_and_that_is_within_the_bound():
    model = Counting()
    cause, deed = Paragraph([CAUSE], model), Paragraph([DEED], model)

    assert [sentence.text for sentence in cause.sentences] == [CAUSE]
    assert deed.highest_possible("cause") < cause.highest_possible("cause")
    assert model.texts == ()

    assert cause.sentences[0].label == "cause"
    assert cause.sentences[0].chance("cause") <= cause.highest_possible("cause")
    assert model.texts == (CAUSE,)
