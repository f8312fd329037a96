"""Times `dendroseq.read` on a million reads, and on a table of sequences by samples both ways."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from commands import measured

SEQUENCES, SAMPLES, READS = 50_000, 1000, 1_000_000
READ = "import sys, dendroseq; assert dendroseq.read(sys.argv[1], preset='otu').sizes.sum() == {}"


def main() -> None:
    rng = np.random.default_rng(0)
    letters = rng.choice(np.frombuffer(b"ACGT", np.uint8), (SEQUENCES, 250))
    sequences = [line.tobytes().decode() for line in letters]
    samples = [f"sample{number}" for number in range(SAMPLES)]
    copies = rng.integers(0, 3000, (SEQUENCES, SAMPLES), np.int16)  # no zeros to skip: the worst

    def table(columns: list[str], rows: list[str], cells: np.ndarray) -> list[str]:
        lines = zip(["", *rows], [np.array(columns), *cells], strict=True)
        return ["\t".join([name, *map(str, line.tolist())]) + "\n" for name, line in lines]

    chosen = enumerate(rng.integers(0, SEQUENCES, READS).tolist())
    inputs = {
        "a million reads": lambda: (f"@r{k}\n{sequences[s]}\n+\n{'I' * 250}\n" for k, s in chosen),
        "sequences by samples": lambda: table(samples, sequences, copies),
        "samples by sequences": lambda: table(sequences, samples, copies.T),
    }
    with TemporaryDirectory() as folder:
        for name, lines in inputs.items():
            with (path := Path(folder, "input")).open("w") as file:
                file.writelines(lines())
            code = READ.format(READS if "reads" in name else copies.sum())
            seconds, memory, _ = measured([sys.executable, "-c", code, path], Path(folder))
            print(f"{name}: {seconds:.1f} s, {memory:.2f} GB")


if __name__ == "__main__":
    main()
