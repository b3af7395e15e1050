"""`python -m dwalks`."""

from dwalks.cli import main

if __name__ == "__main__":
    main(prog_name="dwalks")
