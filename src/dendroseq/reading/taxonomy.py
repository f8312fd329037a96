"""Species and ranks, from the names and lineages that headers and tables hold."""

import re
from collections.abc import Iterable, Iterator, Sequence

RANKS = ("domain", "phylum", "class", "order", "family", "genus", "species")
LINEAGE_COLUMNS = ("taxonomy", "taxon", "lineage", "tax", "classification")
NAME_COLUMNS = ("species_name", "organism", "organism_name", "scientific_name", "scientificname")

# As QIIME and UNITE write a rank (`p__Firmicutes`), and as USEARCH does (`tax=d:Bacteria,p:...`).
_MARKED = re.compile(r"(?<![^\s;|,=])([dkpcofgs])__([^;|\t]*)")
_TAX = re.compile(r"tax=([a-z]:[^;\t]*)")
_NOISE = re.compile(r'^D_\d+__|\([\d.]+\)$|"')  # SILVA's levels, confidences, and RDP's quotes
_STATUS = re.compile(r"^[A-Z_]{3,}: ")  # as in GenBank's "UNVERIFIED: Bos taurus"
_BINOMIAL = re.compile(r"[A-Z][a-z]{2,}[ _][a-z]+")


def is_rank(name: str) -> bool:
    return name in (*RANKS, "kingdom")


def is_species(name: str) -> bool:
    return bool(_BINOMIAL.match(name)) and not name.endswith(" sp.")


def rank_of(texts: Iterable[str], rank: str) -> list[str]:
    """Per text, the name at this rank of the lineage that it holds; empty if there is none."""
    texts = list(texts)
    found = {text: _lineage(text, rank) for text in set(texts)}
    return [found[text] for text in texts]


def species_of(sources: Iterable[Sequence[str]]) -> list[str] | None:
    """From the first of these lists that mostly holds Latin binomials."""
    for source in sources:
        names = [_STATUS.sub("", name) for name in source]
        given = list(filter(None, names))
        if 2 * sum(bool(_BINOMIAL.match(name)) for name in given) > len(given):
            return [" ".join(name.replace("_", " ").split()[:2]).rstrip(",;") for name in names]
    return None


def name_fields(ids: Sequence[str], descriptions: Sequence[str]) -> Iterator[Sequence[str]]:
    """Where headers have names: in a bar-separated field (BOLD), after the id, or as the id."""
    fields = [name.split("|") for name in ids]
    for place in range(1, max(map(len, fields))):
        yield ["".join(parts[place : place + 1]) for parts in fields]
    yield descriptions
    yield ids


def _lineage(text: str, rank: str) -> str:
    names = dict(_MARKED.findall(text))
    if not names and (found := _TAX.search(text)):
        names = {part[:1]: part[2:] for part in found[1].split(",")}
    if not names:
        names = dict(zip("dpcofgs", _plain_lineage(text), strict=False))
    names = {letter: _NOISE.sub("", name.strip()) for letter, name in names.items()}
    if rank in ("domain", "kingdom"):
        return names.get(rank[0]) or names.get("d") or names.get("k", "")
    name = names.get(rank[0], "")
    return (
        f"{names.get('g', '')} {name}".strip() if rank == "species" and name[:1].islower() else name
    )


def _plain_lineage(text: str) -> list[str]:
    """Names with semicolons between them, from the domain down, at the end of the text."""
    parts = re.split(r"[\t|]", text)[-1].split(";")
    if len(parts) < 2 or any("=" in part for part in parts[1:]):
        return []
    names = ["".join(parts[0].split()[-1:]), *parts[1:]]
    if len(list(filter(str.strip, names))) <= len(RANKS):
        return names
    last = [*filter(str.strip, names)][-1].strip()  # with further levels, only the ends are sure
    return [names[0], "", "", "", "", *([last.split()[0], last] if is_species(last) else [])]
