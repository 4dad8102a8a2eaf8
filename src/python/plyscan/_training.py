"""Turns the rows of `moves` into the arrays for training a model."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from . import _native

if TYPE_CHECKING:
    import numpy.typing
    import pyarrow

    Array = numpy.typing.NDArray[Any]

# The native rows begin with these columns, whose planes are packed as bitboards.
_PLANES, _COUNTERS, _MOVE, _LEGAL, _FIRST_FURTHER = range(5)
# `shuffle=True` mixes so many rows at a time.
_USUAL_SHUFFLE = 100_000


class TrainingBatches:
    """Batches of arrays, computed while they are read. Each pass shuffles in another order."""

    def __init__(
        self, rows: _native.NativeResult, batch_size: int, shuffle: int, seed: int
    ) -> None:
        if batch_size < 1 or shuffle < 0:
            raise ValueError("batch_size must be at least 1, and shuffle at least 0")
        self._rows = rows
        self._batch_size = batch_size
        self._shuffle = _USUAL_SHUFFLE if shuffle is True else shuffle
        self._seed = seed
        self._passes = 0

    def __iter__(self) -> Iterator[dict[str, Array]]:
        import numpy

        random = numpy.random.default_rng([self._seed, self._passes])
        self._passes += 1
        for rows in self._runs():
            order = random.permutation(len(rows)) if self._shuffle else numpy.arange(len(rows))
            for first in range(0, len(rows), self._batch_size):
                yield _arrays(rows.take(order[first : first + self._batch_size]))

    def _runs(self) -> Iterator[pyarrow.RecordBatch]:
        """Yield the rows that are mixed at a time. All but the last run fill whole batches."""
        import pyarrow

        size = -(-max(self._shuffle, 1) // self._batch_size) * self._batch_size
        reader = pyarrow.RecordBatchReader.from_stream(self._rows)
        waiting = reader.schema.empty_table()
        for batch in reader:
            if batch.column(_MOVE).null_count:
                batch = batch.filter(batch.column(_MOVE).is_valid())
            waiting = pyarrow.concat_tables([waiting, pyarrow.Table.from_batches([batch])])
            while len(waiting) >= size:
                yield _in_one_piece(waiting.slice(0, size))
                waiting = waiting.slice(size)
        if len(waiting):
            yield _in_one_piece(waiting)


def _in_one_piece(table: pyarrow.Table) -> pyarrow.RecordBatch:
    import pyarrow

    columns = [column.combine_chunks() for column in table.columns]
    return pyarrow.RecordBatch.from_arrays(columns, schema=table.schema)


def _arrays(rows: pyarrow.RecordBatch) -> dict[str, Array]:
    """Unpack rows that have just been taken, so that their buffers begin with the first of them."""
    import numpy

    def bytes_of(place: int) -> Array:
        column = rows.column(place)
        count = len(rows) * column.type.byte_width
        return numpy.frombuffer(column.buffers()[1], numpy.uint8, count).reshape(len(rows), -1)

    def bits_of(place: int) -> Array:
        return numpy.unpackbits(bytes_of(place), axis=1, bitorder="little")

    planes = numpy.hstack([bits_of(_PLANES), bytes_of(_COUNTERS).repeat(64, axis=1)])
    arrays = {
        "planes": planes.reshape(len(rows), -1, 8, 8),
        "move_index": rows.column(_MOVE).to_numpy().astype(numpy.int64),
        "legal": bits_of(_LEGAL).view(numpy.bool_),
    }
    for name in rows.schema.names[_FIRST_FURTHER:]:
        arrays[name] = rows.column(name).to_numpy(zero_copy_only=False, writable=True)
    return arrays
