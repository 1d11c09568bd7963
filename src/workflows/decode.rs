//! Translates a stream of lines, and writes their k-best lists and lattices.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::input::Input;
use crate::consensus::{check_scale, default_scale};
use crate::error::{Error, Place, Result};
use crate::io::{
    check_output, check_output_folder, create_dir, process_in_order, try_write_atomically, write_atomically,
};
use crate::lattice::k_best_file::{write_alignment, write_entry, write_segmentation};
use crate::lattice::{Candidate, Lattice};
use crate::model::Weights;
use crate::records::{Event, Monitor, Observer, stage};
use crate::translator::{Plan, Translation, Translator, TranslatorOptions};

/// How to translate, and which files to write on the way.
#[derive(Clone, Debug, Default)]
pub struct DecodeOptions {
    /// The weights and the search settings.
    pub translator: TranslatorOptions,
    /// The k-best file, if one is wanted.
    pub k_best: Option<KBestOutput>,
    /// The folder of lattices, if one is wanted.
    pub lattices: Option<LatticeOutput>,
}

/// A file of k-best lists in Moses' format.
#[derive(Clone, Debug)]
pub struct KBestOutput {
    /// The file to write.
    pub path: PathBuf,
    /// The most entries for each line.
    pub size: usize,
    /// Whether to list every derivation, and not only the best of each string.
    pub all_derivations: bool,
    /// Whether to add each entry's phrase spans.
    pub segmentation: bool,
    /// Whether to add each entry's word alignment.
    pub alignment: bool,
}

impl KBestOutput {
    /// Lists of distinct translations, with no added fields.
    pub fn new(path: impl Into<PathBuf>, size: usize) -> Self {
        Self { path: path.into(), size, all_derivations: false, segmentation: false, alignment: false }
    }
}

/// A folder with the lattice of each line N, counted from 0: `N.fst.txt` and `N.syms` for OpenFst, and
/// `N.dot` for Graphviz.
#[derive(Clone, Debug)]
pub struct LatticeOutput {
    /// The folder, which must be new or empty.
    pub folder: PathBuf,
    /// Arcs with a lower posterior are left out. The best path always stays.
    pub least_posterior: f64,
    /// What model scores are multiplied by to give log probabilities. The default suits the size of the weights.
    pub scale: Option<f64>,
}

impl LatticeOutput {
    /// Whole lattices, with no arc left out.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into(), least_posterior: 0.0, scale: None }
    }

    /// Checks the options and makes the folder. An old folder could mix two inputs' graphs, or lose its files.
    fn prepare(&self) -> Result<()> {
        if !(0.0..=1.0).contains(&self.least_posterior) {
            return Err(Place::named("--lattice-prune").error("expected a number from 0 to 1"));
        }
        if let Some(scale) = self.scale {
            check_scale(scale).map_err(Error::Refused)?;
        }
        check_output_folder(&self.folder)?;
        if self.folder.read_dir().is_ok_and(|mut files| files.next().is_some()) {
            return Err(Place::file(&self.folder).error("is not empty; write the lattices to a new folder"));
        }
        create_dir(&self.folder)
    }

    fn write(&self, id: usize, lattice: &Lattice, weights: &Weights) -> Result<()> {
        let scale = self.scale.unwrap_or_else(|| default_scale(weights));
        let lattice = lattice.pruned(scale, self.least_posterior);
        write_atomically(&self.folder.join(format!("{id}.fst.txt")), |out| lattice.write_fst(out))?;
        write_atomically(&self.folder.join(format!("{id}.syms")), |out| lattice.write_symbols(out))?;
        write_atomically(&self.folder.join(format!("{id}.dot")), |out| lattice.write_dot(out, scale))
    }
}

/// What became of one line of the input.
#[derive(Debug)]
pub enum DecodedLine {
    /// It was translated.
    Translated(Translation),
    /// It is too long to be searched. It is passed on as it is, so that no other line loses its place.
    Copied {
        /// The line.
        line: String,
        /// Where it stands, and how long it is.
        cause: Error,
    },
}

impl DecodedLine {
    /// The line of the output.
    pub fn text(&self) -> &str {
        match self {
            Self::Translated(translation) => &translation.text,
            Self::Copied { line, .. } => line,
        }
    }
}

/// Translates the lines of `input` in parallel, and gives each to `emit` in order as soon as it is ready.
///
/// Memory does not grow with the input. If any line was copied, the result is an error once all lines are
/// done. The stage `decode` knows its number of steps unless the input is a stream. Call this from outside
/// rayon's threads, since it waits for them.
pub fn decode(
    model: impl AsRef<Path>,
    input: &Input,
    options: &DecodeOptions,
    monitor: &Monitor,
    mut emit: impl FnMut(DecodedLine) -> Result<()>,
) -> Result<()> {
    let model = model.as_ref().to_owned();
    let plan = Plan::read(&model, &options.translator)?;
    if let Some(k_best) = &options.k_best {
        Translator::check_k_best(k_best.size)?;
        let tables = plan.description.features.iter().filter_map(|feature| feature.path.as_ref());
        let inputs = tables.chain(input.path()).chain(&options.translator.weights_file).chain([&model]);
        check_output(&k_best.path, inputs)?;
    }
    let line_count = count_lines(input)?;
    if let Some(lattices) = &options.lattices {
        lattices.prepare()?;
    }
    let translator = Translator::load(plan)?;

    let work = |id, line| {
        monitor.check_cancelled()?;
        decode_line(&translator, input, options, id, line)
    };
    let mut copied = 0;
    let mut decode_all = |k_best_file: &mut dyn Write, k_best_place: Place| {
        process_in_order(input.lines()?, work, |result| {
            monitor.check_cancelled()?;
            let LineOutput { line, k_best_list } = result?;
            copied += usize::from(matches!(line, DecodedLine::Copied { .. }));
            monitor.notify(&Event::Stepped);
            k_best_file.write_all(&k_best_list).map_err(|error| k_best_place.io(error))?;
            emit(line)
        })
    };
    stage(monitor, "decode", line_count, || match &options.k_best {
        Some(k_best) => {
            try_write_atomically(&k_best.path, |file| decode_all(file, Place::file(&k_best.path)))
        }
        None => decode_all(&mut io::sink(), Place::default()),
    })?;
    if copied > 0 {
        return Err(input.place().error(format!("lines that are copied, not translated: {copied}")));
    }
    Ok(())
}

/// The number of lines, unless the input can be read only once. Counting finds a file's faults early.
fn count_lines(input: &Input) -> Result<Option<usize>> {
    match input {
        Input::Lines(lines) => Ok(Some(lines.len())),
        Input::File(path) if path.is_file() || !path.exists() => {
            input.lines()?.try_fold(0, |count, line| line.map(|_| count + 1)).map(Some)
        }
        _ => Ok(None),
    }
}

struct LineOutput {
    line: DecodedLine,
    /// The line's part of the k-best file.
    k_best_list: Vec<u8>,
}

fn decode_line(
    translator: &Translator,
    input: &Input,
    options: &DecodeOptions,
    id: usize,
    line: String,
) -> Result<LineOutput> {
    let weights = translator.weights();
    let mut k_best_list = Vec::new();
    let source = match translator.tokenize(&line) {
        Ok(source) => source,
        Err(too_long) => {
            let copy =
                Candidate { text: line, values: vec![0.0; weights.values.len()], ..Default::default() };
            write_entry(&mut k_best_list, id, &copy, weights);
            k_best_list.push(b'\n');
            let cause = input.place().line(id + 1).error(too_long);
            return Ok(LineOutput { line: DecodedLine::Copied { line: copy.text, cause }, k_best_list });
        }
    };
    if options.k_best.is_none() && options.lattices.is_none() {
        let translation = translator.translate_tokens(source);
        return Ok(LineOutput { line: DecodedLine::Translated(translation), k_best_list });
    }

    let decoded = translator.search(&source);
    let lattice = decoded.lattice();
    if let Some(lattices) = &options.lattices {
        lattices.write(id, lattice, weights)?;
    }
    let mut first_entry = None;
    if let Some(k_best) = &options.k_best {
        let paths = if k_best.all_derivations { lattice.paths() } else { lattice.distinct_paths() };
        for (path, entry) in decoded.k_best_of(paths, k_best.size) {
            write_entry(&mut k_best_list, id, &entry, weights);
            if k_best.segmentation {
                write_segmentation(&mut k_best_list, &decoded.segments(&path));
            }
            if k_best.alignment {
                write_alignment(&mut k_best_list, &decoded.segments(&path));
            }
            k_best_list.push(b'\n');
            first_entry.get_or_insert((path, entry));
        }
    }
    Ok(LineOutput { line: DecodedLine::Translated(translator.choose(&decoded, first_entry)), k_best_list })
}
