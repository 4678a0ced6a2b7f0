"""The default parser: a transition-based beam search with a perceptron."""
