//! Lays the pool out as a few flat arrays, with one row for each candidate of any sentence.

use beamtune::metrics::Scorer;
use beamtune::tune::Task;
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray2};
use pyo3::exceptions::{PyIndexError, PyValueError};
use pyo3::prelude::*;
use rand::RngExt;
use rayon::prelude::*;

/// The parts of the pool that are not arrays of numbers.
#[pyclass(frozen, module = "beamtune._native")]
pub struct PoolData {
    scorer: Scorer,
    /// The texts of all candidates, end to end.
    texts: String,
    /// Where each text starts, and where the last one ends.
    text_starts: Vec<usize>,
}

#[pymethods]
impl PoolData {
    /// The texts of the rows from `start` up to `end`.
    fn texts(&self, start: usize, end: usize) -> PyResult<Vec<&str>> {
        let starts =
            self.text_starts.get(start..=end).ok_or_else(|| PyIndexError::new_err("no such rows"))?;
        Ok(starts.array_windows().map(|&[from, to]| &self.texts[from..to]).collect())
    }

    /// The corpus score of each row of summed statistics.
    fn scores<'py>(&self, sums: PyReadonlyArray2<'py, f64>) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let metric = self.scorer.metric();
        let width = metric.width();
        if sums.as_array().ncols() != width {
            return Err(PyValueError::new_err(format!("{} has {width} statistics", metric.name())));
        }
        let scores: Vec<f64> = sums.as_slice()?.chunks_exact(width).map(|sum| metric.score(sum)).collect();
        Ok(scores.into_pyarray(sums.py()))
    }
}

/// A vector that Python receives as a NumPy array, without a copy.
#[derive(Default)]
struct Array<T>(Vec<T>);

impl<'py, T: numpy::Element> IntoPyObject<'py> for Array<T> {
    type Target = PyArray1<T>;
    type Output = Bound<'py, Self::Target>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        // A missing NumPy is then an `ImportError`.
        py.import("numpy")?;
        Ok(self.0.into_pyarray(py))
    }
}

/// Sparse values in SciPy's compressed sparse row form.
#[derive(Default, IntoPyObject)]
struct SparseRows {
    data: Array<f32>,
    indices: Array<i64>,
    indptr: Array<i64>,
}

/// A copy of the pool, which Python receives as a dictionary. Held-out sentences are left out.
#[derive(IntoPyObject)]
pub struct PoolArrays {
    data: PoolData,
    metric: String,
    sign: f64,
    seed: u64,
    /// The label of each weight: the dense ones, and then the sparse ones.
    names: Vec<String>,
    dense_count: usize,
    statistic_count: usize,
    weights: Array<f64>,
    /// The positions of the weights that are learned.
    free: Vec<usize>,
    /// The first row of each sentence, and the number of rows.
    offsets: Array<i64>,
    features: Array<f32>,
    sparse: SparseRows,
    statistics: Array<f32>,
    gains: Array<f64>,
}

impl PoolArrays {
    pub fn new(task: &Task) -> Self {
        let pool = task.pool;
        let metric = pool.metric();
        let mut data = PoolData { scorer: pool.scorer().clone(), texts: String::new(), text_starts: vec![0] };
        let mut offsets = vec![0];
        let mut features = Vec::with_capacity(pool.size() * task.dense_count());
        let mut statistics = Vec::with_capacity(pool.size() * metric.width());
        let mut sparse = SparseRows { indptr: Array(vec![0]), ..SparseRows::default() };
        for list in pool.lists() {
            for entry in 0..list.len() {
                data.texts.push_str(list.text(entry));
                data.text_starts.push(data.texts.len());
                features.extend_from_slice(list.values(entry));
                statistics.extend_from_slice(list.statistics(entry));
                for term in list.rows().sparse(entry) {
                    sparse.data.0.push(term.value);
                    sparse.indices.0.push(term.id.into());
                }
                sparse.indptr.0.push(sparse.data.0.len() as i64);
            }
            offsets.push(data.text_starts.len() as i64 - 1);
        }
        let mut names = task.weights.labels();
        names.extend(task.sparse_names().words().map(String::from));
        Self {
            data,
            metric: metric.name(),
            sign: metric.sign(),
            seed: task.random(0).random(),
            names,
            dense_count: task.dense_count(),
            statistic_count: metric.width(),
            weights: Array(task.point.clone()),
            free: task.free.clone(),
            offsets: Array(offsets),
            features: Array(features),
            sparse,
            statistics: Array(statistics),
            gains: Array(pool.lists().par_iter().flat_map_iter(|list| list.gains(metric)).collect()),
        }
    }
}
