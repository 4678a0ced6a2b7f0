"""A script that trains UDPipe: `python udpipe_trainer.py TRAIN.conllu MODEL OPTIONS`.

Training is one call into C++ that ignores Ctrl-C and logs straight to the terminal,
so it gets a process of its own.
"""

import sys
from pathlib import Path

from ufal import udpipe


def main(train: str, model: str, options: str) -> None:
    error = udpipe.ProcessingError()
    reader = udpipe.InputFormat.newConlluInputFormat()
    reader.setText(Path(train).read_text(encoding="utf-8"))
    sentences = udpipe.Sentences()
    while reader.nextSentence(sentence := udpipe.Sentence(), error):
        sentences.push_back(sentence)
    if not error.occurred():
        none = udpipe.Trainer.NONE
        content = udpipe.Trainer.train(
            "morphodita_parsito", sentences, udpipe.Sentences(), none, none, options, error
        )
    if error.occurred():
        sys.exit(error.message)
    Path(model).write_bytes(content)


if __name__ == "__main__":
    main(*sys.argv[1:])
