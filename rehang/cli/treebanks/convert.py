import rehang
from rehang.cli import options


def command(
    treebank: options.TreebankPath,
    out: options.OutFile,
    encoding: options.Encoding = None,
    skip_invalid: options.SkipInvalid = False,
) -> None:
    """Write a treebank as CoNLL-U (.conllu) or CoNLL-X (.conll), in UTF-8."""
    rehang.convert(treebank, out, encoding=encoding, skip_invalid=skip_invalid)
