"""What a user reads off the page, and what the pipeline says that it should be."""

import csv
import random
from dataclasses import replace

from figures.analyses import analyse
from oracles import families

from dendroseq.cuts.cutting import cut_tree
from dendroseq.settings import Cut


def saved(page, button):
    with page.expect_download() as download:
        page.click(button)
    return download.value


def downloaded(page):
    with saved(page, "#download").path().open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file, delimiter="\t"))


def facts(page):
    """What the side panel says of a record or a cluster."""
    titles, values = (page.locator(f"#details {tag}").all_text_contents() for tag in ("dt", "dd"))
    return dict(zip(titles, values, strict=True))


def copied(page):
    page.wait_for_selector("#status:has-text('Copied')")
    return page.evaluate("navigator.clipboard.readText()")


def relatives(**keys):
    return analyse(families(random.Random(4), 90, 40, 12, founders=6), **keys)


def pipeline_table(study, clustering, cut):
    settings = replace(study.settings, cuts=(Cut(cut),))
    again = cut_tree(replace(study, settings=settings), clustering.linkage, clustering.tree)
    labels, ids = again.partitions[0].of_records(study.dataset), study.dataset.records.ids
    return [["id", cut], *([ids[k], str(labels[k] or "")] for k in study.dataset.listed)]
