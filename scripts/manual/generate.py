"""Writes the man page and the shell completions, from the --help of the program just built.

Usage: generate.py PROGRAM MAN BASH ZSH FISH
"""

import re
import shlex
import sys
from collections.abc import Iterator
from pathlib import Path

from interface import Command, Interface, Option, Value, read_interface

DEFAULT_COMMAND = "check"


def roff(text: str) -> str:
    text = text.replace("\\", r"\e").replace("-", r"\-").replace("'", r"\(aq")
    text = re.sub("`(.*?)`", r"\\fB\1\\fR", text)
    return r"\&" + text if text.startswith(".") else text


def man_page(interface: Interface) -> Iterator[str]:
    yield f'.TH WAVELINT 1 "" "{interface.version}" "User Commands"\n.nh\n.ad l'
    yield ".SH NAME\nwavelint \\- hazard and scheduling analyzer for AMD GPU code"
    yield ".SH SYNOPSIS"
    for command in interface.commands:
        yield f".B wavelint {command.name}\n{roff(f'[options] {command.operands.name}'.strip())}"
        yield ".br"
    yield f".B wavelint\n[options] PATH...\n.SH DESCRIPTION\n{roff(interface.description)}"
    yield roff(f"Without a command, it runs `{DEFAULT_COMMAND}`.")
    yield ".SH COMMANDS"
    for command in interface.commands:
        yield f".SS wavelint {command.name}"
        yield "\n.PP\n".join(roff(paragraph) for paragraph in command.paragraphs)
        for option in command.options:
            names = ", ".join(roff(f"`{spelling}`") for spelling in option.spellings)
            value = rf" \fI{roff(option.value.name)}\fR" if option.value else ""
            yield f".TP\n{names}{value}\n{roff(option.help)}"
    yield ".SH EXIT STATUS"
    for status, meaning in interface.statuses:
        yield f".TP\n.B {status}\n{roff(meaning)}"
    yield ".SH SEE ALSO\n.BR llvm\\-objdump (1),\n.BR llvm\\-mca (1)"


def bash_offer(value: Value) -> str:
    """The arguments of compgen that list what may stand there."""
    if value.words:
        return f"offer=(-W {shlex.quote(' '.join(value.words))})"
    arguments = "-d" if value.is_directory else "-f" if value.is_file else "-W ''"
    return f"offer=({arguments})"


def bash_command(command: Command) -> Iterator[str]:
    yield f"\t{command.name})\n\t\tcase $previous in"
    for option in command.options:
        if option.value:
            yield f"\t\t{'|'.join(option.spellings)}) {bash_offer(option.value)} ;;"
    names = Value("", [f"--{option.name}" for option in command.options])
    yield f"\t\t*) if [[ $current == -* ]]; then {bash_offer(names)}"
    yield f"\t\t   else {bash_offer(command.operands)}; fi ;;\n\t\tesac ;;"


def bash(interface: Interface) -> Iterator[str]:
    names = [command.name for command in interface.commands]
    yield f"""# shellcheck shell=bash
_wavelint() {{
\tlocal current=${{COMP_WORDS[COMP_CWORD]}} previous=${{COMP_WORDS[COMP_CWORD - 1]}}
\tlocal command={DEFAULT_COMMAND} offer=()
\t# Bash splits --option=value into three words.
\tif [[ $current == = ]]; then
\t\tcurrent=
\telif [[ $previous == = ]]; then
\t\tprevious=${{COMP_WORDS[COMP_CWORD - 2]}}
\tfi
\tif ((COMP_CWORD > 1)); then
\t\tcase ${{COMP_WORDS[1]}} in {'|'.join(names)}) command=${{COMP_WORDS[1]}} ;; esac
\tfi
\tcase $command in"""
    for command in interface.commands:
        yield from bash_command(command)
    yield f"""\tesac
\tmapfile -t COMPREPLY < <(
\t\tcompgen "${{offer[@]}}" -- "$current"
\t\t((COMP_CWORD > 1)) || compgen -W '{' '.join(names)} --version' -- "$current"
\t)
\tif [[ ${{offer[0]}} != -W ]]; then compopt -o filenames 2>/dev/null; fi
\treturn 0
}}
complete -F _wavelint wavelint"""


def zsh_offer(value: Value) -> str:
    action = "_files -/" if value.is_directory else "_files" if value.is_file else " "
    name = value.name.replace(":", r"\:")
    return f":{name}:({' '.join(value.words)})" if value.words else f":{name}:{action}"


def zsh_option(option: Option) -> Iterator[str]:
    description = re.sub(r"[][\\]", r"\\\g<0>", option.help)
    for spelling in option.spellings:
        joiner = "" if not option.value else "=" if spelling.startswith("--") else "+"
        offer = zsh_offer(option.value) if option.value else ""
        yield f"*{spelling}{joiner}[{description}]{offer}"


def zsh(interface: Interface) -> Iterator[str]:
    described = (f"{command.name}:{command.summary}" for command in interface.commands)
    yield f"""#compdef wavelint
local command={DEFAULT_COMMAND}
local -a subcommands=({shlex.join(described)})
if ((CURRENT == 2)); then
\t_describe command subcommands
elif [[ $words[2] == ({'|'.join(command.name for command in interface.commands)}) ]]; then
\tcommand=$words[2]
\tshift words
\t((CURRENT--))
fi
case $command in"""
    for command in interface.commands:
        specifications = [text for option in command.options for text in zsh_option(option)]
        if command.operands.name:
            specifications.append("*" + zsh_offer(command.operands))
        yield f"{command.name})\n\t_arguments -S \\"
        yield " \\\n".join("\t\t" + shlex.quote(text) for text in specifications) + " ;;"
    yield "esac"


def fish_quote(text: str) -> str:
    return "'" + re.sub(r"['\\]", r"\\\g<0>", text) + "'"


def fish_offer(value: Value) -> str:
    if value.is_directory:
        return "-f -a '(__fish_complete_directories)'"
    if value.words:
        return f"-f -a {fish_quote(' '.join(value.words))}"
    return "-F" if value.is_file else "-f"


def fish(interface: Interface) -> Iterator[str]:
    yield f"""function __wavelint_runs
\tset -l word (commandline -opc)[2]
\tcontains -- "$word" {' '.join(command.name for command in interface.commands)}
\tor set word {DEFAULT_COMMAND}
\ttest $word = $argv[1]
end"""
    for command in interface.commands:
        yield (f"complete -c wavelint -n 'test (count (commandline -opc)) = 1' -a {command.name} "
               f"-d {fish_quote(command.summary)}")
        start = f"complete -c wavelint -n '__wavelint_runs {command.name}'"
        yield f"{start} {fish_offer(command.operands)}"
        for option in command.options:
            letter = f" -s {option.letter}" if option.letter else ""
            offer = f" -r {fish_offer(option.value)}" if option.value else ""
            yield f"{start} -l {option.name}{letter}{offer} -d {fish_quote(option.help)}"


def main(program: str, *outputs: str) -> None:
    interface = read_interface(str(Path(program).resolve()))
    for output, write in zip(outputs, (man_page, bash, zsh, fish)):
        Path(output).write_text("\n".join(write(interface)) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
