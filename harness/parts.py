"""From the names in a study to parsers, tag sources and transforms."""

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
from rehang.treebank.errors import unknown_name
from rehang.treebank.scheme import Scheme


def parser_named(name: str, given: Given) -> Parser:
    study = given.study
    if name in given.parsers:
        return given.parsers[name]
    if name in study.commands:
        parser = CommandParser(name, **dict(study.commands[name]))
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
    short = {
        f"tagger:{Path(spec).name}" if "/" in spec else source.name: source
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


def parser_digest(parser: Parser) -> str:
    """For a command, also of its program and of each file that its arguments name."""
    if not isinstance(parser, CommandParser):
        return object_digest(parser)
    words = {*parser.train_command, *parser.parse_command}
    words = {word.replace("{study}", str(parser.folder)) for word in words}
    paths = {parser.folder / word for word in words if len(word) < 255} | {
        Path(found) for c in (parser.train_command, parser.parse_command) if (found := which(c[0]))
    }
    files = sorted(file_digest(path) for path in paths if path.is_file())
    return digest(parser.train_command, parser.parse_command, parser.format, files)


def tags_digest(source: TagSource) -> str:
    return digest(source.name, [file_digest(file) for file in source.files if file.is_file()])
