"""The program's commands and options, as read from its own --help."""

import json
import re
import subprocess
from dataclasses import dataclass

OPTION = re.compile(r"^  (?:-(\w), )?--([\w-]+)(?: (\S+))?((?:.*\n)(?:   .*\n)*)", re.M)
# A help text that ends in "a, b (the default) or c" names all the values of its option.
CHOICES = re.compile(r"(?:^|: )((?:[\w-]+, )*[\w-]+ or [\w-]+)$")


@dataclass
class Value:
    """What can stand after an option, or as an operand."""

    name: str
    words: list[str]

    @property
    def is_file(self) -> bool:
        return bool(re.search("FILE|PATH|PROGRAM|OLD|NEW", self.name))

    @property
    def is_directory(self) -> bool:
        return self.name == "DIR"


@dataclass
class Option:
    name: str
    letter: str
    value: Value | None
    help: str

    @property
    def spellings(self) -> list[str]:
        return [f"-{self.letter}"] * bool(self.letter) + [f"--{self.name}"]


@dataclass
class Command:
    name: str
    summary: str
    operands: Value
    paragraphs: list[str]
    options: list[Option]


@dataclass
class Interface:
    version: str
    description: str
    commands: list[Command]
    statuses: list[tuple[str, str]]


def output_of(*command: str) -> str:
    return subprocess.check_output(command, encoding="utf-8")


def one_line(text: str) -> str:
    return " ".join(text.split())


def read_option(match: re.Match[str], vocabulary: dict[str, list[str]]) -> Option:
    letter, name, value, text = match.groups("")
    text = one_line(text)
    choices = CHOICES.search(re.sub(r" \(.*?\)", "", text))
    words = vocabulary.get(value, [])
    if choices:
        words = re.split(", | or ", choices[1])
    return Option(name, letter, Value(value, words) if value else None, text)


def read_command(program: str, name: str, summary: str,
                 vocabulary: dict[str, list[str]]) -> Command:
    prose, _, options = output_of(program, name, "--help").partition("\noptions:\n")
    usage, *paragraphs = prose.split("\n\n")
    operands = usage.partition("[options]")[2].strip()
    return Command(name, summary, Value(operands, vocabulary.get(operands.strip("."), [])),
                   [one_line(paragraph) for paragraph in paragraphs],
                   [read_option(match, vocabulary) for match in OPTION.finditer(options)])


def read_interface(program: str) -> Interface:
    rules = json.loads(output_of(program, "rules", "--format", "json"))
    vocabulary = {
        "RULE": sorted(rule["name"] for rule in rules),
        "GFX": sorted({target for rule in rules for target in rule["targets"]}),
    }
    text = output_of(program, "--help")
    listed = text.partition("commands:\n")[2].partition("\n\n")[0]
    return Interface(
        version=output_of(program, "--version").strip(),
        description=one_line(text.split("\n\n")[1]),
        commands=[read_command(program, name, summary, vocabulary)
                  for name, summary in re.findall(r"^  (\w+) +(.*)", listed, re.M)],
        statuses=re.findall(r"^  (\d)  (.*)", text.partition("exit status:")[2], re.M))
