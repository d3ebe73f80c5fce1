"""The man page and the completions know all that --help does. Each runs in its real shell."""

import os
import re
import shlex
import unittest

from harness import BUILD, WAVELINT, ScratchTestCase, run

MADE = BUILD / "docs"

BASH = """source "$1"; shift
COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
_wavelint
printf '%s\\n' "${COMPREPLY[@]}"
"""

# Zsh completes only on a terminal, so a second one runs on a pseudo-terminal and lists its matches.
ZSH = r"""zmodload zsh/zpty
zpty inner zsh -f -i
zpty -w inner "PS1=; fpath=(${(q)1} \$fpath); autoload compinit; compinit -u -D; LISTMAX=9999"
zpty -w inner 'compadd() { local -a m; [[ $* == *-[ODA]\ * ]] || builtin compadd -O m "$@"; \
((! $#m)) || print -rl -- $m >> matches; builtin compadd "$@" }'
zpty -w inner 'list() { _main_complete; kill -HUP $$ }; zle -C list list-choices list'
zpty -w inner 'bindkey "^I" list; : > matches'
zpty -w -n inner "$2"$'\t'
while zpty -r inner > /dev/null; do :; done
cat matches
"""


def options_by_command():
    listed = run(WAVELINT, "--help").stdout.split("commands:\n")[1].split("\n\n")[0]
    return {name: re.findall(r"^  (?:-\w, )?(--[\w-]+)", run(WAVELINT, name, "--help").stdout, re.M)
            for name in re.findall(r"^  (\w+)", listed, re.M)}


class ManPage(unittest.TestCase):
    def test_has_every_option_under_its_command(self):
        done = run("groff", "-man", "-ww", "-Tascii", "-P-cbou", "-rLL=999n",
                   MADE / "wavelint.1")
        self.assertEqual(done.stderr, "")
        sections = dict(re.findall(r"^   wavelint (\w+)\n((?:(?:    .*)?\n)*)", done.stdout, re.M))
        self.assertEqual(
            {name: re.findall(r"^ {7}(?:-\w, )?(--[\w-]+)", text, re.M)
             for name, text in sections.items()}, options_by_command())


class Completion:
    def setUp(self):
        super().setUp()
        (self.scratch / "kernel.hsaco").touch()

    def test_commands(self):
        self.assertLessEqual({*options_by_command(), "kernel.hsaco"}, self.complete("wavelint "))

    def test_options(self):
        for command, options in options_by_command().items():
            with self.subTest(command):
                self.assertEqual(self.complete(f"wavelint {command} --"), set(options))

    def test_a_bare_path_is_checked(self):
        self.assertEqual(self.complete("wavelint kernel.hsaco --fail"), {"--fail-on"})

    def test_values(self):
        for line, expected in {
            "check --format ": {"text", "json", "sarif", "github", "gcc"},
            "check --severity ": {"error", "warning", "note"},
            "check --target gfx95": {"gfx950"},
            "check --baseline ker": {"kernel.hsaco"},
            "explain mfma-valu-rea": {"mfma-valu-read"},
            "disasm ker": {"kernel.hsaco"},
        }.items():
            with self.subTest(line):
                self.assertEqual(self.complete("wavelint " + line), expected)


class Bash(Completion, ScratchTestCase):
    def complete(self, line):
        return set(run("bash", "-c", BASH, "bash", MADE / "wavelint.bash", *line.split(" "),
                       cwd=self.scratch).stdout.split())

    def test_value_after_an_equals_sign(self):
        self.assertEqual(self.complete("wavelint check --format = sa"), {"sarif"})


class Zsh(Completion, ScratchTestCase):
    def complete(self, line):
        return set(run("zsh", "-f", "-c", ZSH, "zsh", MADE, line, cwd=self.scratch,
                       timeout=60).stdout.split())


class Fish(Completion, ScratchTestCase):
    def complete(self, line):
        script = f"source {shlex.quote(str(MADE / 'wavelint.fish'))}; complete -C '{line}'"
        output = run("fish", "--no-config", "-c", script, cwd=self.scratch,
                     env=os.environ | {"HOME": str(self.scratch)}).stdout
        return {row.split("\t")[0] for row in output.splitlines()}


if __name__ == "__main__":
    unittest.main()
