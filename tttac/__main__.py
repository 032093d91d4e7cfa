import sys

if __name__ == "__main__":
    # `python -m` puts the working folder first, where a student's `random.py` would be imported.
    if not sys.flags.safe_path:
        del sys.path[0]

    from tttac.cli.main import main

    main()
