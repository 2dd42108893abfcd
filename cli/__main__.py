"""`python -m plywise.cli`."""

from plywise.cli import main

if __name__ == "__main__":
    main(prog_name="plywise")
