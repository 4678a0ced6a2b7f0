"""From the names in a study to parsers, tag sources and transforms."""

from os.path import isfile  # Unlike Path.is_file, it takes text of any length.
from pathlib import Path
from shutil import which

from rehang.harness.fingerprint import digest, file_digest, object_digest
from rehang.harness.study import Given
from rehang.parsers.catalogue import descriptions, make_parser
from rehang.parsers.command import CommandParser
from rehang.parsers.protocol import Parser
from rehang.transforms.catalogue import available, resolve
from rehang.transforms.protocol import Transform
from rehang.transforms.tags.catalogue import TagSource, tag_source
from rehang.treebank.errors import RehangError, unknown_name
from rehang.treebank.files import readable
from rehang.treebank.scheme import Scheme

# Not any file: an argument may as well name a log, which changes with every run.
_CODE_AND_SETTINGS = (
    *(".py", ".sh", ".pl", ".rb", ".js", ".r", ".jar"),
    *(".toml", ".json", ".jsonnet", ".yaml", ".yml", ".xml", ".cfg", ".conf", ".ini"),
)


def parser_named(name: str, given: Given) -> Parser:
    study = given.study
    if name in given.parsers:
        return given.parsers[name]
    if name in study.commands:
        parser = CommandParser(name, **study.commands[name].model_dump(exclude={"depends_on"}))
        parser.verify()
        return parser
    return make_parser(name, study.options.get(name, {}))


def parsers_of(given: Given) -> dict[str, Parser]:
    known = [*descriptions(), *given.study.commands, *given.parsers]
    for name in (*given.study.parsers, *given.study.options):
        if name not in known:
            raise unknown_name("parser", name, known)
    return {name: parser_named(name, given) for name in given.study.parsers}


def tag_sources_of(given: Given) -> dict[str, TagSource]:
    """By the name that tables show, where a file's path is cut to its last part."""
    sources = {spec: tag_source(spec, given.study.lexicon) for spec in given.study.tags}
    if given.study.lexicon and not any(source.spec.uses_dictionary for source in sources.values()):
        raise RehangError("These tags need no dictionary. Drop --lexicon, or add --tags weighted.")
    short = {
        f"tagger:{readable(Path(spec).name)}" if "/" in spec else source.name: source
        for spec, source in sources.items()
    }
    return short if len(short) == len(sources) else sources


def transforms_named(variant: str, given: Given, scheme: Scheme) -> tuple[Transform, ...]:
    """The transforms of `a+b`, in order."""
    return tuple(
        given.transforms.get(name) or resolve([name], scheme, given.study.rules)[0]
        for name in map(str.strip, variant.split("+"))
    )


def transforms_in_reach(given: Given) -> list[Transform]:
    """The built-in transforms, the plug-ins, and the objects that were passed in."""
    return [*available().values(), *given.transforms.values()]


def parser_digest(parser: Parser, given: Given) -> str:
    """For a command, also of its program, its scripts and settings, and what it `depends_on`."""
    if not isinstance(parser, CommandParser):
        return object_digest(parser)
    commands = [
        [word.replace("{study}", str(parser.folder)) for word in command]
        for command in (parser.train_command, parser.parse_command)
    ]
    named = {word.rpartition("=")[2] for command in commands for word in command}
    paths = [parser.folder / word for word in named if word.lower().endswith(_CODE_AND_SETTINGS)]
    paths += [Path(program) for command in commands if (program := which(command[0]))]
    declared = given.study.commands.get(parser.name)
    for name in declared.depends_on if declared else ():
        if not (parser.folder / name).is_file():
            raise RehangError(f"[commands.{parser.name}] depends on {name}, which is no file.")
        paths.append(parser.folder / name)
    files = sorted(file_digest(path) for path in set(paths) if isfile(path))  # noqa: PTH113
    return digest(commands, parser.format, parser.single_root, files)


def tags_digest(source: TagSource) -> str:
    return digest(source.name, [file_digest(file) for file in source.files if file.is_file()])
