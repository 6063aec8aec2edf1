"""What is read from one source file, in each language."""

import pytest

from dormouse.code.outline import outline

CART = '''\
from . import prices


class Cart:
    """What a customer means to buy."""

    @cached
    def total(self, rate):
        total = sum(line.total(rate) for line in self.lines)
        return round(total, 2) if self.lines else 'empty'
        # Rounded as the bank does.


def depth(node):
    return 1 + max(depth(child) for child in node)
'''


def fingerprints(text, path="cart.py"):
    return {each.name: each.fingerprint for each in outline(path, text.encode()).definitions}


def test_a_fingerprint_outlasts_layout_comments_and_position():
    tidied = CART.replace("(self, rate)", "(\n        self,\n        rate,\n    )").replace("'empty'", '"empty"  # No.')
    tidied = "import os\n\n" + tidied.replace("means to buy", "wants")
    assert fingerprints(tidied, "shop/basket.py") == fingerprints(CART)


def test_a_fingerprint_outlasts_a_rename_of_its_own_symbol():
    renamed = fingerprints(CART.replace("def total", "def amount").replace("depth", "height"))
    assert [renamed["Cart.amount"], renamed["height"]] == [fingerprints(CART)[name] for name in ("Cart.total", "depth")]


@pytest.mark.parametrize(
    ("old", "new"), [("total, 2", "total, 3"), ("@cached", "@traced"), ("self, rate", "self, *rate")]
)
def test_a_changed_body_changes_its_fingerprint_and_its_classs_only(old, new):
    before, after = fingerprints(CART), fingerprints(CART.replace(old, new))
    assert [name for name in before if before[name] != after[name]] == ["Cart", "Cart.total"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("ending", ["\r\n", "\r"])
def test_a_file_reads_alike_however_it_was_saved(encoding, ending):
    found = outline("CART.PY", CART.replace("\n", ending).encode(encoding))
    assert found == outline("cart.py", CART.encode())
    assert [each.lines for each in found.definitions] == [(4, 10), (8, 10), (14, 15)]
