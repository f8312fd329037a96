"""The docs say what the product does, and the code has the shape that they describe."""

import ast
import random
import re
import runpy
import shlex
import shutil
from pathlib import Path

import pytest
from oracles import families, mutated, random_dna
from runs import DENDROSEQ, SNAKEMAKE, WORKFLOW, call, write_fasta

from dendroseq.bundle import PACKAGE, ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
STAGES = re.findall(r"`(\w+)/`", (ROOT / "docs/architecture.md").read_text().split("##")[0])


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
    barcodes = enumerate(families(rng, 12, 650, 5))
    (tmp_path / "bold.fa").write_text(
        "".join(f">B{k}|Danaus sp{k % 3}|COI-5P\n{s}\n" for k, s in barcodes)
    )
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
    names = {}
    exec("\n".join(blocks(page, "python")), names)
    assert "dendroseq" in names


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


def test_imports_run_one_way():
    assert set(STAGES) == {path.parent.name for path in PACKAGE.glob("*/__init__.py")}
    for rank, stage in enumerate(STAGES):
        for path in Path(PACKAGE, stage).rglob("*.py"):
            nodes = ast.walk(ast.parse(path.read_text()))
            modules = [node.module.split(".") for node in nodes if isinstance(node, ast.ImportFrom)]
            used = {module[1] for module in modules if module[0] == "dendroseq" and module[1:]}
            assert not used & {*STAGES[rank + 1 :], "api", "cli", "result"}, path
