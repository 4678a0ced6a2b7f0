from dataclasses import replace

from rehang.cli import options


def command(
    treebank: options.TreebankPath,
    out: options.OutFile,
    encoding: options.Encoding = None,
    skip_invalid: options.SkipInvalid = False,
) -> None:
    """Write a treebank as CoNLL-U (.conllu) or CoNLL-X (.conll), in UTF-8."""
    from rehang.treebank.conll_writer import write
    from rehang.treebank.reading import read

    source = read(
        treebank, scheme="none", encoding=encoding, skip_invalid=skip_invalid, trees="optional"
    )
    write(replace(source, encoding="utf-8"), out)
