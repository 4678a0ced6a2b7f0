"""Print the CPU seconds a word that Stanza's parser takes to train, over its first steps.

    stanza_steps.py TRAIN ENCODER STEPS

benchmarks/neural.py runs this with the Python that has Stanza. All settings are Stanza's defaults,
so the encoder is frozen. Start-up and Stanza's evaluations are not counted.
"""

import sys
import time

import torch
from stanza.models import parser
from stanza.models.depparse.trainer import Trainer


def main(train: str, encoder: str, steps: str) -> None:
    torch.set_num_threads(1)
    update, seconds, words = Trainer.update, [], []

    def timed(trainer, batch, **options):
        start = time.process_time()
        result = update(trainer, batch, **options)
        seconds.append(time.process_time() - start)
        words.append(sum(map(len, batch[-1])))
        if len(seconds) == int(steps):
            print(sum(seconds) / sum(words))
            sys.exit()
        return result

    Trainer.update = timed
    files = ["--train_file", train, "--eval_file", train, "--save_dir", "."]
    names = ["--lang", "xx", "--shorthand", "xx_study", "--bert_model", encoder]
    parser.main(["--mode", "train", "--no_pretrain", "--cpu", *files, *names])


if __name__ == "__main__":
    main(*sys.argv[1:])
