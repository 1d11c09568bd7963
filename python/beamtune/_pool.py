"""The pool of candidates, as an optimizer sees it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray
    from scipy.sparse import csr_array

    from ._native import PoolData

    Features: TypeAlias = NDArray[np.float32] | csr_array[np.float32]


class Pool:
    """Every candidate translation that tuning has seen, with one row for each in a few read-only arrays.

    The rows of one sentence are adjacent. `pool[i]` is the `CandidateList` of sentence `i`, and iterating over the
    pool gives all of them. Sentences that are held out are not in it.
    """

    names: list[str]
    """The name of each weight: first the dense ones, and then the sparse ones."""
    weights: NDArray[np.float64]
    """The current weights, in the order of `names`."""
    free: NDArray[np.bool_]
    """Which weights are learned. The others are frozen, or their features tell no candidates apart."""
    offsets: NDArray[np.int64]
    """The rows of sentence `i` are those from `offsets[i]` up to `offsets[i + 1]`."""
    dense: NDArray[np.float32]
    """The values of the dense features."""
    statistics: NDArray[np.float32]
    """The metric's statistics. Add up one row of each sentence, and `corpus_score` turns the sum into a score."""
    gains: NDArray[np.float64]
    """Each candidate's smoothed sentence score, times `sign`. So higher is better under every metric."""
    metric: str
    """The metric's name."""
    sign: float
    """1 if a higher score is better, and -1 under an error rate."""
    seed: int
    """A seed for random numbers, which follows from the run's seed and differs in each iteration."""

    def __init__(self, parts: dict[str, Any]) -> None:
        import numpy as np

        self._data: PoolData = parts["data"]
        self._sparse_parts = parts["sparse"]
        self.names = parts["names"]
        self.metric = parts["metric"]
        self.sign = parts["sign"]
        self.seed = parts["seed"]
        self.weights = parts["weights"]
        self.offsets = parts["offsets"]
        self.gains = parts["gains"]
        self.dense = parts["features"].reshape(len(self.gains), parts["dense_count"])
        self.statistics = parts["statistics"].reshape(len(self.gains), parts["statistic_count"])
        self.free = np.zeros(len(self.names), dtype=np.bool_)
        self.free[parts["free"]] = True
        for array in (self.weights, self.offsets, self.gains, self.dense, self.statistics, self.free):
            array.flags.writeable = False

    @cached_property
    def sparse(self) -> csr_array[np.float32]:
        """The values of the sparse features, minus those of the sentence's first candidate.

        Only differences within a sentence decide which candidate wins, and few of them are not 0.
        """
        from scipy.sparse import csr_array

        parts = self._sparse_parts
        shape = (len(self.gains), len(self.names) - self.dense.shape[1])
        return csr_array((parts["data"], parts["indices"], parts["indptr"]), shape=shape)

    @cached_property
    def features(self) -> Features:
        """A column for each weight, so `features @ weights` gives the model scores.

        It is `dense` itself, unless there are sparse features. Then it is `dense` and `sparse` in SciPy's form.
        """
        if len(self.names) == self.dense.shape[1]:
            return self.dense
        from scipy.sparse import csr_array, hstack

        return csr_array(hstack([csr_array(self.dense), self.sparse], format="csr"))

    def winners(self, weights: ArrayLike) -> NDArray[np.int64]:
        """The row of each sentence that has the highest model score. A tie goes to the first."""
        import numpy as np

        if not len(self.gains):
            raise ValueError("the pool is empty; decode and merge first")
        scores = self.features @ np.asarray(weights, dtype=np.float64)
        starts = self.offsets[:-1]
        highest = np.repeat(np.maximum.reduceat(scores, starts), np.diff(self.offsets))
        rows = np.flatnonzero(scores == highest)
        winners: NDArray[np.int64] = rows[np.searchsorted(rows, starts)]
        return winners

    def score(self, weights: ArrayLike) -> float:
        """The corpus score of the winners under these weights."""
        return self.corpus_score(self.statistics[self.winners(weights)].sum(axis=0, dtype="float64"))

    def corpus_score(self, statistics: ArrayLike) -> float:
        """The score of one sum of statistics."""
        import numpy as np

        return float(self.corpus_scores(np.asarray(statistics).reshape(1, -1))[0])

    def corpus_scores(self, statistics: ArrayLike) -> NDArray[np.float64]:
        """The score of each row of a matrix of such sums."""
        import numpy as np

        return self._data.scores(np.ascontiguousarray(statistics, dtype=np.float64))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, sentence: int) -> CandidateList:
        sentence = range(len(self))[sentence]
        return CandidateList(self, slice(int(self.offsets[sentence]), int(self.offsets[sentence + 1])))

    def __iter__(self) -> Iterator[CandidateList]:
        return (self[sentence] for sentence in range(len(self)))

    def __repr__(self) -> str:
        return f"<Pool of {len(self.gains)} candidates for {len(self)} sentences, with {len(self.names)} weights>"


class CandidateList:
    """The candidates of one sentence, in the order of their arrival. Its dense arrays are views of the pool's."""

    rows: slice
    """Its rows in the pool's arrays."""

    def __init__(self, pool: Pool, rows: slice) -> None:
        self._pool = pool
        self.rows = rows

    @property
    def features(self) -> Features:
        """Its rows of `Pool.features`."""
        return self._pool.features[self.rows]

    @property
    def statistics(self) -> NDArray[np.float32]:
        """Its rows of `Pool.statistics`."""
        return self._pool.statistics[self.rows]

    @property
    def gains(self) -> NDArray[np.float64]:
        """Its part of `Pool.gains`."""
        return self._pool.gains[self.rows]

    @property
    def texts(self) -> Sequence[str]:
        """The translations."""
        return self._pool._data.texts(self.rows.start, self.rows.stop)

    def __len__(self) -> int:
        return len(self.gains)

    def __repr__(self) -> str:
        return f"<CandidateList of {len(self)} candidates>"
