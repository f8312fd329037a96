import pytest

from dendroseq import DendroseqError
from dendroseq.bundle import PRESETS, ROOT
from dendroseq.settings import KEYS, load_yaml, resolve


def test_values_as_they_arrive_from_flags_and_yaml():
    given = {"linkages": "single, Average,min", "cuts": 12, "tree": "false", "end_gaps": "40"}
    plain = resolve(given | {"input": 7, "max_ee": "0.5", "metadata": "", "gap": 2.0}).plain()
    assert plain | {"linkages": ["min", "mean"], "cuts": ["12"], "tree": False} == plain
    assert (
        plain | {"end_gaps": 40, "input": ["7"], "max_ee": 0.5, "metadata": None, "gap": 2} == plain
    )


@pytest.mark.parametrize("preset", [None, *(path.stem for path in PRESETS.iterdir())])
def test_settings_survive_being_saved(preset):
    settings = resolve({"preset": preset})
    assert resolve(settings.in_full()) == settings
    assert resolve(load_yaml(ROOT / "config.yaml") | {"preset": preset}) == settings


def test_keys_override_a_preset_and_percent_implies_normalize():
    assert resolve({"preset": "otu"}).normalize
    settings = resolve({"preset": "otu", "cuts": "3"})
    assert settings.max_ee == 1
    assert not settings.normalize


@pytest.mark.parametrize("preset", [None, "barcode", "outbreak"])
@pytest.mark.parametrize("key", ["mismatch", "gap", "end_gaps"])
def test_a_cost_asks_for_the_edit_distance(preset, key):
    settings = resolve({"preset": preset, key: 1})
    assert settings.distance == "edit"
    assert resolve(settings.in_full()) == settings


def test_none_switches_a_presets_filter_off():
    settings = resolve({"preset": "otu", "max_ee": "none"})
    assert settings.max_ee is resolve(settings.in_full()).max_ee is None


def test_an_identity_is_an_exact_fraction():
    assert resolve({"cuts": "90%"}).cuts[0].height * 100 == 10


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"cuts": 0.03, "distance": "edit"}, "did you mean '97%'"),
        ({"cuts": 0.97, "distance": "snp"}, "less than one SNP; did you mean '97%'"),
        ({"distance": "k2p", "gap": 2}, "gap: applies to distance: edit only"),
        ({"reference": "x", "gap": 2}, "reference: applies to site distances only"),
        ({"max_ambiguous": 5}, "such as 5% or 0.05"),
        ({"cuts": 97, "normalize": True}, "did you mean '97%'"),
        ({"cuts": "3%"}, "did you mean '97%'"),
        ({"cuts": "2,97%"}, "did you mean '98%'"),
        ({"cuts": "97%,1"}, "did you mean '99%'"),
        ({"cuts": "1e999999999"}, "should be a distance"),
        ({"max_ee": "1e999"}, "of ordinary size"),
        ({"min_size": "9" * 30}, "whole number"),
        ({"preset": "otu", "kind": "points"}, "preset: applies to sequences only"),
        ({"cuts": "97%", "normalize": False}, "drop normalize: false"),
        ({"cuts": "97%", "gap": 2}, "needs mismatch equal to gap"),
        ({"cuts": "k=0"}, "a count of 1 or more"),
        ({"cuts": "101%"}, "up to 100%"),
        ({"cuts": "../1"}, "should be a distance"),
        ({"cuts": []}, "at least one"),
        ({"tree": False}, "'auto' needs the whole tree"),
        ({"tree": False, "cuts": "k=2"}, "'k=2' needs the whole tree"),
        ({"tree": False, "cuts": 2, "linkages": "divisive"}, "'divisive' needs the whole tree"),
        ({"tree": False, "cuts": 2, "exports": "phylip"}, "needs the full matrix"),
        ({"kind": "points", "gap": 2}, "applies to sequences only"),
        ({"metric": "cosine"}, "set kind: points"),
        ({"kind": "points", "metric": "euclidian"}, "did you mean 'euclidean'"),
        ({"min_length": 9, "max_length": 8}, "is above max_length"),
        ({"mismatch": 1.5}, "whole number"),
        ({"end-gaps": "free"}, "did you mean 'end_gaps'"),
    ],
)
def test_mistakes_are_explained(given, words):
    with pytest.raises(DendroseqError, match=words):
        resolve(given)


def test_config_yaml_mentions_every_key():
    text = (ROOT / "config.yaml").read_text()
    assert all(f"{key}:" in text for key in KEYS)
