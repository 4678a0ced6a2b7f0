"""A stand-in for an outside parser. It memorises its training trees, and is as fussy as a real one.

mock_program.py train TRAIN MODEL
mock_program.py parse MODEL INPUT OUTPUT [FAULT]
mock_program.py ... -c NAME -m learn|parse -i FILE [-o FILE]     as MaltParser is called
"""

import json
import re
import sys
from pathlib import Path


def read(path):
    text = Path(path).read_text(encoding="utf-8")
    sentences = [[row.split() for row in part.splitlines()] for part in text.strip().split("\n\n")]
    for rows in sentences:
        for row in rows:
            assert len(row) == 10 and row[0].isdigit(), f"bad row {row}"
            assert "_" not in row[3:5], "a tag column is blank"
            assert re.fullmatch(r"[\w:-]+", row[7], re.ASCII), f"bad label {row[7]}"
    return sentences


def words(rows):
    return " ".join(row[1] for row in rows)


def train(source, model):
    Path(model).write_text(json.dumps({words(rows): rows for rows in read(source)}))


def parse(model, source, target, fault=""):
    known = json.loads(Path(model).read_text())
    sentences = []
    for rows in read(source):
        assert all(row[6:] == ["_"] * 4 for row in rows), "the input tells the tree"
        sentences.append(known.get(words(rows)) or [[*r[:6], "0", "ROOT", "_", "_"] for r in rows])
    first = sentences[0]
    print("parsed them all")
    match fault:
        case "nothing":
            return
        case "empty":
            sentences = []
        case "drop-sentence":
            sentences.pop()
        case "drop-word":
            first.pop()
        case "change-word":
            first[0][1] = "other"
        case "no-head":
            first[0][6] = "_"
        case "short-row":
            del first[0][5:]
        case "ill-formed":
            first[0][6], first[1][6], first[2][6] = "2", "1", "99"
    text = "".join("".join("\t".join(row) + "\n" for row in rows) + "\n" for rows in sentences)
    Path(target).write_text(text, encoding="utf-8")


def malt(arguments):
    flag = dict(zip(arguments[::2], arguments[1::2], strict=True))
    assert "/" not in flag["-c"], "the configuration is a name, not a path"
    if flag["-m"] == "learn":
        train(flag["-i"], flag["-c"] + ".mco")
    else:
        parse(flag["-c"] + ".mco", flag["-i"], flag["-o"])


if "-c" in sys.argv:
    malt(sys.argv[sys.argv.index("-c") :])
else:
    {"train": train, "parse": parse}[sys.argv[1]](*sys.argv[2:])
