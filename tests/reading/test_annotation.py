"""Metadata, header fields, and what `color_by` and `label_by` can name."""

import tracemalloc

import pytest

from dendroseq import read
from dendroseq.errors import InputError, SettingsError
from dendroseq.reading.annotation import annotate
from dendroseq.reading.loading import from_memory
from dendroseq.settings import resolve


@pytest.fixture
def annotated(tmp_path):
    def run(headers, table=None, **settings):
        fasta = "".join(f">{header}\n{'A' * n}\n" for n, header in enumerate(headers, 1))
        (tmp_path / "gut.fa").write_text(fasta, "utf-8")
        if table is not None:
            settings["metadata"] = tmp_path / "about.csv"
            settings["metadata"].write_text(table, "utf-8")
        return annotate(read(tmp_path / "gut.fa"), resolve(settings))

    return run


@pytest.mark.parametrize(
    "table",
    [
        "id,host\n007,dog\nNA,cat\n1e5,NA\n",
        "\ufeffHosts, 2024;;\r\n\r\nHost ;strain;age\r\ncat;NA;1,5\r\n;;\r\ndog;007;2\r\nNA;1e5;3",
        "\tsequence_id\thost\n0\tNA\tcat\n1\t007\tdog\n2\t1e5\tNA\n",
        "#SampleID\thost\n#q2:types\nNA\tcat\n007\tdog\n1e5\tNA\n",
        '"host"\n"NA" "cat"\n"007" "dog"\n"1e5" "NA"\n',
    ],
)
def test_metadata_in_every_form(annotated, table):
    annotation = annotated(["NA", "007 more", "1e5"], table, color_by="host")
    assert (annotation.groups, annotation.labels) == (["cat", "dog", "NA"], None)
    assert not annotation.remarks


def test_ids_match_as_people_write_them(annotated):
    headers = ["a;size=3;", "twin", "twin", "Mus musculus", "Mus spretus 16S", "Bos_taurus"]
    headers += ["B1|Danaus plexippus", "e\u0301", "Homo erectus"]
    names = ["a", "twin", "Mus musculus", "Mus spretus", "Bos taurus", "B1", "é", "Homo sapiens"]
    table = "id,n\n" + "".join(f"{name},{n}\n" for n, name in enumerate(names))
    annotation = annotated(headers, table, label_by="n")
    assert annotation.labels == ["0", "1", "1", "2", "3", "4", "5", "6", ""]
    assert annotation.remarks[:2] == [
        "about.csv has no line for 1 record: 'Homo'.",
        "1 id in about.csv matched no record: 'Homo sapiens'.",
    ]


def test_metadata_can_be_about_samples(annotated):
    table = "sample,site\nskin,arm\ngut,colon\n"
    assert annotated(["a", "b"], table, color_by="site").groups == ["colon"] * 2


def test_an_id_with_two_values_is_refused(annotated):
    table = "id,host,date\na,cat,1\na,cat,2\n"
    assert annotated(["a"], table, color_by="host").groups == ["cat"]
    with pytest.raises(InputError, match="line 3: 'a' is also on line 2"):
        annotated(["a"], table, color_by="date")


@pytest.mark.parametrize(
    ("header", "name", "value"),
    [
        ("a id=1 genus=Bacillus phylum=Firmicutes", "genus", "Bacillus"),
        ("a OS=Homo sapiens OX=9606", "os", "Homo sapiens"),
        ("a [organism=Mus musculus] [gene=COI] partial", "organism", "Mus musculus"),
        ('a host="a b=c" x=1', "host", "a b=c"),
        ("a;tax=d:Bacteria,p:Firmicutes;size=2", "tax", "d:Bacteria,p:Firmicutes"),
        ("a id=S01", "id", "S01"),
        ("B1|Danaus plexippus|COI-5P", "2", "Danaus plexippus"),
        ("a", "sample", "gut"),
        ("a sample=leaf", "sample", "leaf"),
        ("a", "id", "a"),
        ("a the gene", "description", "the gene"),
    ],
)
def test_header_fields(annotated, header, name, value):
    assert annotated([header], color_by=name).groups == [value]


def test_a_column_of_the_input_table(tmp_path):
    (tmp_path / "x.tsv").write_text("sequence\tclass\nACGT\t4\nAGGT\t\n")
    annotation = annotate(read(tmp_path / "x.tsv"), resolve({"color_by": "class"}))
    assert annotation.groups == ["4", ""]
    assert annotation.remarks == ["color_by 'class' is empty for 1 record."]


def test_unknown_names_and_bad_tables(annotated):
    with pytest.raises(SettingsError, match=r"color_by: 'genu' .* did you mean 'genus'"):
        annotated(["a genus=x"], color_by="genu")
    with pytest.raises(SettingsError, match="did you mean 'country'"):
        annotated(["a"], "id,country\na,Peru\n", label_by="contry")
    with pytest.raises(SettingsError, match="from 1 to 2"):
        annotated(["a|b"], color_by=3)
    with pytest.raises(InputError, match="should be a table"):
        annotated(["a"], "")
    with pytest.raises(InputError, match=r"nope\.tsv: can't be read"):
        annotated(["a"], metadata="nope.tsv")


@pytest.mark.parametrize(
    ("fasta", "table", "column"),
    [
        ("sarscov2.fa.gz", "sarscov2_metadata.tsv.gz", "country"),
        ("mito_fish.fa.gz", "mito_fish_labels.tsv", "cluster_id"),
    ],
)
def test_real_metadata_covers_every_record(shared, fasta, table, column):
    settings = resolve({"metadata": shared / "data" / table, "color_by": column})
    assert all(annotate(read(shared / "data" / fasta), settings).groups)


def test_only_what_is_used_of_a_large_table_is_kept(tmp_path):
    lines = (f"s{k}\tland{k}" + f"\tcell{k}" * 30 + "\n" for k in range(40_000))
    path = tmp_path / "metadata.tsv"
    path.write_text(
        "strain\tcountry" + "".join(f"\tc{k}" for k in range(30)) + "\n" + "".join(lines)
    )
    settings = resolve({"metadata": path, "color_by": "country"})
    dataset = from_memory({"s7": "ACGT", "s39999": "AGGT"}, settings)
    tracemalloc.start()
    groups = annotate(dataset, settings).groups
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert groups == ["land7", "land39999"]
    assert peak < 3 * path.stat().st_size


def test_a_column_named_like_an_id_is_the_key_and_that_is_said(annotated):
    table = "id,ward,country\n1,3,Chile\n2,1,Kenya\n9,2,Peru\n"
    annotation = annotated(["1", "2", "3"], table, color_by="country")
    assert annotation.groups == ["Chile", "Kenya", ""]
    assert annotation.choices == ["In 'about.csv', line 1 is the header; id_column is 'id'."]
    by_ward = annotated(["1", "2", "3"], table, color_by="country", id_column="ward")
    assert by_ward.groups == ["Kenya", "Peru", "Chile"]
    with pytest.raises(SettingsError, match="did you mean 'ward'"):
        annotated(["1", "2", "3"], table, color_by="country", id_column="wrad")
    indexed = ",label,country\n0,1,Chile\n1,1,Kenya\n"
    assert annotated(["0", "1"], indexed, color_by="country").groups == ["Chile", "Kenya"]
    numbered_by_r = ",isolate,country\n1,2,Chile\n2,1,Kenya\n"
    assert annotated(["1", "2"], numbered_by_r, color_by="country").groups == ["Kenya", "Chile"]


@pytest.mark.parametrize(
    ("column", "key"),
    [
        ("Virus name", "hCoV-19/Hong Kong/AB-1/2021"),
        ("Accession ID", "EPI_ISL_1001"),
        ("strain", "HongKong/AB-1/2021"),
    ],
)
def test_gisaid_headers_match_by_name_or_accession(annotated, column, key):
    header = "hCoV-19/Hong Kong/AB-1/2021|EPI_ISL_1001|2021-01-02"
    assert annotated([header], f"{column},host\n{key},cat\n", color_by="host").groups == ["cat"]


def test_an_accession_matches_without_its_version(annotated):
    table = "Accession,host\nXX000001,cat\n"
    assert annotated(["XX000001.1 |A virus"], table, color_by="host").groups == ["cat"]


def test_select_by_field(saved):
    def kept(path, **keys):
        records = read(path, **keys).records
        return [records.ids[record] for record in records.kept]

    flu = saved(">1 | NA | A/SHANGHAI/2\nAC\n>2 | HA | A/X/1 host=cat\nAG\n>3 host=cattle\nAT\n")
    assert kept(flu, select="2=HA") == kept(flu, select="host=cat") == ["2"]
    assert kept(flu, select="site=a", metadata=saved("id,site\n1,ab\n3,a\n", "m.csv")) == ["3"]
    rows = "A1-20\tx\t16S\tACGTACGG\nA1-20\tx\tCOI-5P\tTTGTACGT\nA2-20\ty\tCOI-5P\tTTGTACGA\n"
    bold = saved(f"processid\tsampleid\tmarkercode\tnucleotides\n{rows}", "bold.tsv")
    assert (
        kept(bold, select="COI-5P") == kept(bold, select="markercode=COI-5P") == ["A1-20", "A2-20"]
    )
