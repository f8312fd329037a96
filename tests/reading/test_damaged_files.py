"""However a file is damaged, the outcome is a dataset or one line of explanation."""

import random

import pytest

from dendroseq import DendroseqError, read
from dendroseq.reading.annotation import annotate
from dendroseq.settings import resolve

FILES = [
    ">a;size=2 x=1|b\nACGTACGT\nAC\n>b\nACGGT\n",
    "@a\nACGT\n+\nIIII\n@b\nAGGT\n+\nII#I\n",
    "LOCUS       A1        8 bp    DNA     linear   UNK 01-JAN-1980\n"
    "ORIGIN\n        1 acgtacgt\n//\n",
    "ID   A1; SV 1; linear; DNA; STD; UNC; 8 BP.\nXX\n"
    "SQ   Sequence 8 BP;\n     acgtacgt     8\n//\n",
    'id,sequence,x\na,ACGT,"p, q"\nb,AGGT,r\n',
    "ACGT\nAGGT\n",
    "id;x;y\na;1,5;2\nb;3;4\n",
    "\ta\tb\tc\na\t0\t1\t2\nb\t1\t0\t3\nc\t2\t3\t0\n",
    "3\na\nb 1\nc 2 3\n",
    "0 1\n1 0\n",
]


def damaged(text, rng):
    for _ in range(rng.randint(1, 3)):
        start = rng.randrange(len(text) + 1)
        end = start + rng.choice([0, 0, 1, 3, 1000])
        text = text[:start] + rng.choice(["", "", *'\n\n\t ,;"#>@0-.xé']) + text[end:]
    return text


@pytest.mark.parametrize("use", ["sequences", "points", "matrix", "metadata"])
def test_no_traceback(tmp_path, use):
    rng, path = random.Random(0), tmp_path / "x"
    path.write_text(FILES[0])
    dataset, refusals = read(path), []
    for text in FILES * 40:
        path.write_text(damaged(text, rng), "utf-8")
        try:
            if use == "metadata":
                assert len(annotate(dataset, resolve({use: path, "color_by": "x"})).groups) == 2
            else:
                assert len(read(path, kind=use)) > 0
        except DendroseqError as error:
            refusals.append(str(error))
    assert 0 < len(refusals) < len(FILES) * 40
    assert not [message for message in refusals if "\n" in message]
