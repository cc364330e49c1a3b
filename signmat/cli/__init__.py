"""The `signmat` command: the only layer that prints or exits."""
