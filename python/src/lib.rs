//! The native part of the Python package. It converts arguments, calls the library, and converts the results.
//!
//! Users call the functions in `python/beamtune`, which have the types and the documentation. Records cross the
//! border as JSON text, and options as dictionaries in which `None` stands for the library's default.
//!
//! | File | Question |
//! |---|---|
//! | `convert` | How do errors, records, weights and texts cross the border? |
//! | `call` | How does long work run while Python shows progress and listens for Ctrl-C? |
//! | `pool` | How does the pool become NumPy arrays? |
//! | `own_code` | How does a Python function become an optimizer, a metric or a scorer? |
//! | `align`, `lists`, `translator`, `tuner`, `experiment` | What does Python call? |

mod align;
mod call;
mod convert;
mod experiment;
mod lists;
mod own_code;
mod pool;
mod translator;
mod tuner;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::align::align;
    #[pymodule_export]
    use crate::convert::InputError;
    #[pymodule_export]
    use crate::experiment::{
        Experiment, command, compare, init, render_table, scorer_feature, set_cluster_program, table_cells,
        train,
    };
    #[pymodule_export]
    use crate::lists::{combine, minimum_risk, read_lines, rerank_file, rerank_lists, score};
    #[pymodule_export]
    use crate::pool::PoolData;
    #[pymodule_export]
    use crate::translator::{Lattice, Translation, Translator};
    #[pymodule_export]
    use crate::tuner::Tuner;

    #[pymodule_export]
    const OWN_PREFIX: &str = beamtune::OWN_PREFIX;
    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
