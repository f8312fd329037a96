import pytest

from dendroseq import cluster
from dendroseq.reading.dates import iso_dates

WHOLE = ["Bacteria", "Firmicutes", "Bacilli", "Bacillales", "Bacillaceae", "Bacillus"]
MARKED = "; ".join(f"{letter}__{name}" for letter, name in zip("kpcofg", WHOLE, strict=True))


def annotation(tmp_path, headers, table=None, **keys):
    (tmp_path / "x.fa").write_text("".join(f">{header}\nACGT\n" for header in headers))
    if table:
        (keys.setdefault("metadata", tmp_path / "m.tsv")).write_text(table)
    return cluster(tmp_path / "x.fa", linkages="min", **keys)


@pytest.mark.parametrize(
    ("header", "table"),
    [
        (f"a {MARKED}; s__subtilis", None),
        (f"a|SH1.09FU|reps|{MARKED.replace(' ', '')};s__Bacillus_subtilis", None),
        ("a;tax=d:Bacteria,p:Firmicutes,g:Bacillus,s:Bacillus_subtilis;", None),
        (f"a {';'.join(WHOLE)};Bacillus subtilis subsp. subtilis", None),
        (f"a Bacillus subtilis (T); X60646\t{'; '.join(WHOLE)}", None),
        ("a", f"Feature ID\tTaxon\na\t{MARKED}; s__subtilis\n"),
        ("a", f"OTU\tTaxonomy\na\t{'(99);'.join(WHOLE)}(98);Bacillus_subtilis(80);\n"),
    ],
)
def test_ranks_of_lineages(tmp_path, header, table):
    result = annotation(
        tmp_path, [header], table, color_by=["Phylum", "domain", "genus", "species"]
    )
    assert result.summary().iloc[0, -4:].to_dict() == {
        "groups": "Firmicutes (1)",
        "groups_domain": "Bacteria (1)",
        "groups_genus": "Bacillus (1)",
        "groups_species": "Bacillus subtilis (1)",
    }


@pytest.mark.parametrize(
    ("header", "table"),
    [
        ("ABC001-09|Cervus nippon yesoensis|COI-5P", None),
        ("AB108504.1 Cervus nippon voucher 7 cytochrome oxidase", None),
        ("Cervus_nippon_12", None),
        ("a [organism=Cervus nippon centralis]", None),
        ("a", "id\tspecies\na\tCervus nippon nippon\n"),
        ("a", "id\tspecies_name\na\tCervus nippon nippon\n"),
    ],
)
def test_subspecies_are_their_species(tmp_path, header, table):
    assert (
        annotation(tmp_path, [header], table, color_by="species").groups().group[0]
        == "Cervus nippon"
    )


def test_a_column_that_holds_no_names_stays_as_it_is(tmp_path):
    table = "id\tspecies\tsite, year\na\tgroup of 3\tx\n"
    assert annotation(tmp_path, ["a"], table, color_by="species").groups().group[0] == "group of 3"
    assert annotation(tmp_path, ["a"], table, color_by="site, year").groups().group[0] == "x"


def test_dates_as_people_write_them():
    assert (
        iso_dates(["2020-3-5", "2020-03-05 00:00:00", "05-Mar-2020", "5.3.2020"])
        == ["2020-03-05"] * 4
    )
    assert iso_dates(["2020", "2020-03-XX", "?", "", "2020-02-30"]) == [
        "2020",
        "2020-03",
        "",
        "",
        "",
    ]
    assert iso_dates(["05/03/2020", "13/03/2020"]) == ["2020-03-05", "2020-03-13"]
    assert iso_dates(["3/5/2020", "3/13/2020"]) == ["2020-03-05", "2020-03-13"]
    assert iso_dates(["05/03/2020"]) is None


def test_first_and_last_dates(tmp_path):
    table = "id\tCollection date\na\t2020-03-05\nb\t2020\nc\t2020-11-01\nd\t2019-01-01\nd\t?\n"
    gisaid = ["hCoV-19/X/1/2020|EPI_ISL_1|2020-03-05", "hCoV-19/X/2/2020|EPI_ISL_2|2020-11-01"]
    for result in (annotation(tmp_path, "abcd", table), annotation(tmp_path, gisaid)):
        assert result.summary().iloc[0, -2:].tolist() == ["2020-03-05", "2020-11-01"]
    assert "first_date" not in annotation(tmp_path, "ab").summary()
