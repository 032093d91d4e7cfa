"""Sending a run's measurements to a CSV file, TensorBoard or Weights & Biases."""

import csv
import io
import os
import zlib
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from tttac.storage.checkpoint import Checkpoint
from tttac.storage.files import (
    check_writable,
    explained,
    move_over,
    temporary_names,
    write_atomically,
)
from tttac.storage.history import COLUMNS, TOTALS, History
from tttac.support.errors import NameTakenError, UserError, quoted
from tttac.support.extras import require
from tttac.support.paths import typed_path

Row = dict[str, float]
Writer = Callable[[Row], object]


class _LoggedRun(NamedTuple):
    name: str
    run_id: str
    start: Checkpoint
    resume: bool
    overwrite: bool

    def wrote(self, logged: Sequence[Row]) -> bool:
        """Whether a log is this run's. After a kill, it may go further than the last save."""
        history = self.start.history
        updates = [row["updates"] for row in history.rows]
        shared = [row for row in logged if row["updates"] <= history.latest.get("updates", -1)]
        for row in shared:
            # A long history is thinned, so a logged row may fall between two of its rows.
            before = max(bisect_right(updates, row["updates"]) - 1, 0)
            after = bisect_left(updates, row["updates"])
            for total in TOTALS:
                least = history.rows[before][total]
                most = history.rows[after][total]
                if not least * (1 - 1e-5) <= row[total] <= most * (1 + 1e-5):
                    return False
        return any(row["updates"] > 0 for row in shared)

    def rows_to_keep(self, path: Path, logged: Sequence[Row]) -> list[Row]:
        """The rows of an existing log that this run continues. Any other log is refused."""
        if not logged or self.overwrite:
            return []
        if not self.resume:
            raise NameTakenError(f"the log {quoted(path)} already exists")
        if not self.wrote(logged):
            raise UserError(f"{quoted(path)} is the log of another run: name a new log")
        return [row for row in logged if row["updates"] <= self.start.counters.updates]


def _rows_after(kept: Sequence[Row], rows: Sequence[Row]) -> list[Row]:
    last_kept = kept[-1]["updates"] if kept else -1
    return [row for row in rows if row["updates"] > last_kept]


def _check_permission(path: Path) -> None:
    if path.exists() and not os.access(path, os.W_OK):
        raise UserError(f"cannot write the log {quoted(path)}: permission denied")


def _free_path_beside(path: Path, suffix: str = "") -> Path:
    names = temporary_names(path.name.removesuffix(suffix))
    paths = (path.with_name(name + suffix) for name in names)
    return next(candidate for candidate in paths if not os.path.lexists(candidate))


class _CsvLog:
    def __init__(self, path: Path, run: _LoggedRun) -> None:
        self._path = path
        self.temporary_path: Path | None = None
        with explained("read the log", path):
            check_writable(path, overwrite=True)
            _check_permission(path.parent)
            _check_permission(path)
            is_empty = not path.exists() or not path.stat().st_size
            check_writable(path, overwrite=is_empty or run.resume or run.overwrite)
            self._kept: list[Row] = []
            if not is_empty and not run.overwrite:
                self._kept = run.rows_to_keep(path, self._read())
        self._replaces_a_log = run.overwrite and not is_empty

    def _read(self) -> list[Row]:
        try:
            with self._path.open(encoding="utf-8-sig") as file:
                heading, *lines = (line for line in file if line.strip(", \n"))
            names = [name.strip() for name in next(csv.reader([heading]))]
            if not set(TOTALS) <= set(names) <= set(COLUMNS):
                raise ValueError
            # After a power cut, the last line may be incomplete.
            complete_lines = [line for line in lines if line.endswith("\n")]
            return [_read_row(names, cells) for cells in csv.reader(complete_lines)]
        except (ValueError, csv.Error):
            raise UserError(f"{quoted(self._path)} is not a tttac log: name a new log") from None

    @contextmanager
    def opened(self, earlier: Sequence[Row]) -> Iterator[Writer]:
        text = io.StringIO()
        writer = csv.DictWriter(text, COLUMNS, extrasaction="ignore", lineterminator="\n")
        writer.writeheader()
        writer.writerows([*self._kept, *_rows_after(self._kept, earlier)])
        path = self._path
        if self._replaces_a_log:
            path = _free_path_beside(path, path.suffix)
        write_atomically(path, text.getvalue().encode(), like=self._path)
        if self._replaces_a_log:
            self.temporary_path = path
        yield self._append

    def _append(self, row: Row) -> None:
        path = self.temporary_path or self._path
        with explained("write the log", path), path.open("a", newline="") as file:
            csv.DictWriter(file, COLUMNS, lineterminator="\n").writerow(row)

    def finish(self) -> None:
        if self.temporary_path:
            move_over(self.temporary_path, self._path)
            self.temporary_path = None


def _read_row(names: Sequence[str], cells: Sequence[str]) -> Row:
    """Raises ValueError if a cell is not a number, or a total is empty."""
    row: Row = {}
    for name, text in zip(names, cells, strict=True):
        if text.strip() or name in TOTALS:
            row[name] = int(text) if text.isdigit() else float(text)
    return row


class _TensorBoardLog:
    def __init__(self, folder: Path, run: _LoggedRun) -> None:
        require("tensorboard", "logging to tensorboard")
        self._folder = folder
        with explained("write the log", folder):
            nearest = next(path for path in (folder, *folder.parents) if path.exists())
            if not nearest.is_dir():
                raise UserError(f"cannot write the log in {quoted(nearest)}: it is not a folder")
            _check_permission(nearest)
            # Events that another program wrote to the same folder are left alone.
            ours = [file for file in folder.glob("*tfevents*") if _read_events(file)]
            self._kept = run.rows_to_keep(folder, _read_events(folder) if ours else [])
        self._replaced = ours if run.overwrite else []
        self.temporary_path: Path | None = None

    @contextmanager
    def opened(self, earlier: Sequence[Row]) -> Iterator[Writer]:
        from torch.utils.tensorboard import SummaryWriter

        def write(row: Row) -> None:
            with explained("write the log", self._folder):
                for name, value in row.items():
                    writer.add_scalar(name, value, int(row["updates"]))
                writer.flush()

        # From this step on, TensorBoard drops what a killed run logged after its last save.
        restart = int(self._kept[-1]["updates"]) + 1 if self._kept else None
        with explained("write the log", self._folder):
            folder = _free_path_beside(self._folder) if self._replaced else self._folder
            writer = SummaryWriter(str(folder), purge_step=restart)
        if self._replaced:
            self.temporary_path = folder
        with writer:
            for row in _rows_after(self._kept, earlier):
                write(row)
            yield write

    def finish(self) -> None:
        if not self.temporary_path:
            return
        with explained("write the log", self._folder):
            for file in list(self.temporary_path.iterdir()):
                move_over(file, self._folder / file.name)
            for file in self._replaced:
                file.unlink(missing_ok=True)
            self.temporary_path.rmdir()
        self.temporary_path = None


def _read_events(path: Path) -> list[Row]:
    """The totals that tttac logged to an event file, or to a folder of them."""
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    events = EventAccumulator(str(path), {"scalars": 0}).Reload()
    if not set(TOTALS) <= set(events.Tags()["scalars"]):
        return []
    rows: dict[int, Row] = defaultdict(dict)
    for total in TOTALS:
        for event in events.Scalars(total):
            rows[event.step][total] = event.value
    # TensorBoard stores values as float32, so the exact update is taken from the step.
    complete_steps = sorted(step for step, row in rows.items() if len(row) == len(TOTALS))
    return [rows[step] | {"updates": step} for step in complete_steps]


@contextmanager
def _wandb_explained() -> Iterator[None]:
    import wandb

    try:
        yield
    except wandb.Error as error:
        raise UserError(f"wandb: {' '.join(str(error).split())}") from None


class _WandbLog:
    def __init__(self, project: str, run: _LoggedRun) -> None:
        require("wandb", "logging to wandb")
        import wandb

        self._project = project
        self._run = run
        with _wandb_explained():
            wandb.Settings(project=project)  # This refuses a bad name.
            if wandb.run is None:
                wandb.login()

    @contextmanager
    def opened(self, earlier: Sequence[Row]) -> Iterator[Writer]:
        import wandb

        run = self._run
        # A copied profile has the same run id, so the name is part of wandb's id too.
        name_hash = zlib.crc32(run.name.encode())
        with _wandb_explained():
            remote = wandb.init(
                project=self._project,
                name=run.name,
                id=f"{run.run_id}-{name_hash:08x}",
                resume="allow",
                reinit="create_new",  # A run that the caller has open stays open.
                config=run.start.settings.in_effect(),
            )
        with remote:
            first_free_step = remote.step

            def write(row: Row) -> None:
                if row["updates"] >= first_free_step:
                    remote.log(row, step=int(row["updates"]))

            if not run.resume:
                for row in earlier:
                    write(row)
            yield write


def _read_target(target: object, name: str) -> tuple[str, str]:
    """The kind of log, and where it goes."""
    text = os.fspath(target).strip() if isinstance(target, str | os.PathLike) else repr(target)
    kind, _, where = text.partition(":")
    kind = kind.strip().lower()
    where = where.strip()
    default_places = {"csv": f"{name}.csv", "tensorboard": f"runs/{name}", "wandb": "tttac"}
    if kind not in default_places and text.lower().endswith(".csv"):
        kind = "csv"
        where = text
    if kind not in default_places:
        raise UserError(
            f"log {quoted(text)}: give FILE.csv, tensorboard[:FOLDER] or wandb[:PROJECT]"
        )
    where = where or default_places[kind]
    if kind != "wandb":
        where = os.path.realpath(typed_path(where))
    return kind, where


class Logs(ExitStack):
    """A run's logs. Every target is checked at once, but none is changed before the first update.

    A target is `FILE.csv`, `csv`, `tensorboard[:FOLDER]` or `wandb[:PROJECT]`. A log that
    replaces another is written beside it, as `FILE-new.csv` or `FOLDER-new`, until `finish`.
    """

    def __init__(
        self,
        targets: Sequence[object],
        name: str,
        start: Checkpoint,
        *,
        run_id: str,
        resume: bool = False,
        overwrite: bool = False,
    ) -> None:
        super().__init__()
        run = _LoggedRun(name, run_id, start, resume, overwrite)
        places = dict.fromkeys(_read_target(target, name) for target in targets)
        in_files: list[_CsvLog | _TensorBoardLog] = []
        for kind, where in places:
            if kind == "csv":
                in_files.append(_CsvLog(Path(where), run))
            elif kind == "tensorboard":
                in_files.append(_TensorBoardLog(Path(where), run))
        remote = [_WandbLog(where, run) for kind, where in places if kind == "wandb"]
        # A remote log is the likeliest to fail, so it is opened before any file is changed.
        self._unopened: list[_CsvLog | _TensorBoardLog | _WandbLog] = [*remote, *in_files]
        self._in_files = in_files
        self._writers: list[Writer] = []
        self._earlier: History = start.history
        self._first_update = start.counters.updates + 1

    def write(self, row: Row) -> None:
        if row["updates"] < self._first_update:
            self._earlier = self._earlier.with_row(row)
            return
        while self._unopened:
            log = self._unopened.pop(0)
            self._writers.append(self.enter_context(log.opened(self._earlier.rows)))
        for write in self._writers:
            write(row)

    def temporary_paths(self) -> list[Path]:
        return [log.temporary_path for log in self._in_files if log.temporary_path]

    def finish(self) -> None:
        """Close the logs, and put each in the place of the one that it replaces."""
        self.close()
        for log in self._in_files:
            log.finish()
