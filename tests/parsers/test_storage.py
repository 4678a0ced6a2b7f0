import numpy as np

from rehang.parsers.storage import ModelFormat, Stored, loading_arrays, save_arrays


def test_an_older_model_is_migrated_and_a_current_one_is_not(tmp_path):
    def doubled(old):
        return Stored(old.settings, {"weights": old.arrays["weights"] * 2})

    second = ModelFormat((doubled,))
    for written, expected in ((ModelFormat(), [0, 2]), (second, [0, 1])):
        save_arrays(tmp_path, "toy", written, {}, {"weights": np.arange(2)})
        with loading_arrays(tmp_path, "toy", second) as stored:
            assert stored.arrays["weights"].tolist() == expected
