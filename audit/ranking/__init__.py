"""From the detectors' votes to one ordered list with reasons."""
