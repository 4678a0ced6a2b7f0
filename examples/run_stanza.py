"""Stanza's biaffine parser behind two plain commands. Run it with the Python that has Stanza.

    run_stanza.py train TRAIN MODEL [STANZA OPTION...]
    run_stanza.py parse MODEL INPUT OUTPUT

It trains from scratch, with no pretrained vectors, and downloads nothing.
"""

import os
import sys
from pathlib import Path

HELD_OUT = 10
"""Stanza picks its best step on held-out trees: one training sentence in this many."""


def run(model: str, *arguments: str) -> None:
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # Rehang runs one training on each core.
    from stanza.models import parser

    common = ["--lang", "xx", "--shorthand", "xx_study", "--no_pretrain"]
    parser.main([*common, "--save_dir", model, "--save_name", "parser.pt", *arguments])


def train(treebank: str, model: str, *options: str) -> None:
    sentences = Path(treebank).read_text(encoding="utf-8").strip().split("\n\n")
    held_out = sentences[::HELD_OUT]
    del sentences[::HELD_OUT]
    # Beside the given file, as whatever stays in the working folder is kept with the model.
    train_file, dev_file = Path(treebank).with_stem("fit"), Path(treebank).with_stem("held-out")
    train_file.write_text("\n\n".join(sentences) + "\n\n", encoding="utf-8")
    dev_file.write_text("\n\n".join(held_out) + "\n\n", encoding="utf-8")
    files = ["--train_file", str(train_file), "--eval_file", str(dev_file)]
    # Final punctuation may carry the root word's marks, so it must not be dropped.
    run(model, "--mode", "train", *files, "--no_checkpoint", "--augment_nopunct", "0", *options)


def parse(model: str, source: str, target: str) -> None:
    files = ["--eval_file", source, "--output_file", target]
    run(model, "--mode", "predict", *files, "--no_gold_labels")


if __name__ == "__main__":
    step, *rest = sys.argv[1:]
    if step == "train":
        train(*rest)
    else:
        parse(*rest)
