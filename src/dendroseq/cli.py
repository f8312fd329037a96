"""The `dendroseq` command."""

import argparse
import re
import sys
import time
from pathlib import Path
from typing import NoReturn

import dendroseq
from dendroseq.errors import SettingsError, in_one_line, nearest
from dendroseq.machine import available_cores
from dendroseq.settings import KEYS, Settings, load_yaml, resolve
from dendroseq.settings.keys import plain_value
from dendroseq.settings.values import BOOLEANS, number


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise SettingsError(f"{message} (see: {self.prog} --help)")


def main() -> None:
    words = sys.argv[1:]
    end = words.index("--") if "--" in words else len(words)
    with in_one_line():
        parser, commands = _parsers()
        if not words or words[0] not in commands:
            parser.parse_args(words or ["--help"])
        args, unknown = commands[words[0]].parse_known_intermixed_args(_with_values(words[1:end]))
        for word in unknown:
            flag = word.partition("=")[0]
            flags = re.findall(r"--[a-z-]+", commands[words[0]].format_help())
            raise SettingsError(f"unknown option '{flag}'; did you mean '{nearest(flag, flags)}'?")
        if words[0] == "cache":
            return _cache(args)
        from dendroseq.pipeline.launch import launch

        sys.exit(launch(_settings(args), args.cores, args.slurm, words[end + 1 :]))


def _with_values(words: list[str]) -> list[str]:
    """A flag such as --normalize means true, unless the next word says yes or no."""
    names = [name for name, key in KEYS.items() if key.type is bool]
    switches = {f"--{name.replace('_', between)}" for name in names for between in "_-"}
    answers = {*BOOLEANS, *BOOLEANS.values()}
    return [
        f"{word}=true" if word in switches and following.lower() not in answers else word
        for word, following in zip(words, [*words[1:], ""], strict=False)
    ]


def _parsers() -> tuple[Parser, dict[str, Parser]]:
    parser = Parser(prog="dendroseq", description=dendroseq.__doc__)
    parser.add_argument("--version", action="version", version=f"dendroseq {dendroseq.__version__}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)

    run = commands.add_parser(
        "run",
        help="cluster sequences",
        usage="dendroseq run [INPUT...] [-o DIR] [--KEY VALUE]... [-- SNAKEMAKE ARGS]",
        description="Cluster sequences; with no input, the bundled example. Lists take commas.",
        allow_abbrev=False,
    )
    run.add_argument("files", nargs="*", metavar="INPUT", help=KEYS["input"].metadata["help"])
    run.add_argument("-c", "--cores", type=_cores, metavar="N", help="Cores to use. [all]")
    run.add_argument("--slurm", action="store_true", help="Submit the jobs to Slurm.")
    run.add_argument(
        "--configfile", type=Path, metavar="F", help="Keys in YAML; flags override them."
    )
    for name, key in KEYS.items():
        flags = dict.fromkeys([f"--{name.replace('_', '-')}", f"--{name}"])
        default = plain_value(key.default)
        shown = ",".join(default) if isinstance(default, list) else str(default or "").lower()
        text = f"{key.metadata['help']} [{shown}]".removesuffix(" []").replace("%", "%%")
        for flag in flags:
            hidden = "_" in flag or name == "input"
            run.add_argument(
                *(["-o"] if name == "outdir" else []),
                flag,
                dest=name,
                metavar="[VALUE]" if key.type is bool else "VALUE",
                help=argparse.SUPPRESS if hidden else text,
            )

    cache = commands.add_parser(
        "cache",
        help="list or prune cached distances",
        description="List the cached distances, or prune them. Results are never touched.",
        allow_abbrev=False,
    )
    cache.add_argument("action", nargs="?", choices=["list", "prune"], default="list")
    cache.add_argument(
        "--cache", type=Path, default=Settings.cache, metavar="DIR", help="[%(default)s]"
    )
    cache.add_argument(
        "--older-than", type=number, metavar="DAYS", help="Prune what was last used before."
    )
    cache.add_argument(
        "--max-size",
        type=_size,
        metavar="SIZE",
        help="Prune the least recently used, down to a size such as 20G.",
    )
    cache.add_argument(
        "--all", action="store_const", const=0, dest="max_size", help="Prune everything."
    )
    return parser, {"run": run, "cache": cache}


def _settings(args: argparse.Namespace) -> Settings:
    flags = {
        name: value for name, value in vars(args).items() if name in KEYS and value is not None
    }
    if args.files:
        flags["input"] = [*args.files, *filter(None, [args.input])]
    return resolve((load_yaml(args.configfile) if args.configfile else {}) | flags)


def _cache(args: argparse.Namespace) -> None:
    from dendroseq.caching.upkeep import entries, prune
    from dendroseq.words import size_in_words

    if (args.action == "prune") == (args.older_than is None and args.max_size is None):
        raise SettingsError(
            "to prune: dendroseq cache prune --older-than DAYS, --max-size SIZE or --all"
        )
    if args.action == "prune":
        print(f"Freed {size_in_words(prune(args.cache, args.older_than, args.max_size))}.")
    found = entries(args.cache)
    for name, files in found.items():
        used = time.strftime("%Y-%m-%d", time.localtime(max(file.used for file in files)))
        print(f"{size_in_words(sum(file.size for file in files)):>10}  last used {used}  {name}")
    total = sum(file.size for files in found.values() for file in files)
    print(f"{size_in_words(total):>10}  in {args.cache}")


def _cores(word: str) -> int:
    if word != "all" and not (word.isdecimal() and int(word)):
        raise argparse.ArgumentTypeError(f"'{word}' should be all, or a whole number of 1 or more")
    return available_cores() if word == "all" else int(word)


def _size(word: str) -> float:
    if not (match := re.fullmatch(r"(\d+\.?\d*) ?([KMGT]?)B?", word.upper())):
        raise argparse.ArgumentTypeError(f"'{word}' should be a size such as 500M or 20G")
    return float(match[1]) * 1000 ** " KMGT".index(match[2] or " ")
