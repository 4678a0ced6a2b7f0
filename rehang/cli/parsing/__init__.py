"""Commands on one model or parse."""
