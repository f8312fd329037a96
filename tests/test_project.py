"""The docs say what the product does, and the code has the shape that they describe."""

import ast
import random
import re
import runpy
import shlex
import shutil
import sys
import tomllib
from importlib.metadata import packages_distributions

import pytest
from oracles import families, mutated, random_dna
from runs import DENDROSEQ, SNAKEMAKE, WORKFLOW, call, write_fasta

from dendroseq.bundle import PACKAGE, ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
LAYERS = re.findall(
    r"^\| (`.*?) \|", (ROOT / "docs/architecture.md").read_text().split("\n## ")[0], re.M
)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)


def commands(page):
    """Setting up is what `make test` has just done, and Slurm has a test of its own."""
    lines = "".join(blocks(page, "sh")).replace("\\\n", "").splitlines()
    return [
        line for line in lines if re.match("dendroseq|snakemake", line) and "--slurm" not in line
    ]


@pytest.fixture
def users_files(tmp_path, monkeypatch):
    """Small stand-ins for the files that the docs name."""
    rng = random.Random(0)
    shutil.copytree(ROOT / "resources", tmp_path / "resources")
    write_fasta(tmp_path / "genes.fa", families(rng, 20, 300, 12))
    (tmp_path / "reads").mkdir()
    reads = families(rng, 40, 250, 3)
    for sample in (0, 1):
        text = "".join(
            f"@r{sample}.{k}\n{s}\n+\n{'I' * len(s)}\n" for k, s in enumerate(reads[sample::2])
        )
        (tmp_path / f"reads/sample{sample}.fastq").write_text(text)
    (tmp_path / "seqtab.csv").write_text(f",{reads[0]},{reads[1]}\ngut,9,1\nsoil,0,4\n")
    write_fasta(tmp_path / "rep-seqs.fasta", reads[:2])
    (tmp_path / "feature-table.tsv").write_text("#OTU ID\tgut\ns0\t9.0\ns1\t1.0\n")
    barcodes = enumerate(families(rng, 12, 650, 5))
    (tmp_path / "bold.fa").write_text(
        "".join(f">B{k}|Danaus sp{k % 3}|COI-5P\n{s}\n" for k, s in barcodes)
    )
    write_fasta(tmp_path / "unknowns.fa", [random_dna(rng, 650)])
    write_fasta(tmp_path / "umis.fa", families(rng, 30, 10, 1))
    genome = random_dna(rng, 3000)
    for name, count in (("genomes", 10), ("this_week", 2)):
        write_fasta(tmp_path / f"{name}.fa", [mutated(rng, genome, 3) for _ in range(count)], name)
    rows = "".join(f"genomes{k}\t{rng.choice(['Chile', 'Kenya'])}\n" for k in range(10))
    (tmp_path / "metadata.tsv").write_text(f"strain\tcountry\n{rows}")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize("page", list(filter(commands, PAGES)), ids=lambda page: page.name)
def test_commands_in_the_docs_run(page, users_files):
    for line in commands(page):
        program, *words = shlex.split(line, comments=True)
        assert call(
            [*{"dendroseq": DENDROSEQ, "snakemake": WORKFLOW}[program], *words], users_files
        ).stdout


@pytest.mark.parametrize(
    "page", [p for p in PAGES if blocks(p, "python")], ids=lambda page: page.name
)
def test_python_in_the_docs_runs(page, users_files):
    setup = {"python.md": "--linkages mean", "otu.md": "reads --preset otu --relabel -o otus"}
    if page.name in setup:
        call([*DENDROSEQ, "run", *setup[page.name].split()], users_files)
    names = {}
    exec("\n".join(blocks(page, "python")), names)
    assert "dendroseq" in names or names["unifrac"]["sample0", "sample1"] > 0


def test_the_module_in_the_docs_is_understood(users_files):
    (users_files / "Snakefile").write_text(*blocks(ROOT / "docs/running.md", "snakemake"))
    assert "dendroseq_summary" in call([*SNAKEMAKE, "--dry-run"], users_files).stdout


def test_links_lead_somewhere():
    for page in PAGES:
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name}: {target}"


def test_generated_pages_are_current():
    for path, text in runpy.run_path(ROOT / "docs/generate.py")["pages"]().items():
        assert path.read_text() == text, "run `make docs`"


def imported(path):
    """The folders and modules directly under dendroseq that a file imports, in whatever way."""
    names = []
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            assert not node.level
            names += [f"{node.module}.{alias.name}" for alias in node.names]
    return {name.split(".")[1] for name in names if name.startswith("dendroseq.")}


def test_the_import_check_sees_every_form(tmp_path):
    (tmp_path / "x.py").write_text(
        "import dendroseq.a.x\nfrom dendroseq import b\ndef f():\n    from dendroseq.c import x"
    )
    assert imported(tmp_path / "x.py") == {"a", "b", "c"}


def test_imports_run_one_way():
    ranks = {name: k for k, row in enumerate(LAYERS) for name in re.findall(r"`(\w+)", row)}
    for path in PACKAGE.rglob("*.py"):
        layer = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        if not layer.startswith("__"):
            later = {name for name in ranks if ranks[name] > ranks[layer]}
            assert not imported(path) & later, path


def test_every_library_that_is_imported_is_declared():
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    names = {re.match(r"[\w-]+", line)[0] for line in declared} | {"dendroseq"}
    source = "\n".join(path.read_text() for path in PACKAGE.rglob("*.py"))
    modules = re.findall(r"^ *(?:import (\w+)[\w., ]*$|from (\w+)[\w.]* import)", source, re.M)
    for module in set(map("".join, modules)) - sys.stdlib_module_names - {"dendroseq"}:
        assert {name.lower().replace("_", "-") for name in packages_distributions()[module]} & names
