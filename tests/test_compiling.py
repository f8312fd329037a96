import os
import shutil
import sys

from runs import call

from dendroseq.bundle import PACKAGE

MIN_TREE = """
import sys, dendroseq
print(dendroseq.linkage([1, 2, 3], "min")[:, 2], "numba" in sys.modules)
"""
COMPILED, LOADED = "[1. 2.] True\n", "[1. 2.] False\n"


def min_tree(folder, before="", **variables):
    env = os.environ | {"XDG_CACHE_HOME": str(folder / "cache")} | variables
    return call([sys.executable, "-c", before + MIN_TREE], folder, env=env).stdout


def test_code_is_compiled_once_and_again_if_damaged_or_outdated(tmp_path):
    shutil.copytree(PACKAGE, tmp_path / "dendroseq")  # found first, from this folder
    assert [min_tree(tmp_path), min_tree(tmp_path)] == [COMPILED, LOADED]

    for path in filter(os.path.getsize, tmp_path.glob("cache/*/*/*/*")):
        path.write_bytes(path.read_bytes()[:-100])
    assert [min_tree(tmp_path), min_tree(tmp_path)] == [COMPILED, LOADED]

    with (tmp_path / "dendroseq/condensed.py").open("a") as far_from_the_compiled_code:
        far_from_the_compiled_code.write("CHANGED = True\n")
    assert min_tree(tmp_path) == COMPILED


def test_compiling_needs_no_writable_folder(tmp_path):
    (tmp_path / "cache").touch()
    assert min_tree(tmp_path) == COMPILED


def test_compiling_needs_no_room_on_the_disk(tmp_path):
    full = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))"
    assert min_tree(tmp_path, full) == min_tree(tmp_path) == COMPILED


DISASSEMBLE_THE_STRIP = """
from llvmlite.binding import TargetMachine
emit = TargetMachine.emit_object
TargetMachine.emit_object = lambda *both: print(TargetMachine.emit_assembly(*both)) or emit(*both)
from dendroseq.pairwise.kernel.strip import compile_strip
compile_strip(1, 1, 1)
"""


def test_features_that_a_virtual_machine_masks_are_not_used(tmp_path):
    masked = {"NUMBA_CPU_NAME": "skylake-avx512", "NUMBA_CPU_FEATURES": "+avx2,-avx512f"}
    env = os.environ | masked | {"XDG_CACHE_HOME": str(tmp_path)}
    code = call([sys.executable, "-c", DISASSEMBLE_THE_STRIP], tmp_path, env=env).stdout
    assert "vpshufb" in code
    assert "vpternlog" not in code
