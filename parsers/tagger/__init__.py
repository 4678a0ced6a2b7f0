"""A morphological tagger: a lexicon and suffix guesser propose tags, and a CRF weighs them."""
