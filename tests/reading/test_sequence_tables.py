"""Which line and column of a table hold what."""

from datetime import datetime

import openpyxl
import pytest
from studies import contents

from dendroseq import cluster, read
from dendroseq.errors import InputError

PROTEIN = "MKVLSEGEWQLVLHVWAKVEADIPGHGQEILIRLF"


@pytest.mark.parametrize(
    "text",
    [
        "AAAA\ncaaa\n\nAAGG",
        "sequence\nAAAA\nCAAA\nAAGG\n",
        "Data\nfrom last Monday\n\nAAAA\nCAAA\nAAGG\n",
        "AAA A\nCAA A\nAAG G\n",
        "AAAA\t12\nCAAA\t12\nAAGG\t3\n",
        ",gut,skin\nAAAA,1,2\nCAAA,0,3\nAAGG,4,4\n",
    ],
)
def test_sequences_without_ids_count_from_zero(saved, text):
    assert contents(read(saved(text))) == {"0": "AAAA", "1": "CAAA", "2": "AAGG"}


def test_other_columns_and_empty_cells_are_kept(saved):
    dataset = read(saved('sequence,class\nACGT,"a, b"\nNA,c\nAGGT,"two\nlines"\n'))
    assert dataset.columns == {"class": ["a, b", "c", "two lines"]}
    assert dataset.records.notes == ["", "left out: without letters", ""]


@pytest.mark.parametrize(
    "lines",
    [
        ["p1\tMKTAYIA", "p2\tMKTAYIAKQR", "p3\tMKTAYLAKQR"],
        ["MKL", PROTEIN],
        ["f\tGGWACWGGWTGRRYSKM", "g\tACGTACGTACGT", "h\tACGTACGTACGA"],
    ],
)
def test_a_short_or_vague_first_sequence_is_no_header(saved, lines):
    assert len(read(saved("\n".join(lines))).records.ids) == len(lines)


def test_titles_and_headers_are_said_and_keys_settle_columns(saved):
    path = saved(
        "Run 7\nwell,name,forward,reverse\nA1,x,ACGTAC,GGGTTT\nA2,y,ACGTAA,GGGTTA\n", "t.csv"
    )
    with pytest.raises(InputError, match="choose one with sequence_column"):
        read(path)
    dataset = read(path, sequence_column="reverse", id_column=1, distance="edit")
    assert contents(dataset) == {"A1": "GGGTTT", "A2": "GGGTTA"}
    assert dataset.choices == [
        "In 't.csv', line 2 is the header, after a title (line 1); id_column is 'well', "
        "sequence_column is 'reverse' and count_column is none."
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-be", "cp1252"])
def test_text_comes_out_as_typed_however_late_in_the_file(saved, encoding):
    text = "id\tsequence\n" + f"a\t{'ACGT' * 100}\n" * 3000 + "Müller\N{EN DASH}1\tACGT\n"
    assert read(saved(text.encode(encoding))).records.ids[-1] == "Müller\N{EN DASH}1"


def test_spreadsheets(tmp_path):
    def workbook(name, *rows):
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(tmp_path / name)
        return tmp_path / name

    genes = workbook(
        "g.xlsx", ["Genes"], [], ["id", "seq", "count"], [7, "ACGT", 2.0], ["b", "AG", 1]
    )
    about = workbook("m.xlsx", ["id", "date"], [7, datetime(2021, 3, 4)], ["b", None])
    result = cluster(genes, metadata=about, color_by="date")
    assert result.sequences[["id", "size"]].to_numpy().tolist() == [["7", 2], ["b", 1]]
    assert result.study.annotation.groups == ["2021-03-04", ""]
    square = workbook("d.xlsx", [None, "a", "b"], ["a", 0, 0.5], ["b", 0.5, 0])
    assert read(square, kind="matrix").numbers.tolist() == [0.5]
