"""Are the names and links in engineering notes found?

    python benchmarks/entities.py [--set tuning|held] [--errors]

It reads each model-labelled note of notes/ with no name known beforehand: with no model, with the embedding model, and
with the recogniser too if that is installed. A found entity is right if it has a labelled one's type and shares a
spelling with it, and each label is matched once. A link is right if its type, direction and both ends are. It exits
with 1 if a target is missed with the embedding model.
"""

import argparse
import json
import sys
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from dormouse.language import models
from dormouse.language.documents import parse
from dormouse.language.embedder import MiniLM
from dormouse.language.entities import Extraction, Known, extract, recogniser, types_for

NOTES = Path(__file__).resolve().parent / "notes"
SCORED = ("Person", "Organisation", "Tool")
LEAST_F1 = LEAST_LINK_PRECISION = 0.8


@dataclass
class Tally:
    right: Counter = field(default_factory=Counter)
    found: Counter = field(default_factory=Counter)
    labelled: Counter = field(default_factory=Counter)
    errors: list[str] = field(default_factory=list)

    def scores(self, *kinds: str) -> tuple[float, float, float]:
        right, found, labelled = (sum(c[kind] for kind in kinds) for c in (self.right, self.found, self.labelled))
        return right / max(found, 1), right / max(labelled, 1), 2 * right / max(found + labelled, 1)


def spellings(name: str, aliases) -> set[str]:
    return {spelling.casefold().lstrip("@") for spelling in (name, *aliases)}


def score(note: Path, found: Extraction, tally: Tally) -> None:
    labels = json.loads(note.with_suffix(".json").read_text(encoding="utf-8"))
    unmatched = {label["name"]: label for label in labels["entities"]}
    tally.labelled.update(label["type"] for label in labels["entities"])
    labelled_as = {}
    for mention in {mention.name: mention for mention in found.mentions}.values():
        own = spellings(mention.name, mention.aliases)
        same = [label for label in labels["entities"] if own & spellings(label["name"], label["aliases"])]
        label = min(same, key=lambda label: label["name"] != mention.name, default={})
        labelled_as[mention.name] = label.get("name", mention.name)
        tally.found[mention.type] += 1
        if label.get("type") == mention.type and unmatched.pop(label["name"], None):
            tally.right[mention.type] += 1
        else:
            tally.errors.append(f"{note.name}: found {mention.type} {mention.name}, labelled {label.get('type')}")
    tally.errors += [f"{note.name}: missed {label['type']} {name}" for name, label in unmatched.items()]

    wanted = {(link["source"], link["type"], link["target"]) for link in labels["links"]}
    links = {(labelled_as[r.subject], r.type, labelled_as[r.object]): r.sentence for r in found.relations}
    tally.labelled["link"] += len(wanted)
    tally.found["link"] += len(links)
    tally.right["link"] += len(wanted & links.keys())
    tally.errors += [f"{note.name}: wrong link {' '.join(link)}: {links[link]}" for link in links if link not in wanted]
    tally.errors += [f"{note.name}: missed link {' '.join(link)}" for link in sorted(wanted - links.keys())]


def report(title: str, tally: Tally) -> bool:
    others = sorted((tally.labelled | tally.found).keys() - {*SCORED, "link"})
    rows = {kind: (kind,) for kind in SCORED} | {"those three": SCORED, "other types": others, "links": ("link",)}
    print(f"\n{title:<28}labels  precision  recall    F1")
    for name, kinds in rows.items():
        count = sum(tally.labelled[kind] for kind in kinds)
        print("  {:<26}{:>6}{:>11.2f}{:>8.2f}{:>6.2f}".format(name, count, *tally.scores(*kinds)))
    return all(tally.scores(kind)[2] >= LEAST_F1 for kind in SCORED) and tally.scores("link")[0] >= LEAST_LINK_PRECISION


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--set", choices=("tuning", "held"), default="tuning")
    parser.add_argument("--errors", action="store_true", help="list the mistakes made with the embedding model")
    options = parser.parse_args()
    if options.errors and options.set == "held":
        parser.error("the held notes are for scoring, so their mistakes are not shown")
    models.download()
    embedder = MiniLM()
    ways = {"no model": (None, None), "embedding model": (embedder, None)}
    if recogniser.is_installed():
        ways["with the recogniser"] = (embedder, recogniser.installed())
    paths = [path for path in sorted((NOTES / options.set).iterdir()) if path.suffix != ".json"]
    notes = {path: parse(path.read_text(encoding="utf-8"), path.name).passages for path in paths}
    tallies = {way: Tally() for way in ways}
    for way, helpers in ways.items():
        for note, parsed in notes.items():
            score(note, extract(parsed, Known(), types_for(), *helpers), tallies[way])
    is_met = {way: report(way, tally) for way, tally in tallies.items()}
    if options.errors:
        print("", *tallies["embedding model"].errors, sep="\n")
    return 0 if is_met["embedding model"] else 1


if __name__ == "__main__":
    sys.exit(main())
