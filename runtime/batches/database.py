"""The sessions' records as one DuckDB file, and a Parquet file for each of its tables. All can be made again."""

import json
import tempfile
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Union, get_args, get_origin

import duckdb

from tablestage.config.errors import UserError
from tablestage.runtime.batches.code import Code
from tablestage.runtime.batches.comparing import Comparison, Mean, Measure, comparisons, means, measures_of
from tablestage.runtime.batches.folder import Folder
from tablestage.runtime.batches.manifest import Variant
from tablestage.runtime.batches.metrics import measured_by
from tablestage.runtime.batches.records import TABLES, Metric, Row, Summary

CONFIG: dict[str, Any] = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
BY_SESSION: dict[str, type[Row]] = {"sessions": Summary, **TABLES, "metrics": Metric, "measures": Measure}
ALL_TABLES: dict[str, type[Row]] = {"conditions": Variant, **BY_SESSION, "means": Mean, "comparisons": Comparison}

_TYPES: dict[object, str] = {
    int: "BIGINT",
    float: "DOUBLE",
    bool: "BOOLEAN",
    list[int]: "BIGINT[]",
    list[str]: "TEXT[]",
}
_KEYS = {"session": ("TEXT", "Its condition and seed, as in `c1-s7`. It also names the session's world.")}
_POSITION = {"position": ("BIGINT", "The row's place among its session's, from 1.")}


def columns_of(table: str) -> dict[str, tuple[str, str]]:
    """Each column's type and comment."""
    fields = ALL_TABLES[table].model_fields
    own = {name: (_sql_type(field.annotation), field.description or "") for name, field in fields.items()}
    return (_KEYS if table in BY_SESSION else {}) | (_POSITION if table in TABLES else {}) | own


def query(folder: Folder, sql: str, *values: object) -> list[dict[str, Any]]:
    if not folder.database.exists():
        raise UserError(f"The batch in {folder.path} was interrupted. Run it again to finish it.")
    # Attached, because DuckDB won't connect to a file that a notebook already has open with other options.
    with duckdb.connect(config=CONFIG) as db:
        try:
            db.execute(f"ATTACH {_quoted(folder.database)} AS batch (READ_ONLY); USE batch")
        except duckdb.Error as error:
            mend = "If you have it open, close it, or open it with read_only=True."
            raise UserError(f"Can't open {folder.database} ({str(error).splitlines()[0]}). {mend}") from None
        names = [column[0] for column in db.execute(sql, values).description]
        return [dict(zip(names, row, strict=True)) for row in db.fetchall()]


def write_tables(folder: Folder, metrics: Sequence[Code]) -> None:
    (parquet := folder.path / "tables").mkdir(exist_ok=True)
    for stale in folder.path.glob(".batch.duckdb*"):
        stale.unlink()
    partial = folder.path / ".batch.duckdb"
    # The rows go by way of files, so that memory doesn't grow with the batch.
    with tempfile.TemporaryDirectory(prefix="tablestage-") as scratch:
        _spill(folder, metrics, Path(scratch))
        with duckdb.connect(partial, config=CONFIG | {"threads": 1, "temp_directory": scratch}) as db:
            for table, row in ALL_TABLES.items():
                columns = columns_of(table)
                types = {name: kind for name, (kind, _) in columns.items()}
                source = f"read_json({_quoted(Path(scratch, table))}, format = 'newline_delimited', columns = {types})"
                db.execute(f"CREATE TABLE {table} AS FROM {source}")
                db.execute(f"COMMENT ON TABLE {table} IS {_quoted(row.__doc__)}")
                for name, (_, comment) in columns.items():
                    db.execute(f'COMMENT ON COLUMN {table}."{name}" IS {_quoted(comment)}')
                target = _quoted(parquet / f"{table}.parquet")
                db.execute(f"COPY {table} TO {target} (FORMAT parquet, COMPRESSION zstd, ROW_GROUP_SIZE 8192)")
    partial.replace(folder.database)


def _spill(folder: Folder, metrics: Sequence[Code], scratch: Path) -> None:
    manifest, measured = folder.manifest(), list[Measure]()
    with ExitStack() as stack:
        files = {table: stack.enter_context((scratch / table).open("w", encoding="utf-8")) for table in ALL_TABLES}

        def write(table: str, rows: Iterable[Row], session: str = "") -> None:
            for position, row in enumerate(rows, 1):
                keys = json.dumps({"session": session, "position": position})
                files[table].write(f"{keys[:-1]}, {row.model_dump_json()[1:]}\n")

        for session in folder.sessions():
            own = measured_by(metrics, session)
            measured += (measures := measures_of(session, own))
            write("metrics", own, session.id)
            write("sessions", [session.summary], session.id)
            write("measures", measures, session.id)
            for table in TABLES:
                write(table, getattr(session, table), session.id)
        write("conditions", manifest.conditions)
        write("means", means(measured))
        write("comparisons", comparisons(measured, manifest.conditions))


def _sql_type(annotation: Any) -> str:
    if get_origin(annotation) in (Union, UnionType):
        (annotation,) = (each for each in get_args(annotation) if each is not NoneType)
    return _TYPES.get(annotation) or ("JSON" if get_origin(annotation) in (dict, list) else "TEXT")


def _quoted(text: object) -> str:
    return "'{}'".format(str(text).replace("'", "''"))
