//! Translates a stream of lines, and writes their k-best lists and lattices.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::input::Input;
use crate::consensus::{check_scale, default_scale};
use crate::error::{Error, Place, Result};
use crate::io::{
    check_output, check_output_folder, create_dir, process_in_order, try_write_atomically, write_atomically,
};
use crate::lattice::k_best_file::{write_alignment, write_entry, write_segmentation};
use crate::lattice::{Candidate, Lattice, Segment};
use crate::model::Weights;
use crate::records::{Event, Monitor, Observer, stage};
use crate::search::Decoded;
use crate::storage::catch_damage;
use crate::text::Sentence;
use crate::translator::{Alternative, Plan, Translation, Translator, TranslatorOptions};

/// How to translate, and which files to write on the way.
#[derive(Clone, Debug, Default)]
pub struct DecodeOptions {
    /// The weights and the search settings.
    pub translator: TranslatorOptions,
    /// The k-best file, if one is wanted.
    pub k_best: Option<KBestOutput>,
    /// The folder of lattices, if one is wanted.
    pub lattices: Option<LatticeOutput>,
    /// The start of each line's translation, if translations are to be completed.
    pub prefixes: Option<Input>,
}

/// The k-best list of each line.
#[derive(Clone, Debug)]
pub struct KBestOutput {
    /// The file to write them to, in Moses' format. Each [`DecodedLine`] has its list in any case.
    pub path: Option<PathBuf>,
    /// The most entries for each line.
    pub size: usize,
    /// Whether to list every derivation, and not only the best of each string.
    pub all_derivations: bool,
    /// Whether to add each entry's phrase spans to the file.
    pub segmentation: bool,
    /// Whether to add each entry's word alignment to the file.
    pub alignment: bool,
}

impl KBestOutput {
    /// A file of distinct translations, with no added fields.
    pub fn new(path: impl Into<PathBuf>, size: usize) -> Self {
        Self { path: Some(path.into()), size, all_derivations: false, segmentation: false, alignment: false }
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
#[derive(Debug, Serialize)]
pub struct DecodedLine {
    /// Its translation.
    #[serde(flatten)]
    pub translation: Translation,
    /// Its k-best list, if one was asked for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub k_best: Vec<ScoredText>,
    /// The ways to go on from its prefix, if it has one.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub alternatives: Vec<Alternative>,
    /// Says so if the line is too long to be searched. It is then passed on as it is, so that no other line
    /// loses its place.
    #[serde(skip)]
    pub failure: Option<Error>,
}

/// An entry of a k-best list.
#[derive(Debug, Serialize)]
pub struct ScoredText {
    /// The translation.
    #[serde(rename = "translation")]
    pub text: String,
    /// Its model score.
    pub score: f64,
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
    if plan.description.features.iter().any(|spec| spec.rescorer.is_some()) {
        return Err(Error::Refused("a scorer works in batches; use `Translator::translate_batch`".into()));
    }
    if let Some(k_best) = &options.k_best {
        Translator::check_k_best(k_best.size)?;
    }
    let k_best_path = options.k_best.as_ref().and_then(|k_best| k_best.path.as_deref());
    if let Some(path) = k_best_path {
        let tables = plan.description.features.iter().filter_map(|feature| feature.path.as_ref());
        let inputs = tables.chain(input.path()).chain(&options.translator.weights_file).chain([&model]);
        check_output(path, inputs)?;
    }
    let line_count = count_lines(input)?;
    let prefixes = Prefixes::read(options, line_count)?;
    if let Some(lattices) = &options.lattices {
        lattices.prepare()?;
    }
    let translator = Translator::load(plan)?;
    translator.send_notes(monitor);
    if prefixes.is_some() {
        translator.check_can_complete()?;
    }

    let work = |id, line: String| {
        monitor.check_cancelled()?;
        if let Some(prefixes) = &prefixes {
            return complete_line(&translator, input, id, line, prefixes.get(id)?);
        }
        catch_damage(|| decode_line(&translator, input, options, id, line))
    };
    let mut copied = 0;
    let mut line_number = 0;
    let mut decode_all = |k_best_file: &mut dyn Write, k_best_place: Place| {
        process_in_order(input.lines()?, work, |result| {
            monitor.check_cancelled()?;
            let LineOutput { line, k_best_list } = result?;
            copied += usize::from(line.failure.is_some());
            line_number += 1;
            let letters = &line.translation.unknown_letters;
            if !letters.is_empty() {
                let place = input.place().line(line_number);
                monitor.notify(&Event::Notice(&format!(
                    "{place}: the model has never seen `{letters}`, and leaves it out"
                )));
            }
            monitor.notify(&Event::Stepped);
            k_best_file.write_all(&k_best_list).map_err(|error| k_best_place.io(error))?;
            emit(line)
        })
    };
    stage(monitor, "decode", line_count, || match k_best_path {
        Some(path) => try_write_atomically(path, |file| decode_all(file, Place::file(path))),
        None => decode_all(&mut io::sink(), Place::default()),
    })?;
    if let Some(prefixes) = &prefixes {
        prefixes.check_count(line_number)?;
    }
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

/// The start of each line's translation.
struct Prefixes {
    lines: Vec<String>,
    place: Place,
}

impl Prefixes {
    fn read(options: &DecodeOptions, line_count: Option<usize>) -> Result<Option<Self>> {
        let Some(input) = &options.prefixes else { return Ok(None) };
        if options.k_best.is_some() || options.lattices.is_some() {
            return Err(Place::named("--prefix")
                .error("gives no k-best lists or lattices; --json lists alternatives"));
        }
        let prefixes = Self { lines: input.lines()?.collect::<Result<_>>()?, place: input.place() };
        if let Some(count) = line_count {
            prefixes.check_count(count)?;
        }
        Ok(Some(prefixes))
    }

    fn check_count(&self, input_lines: usize) -> Result<()> {
        if self.lines.len() == input_lines {
            return Ok(());
        }
        Err(self.place.error(format!("has {} lines, but the input has {input_lines}", self.lines.len())))
    }

    fn get(&self, id: usize) -> Result<&str> {
        let too_few = || self.place.error(format!("has {} lines, but the input has more", self.lines.len()));
        self.lines.get(id).map(String::as_str).ok_or_else(too_few)
    }
}

/// A line that cannot be completed is passed on after its prefix.
fn complete_line(
    translator: &Translator,
    input: &Input,
    id: usize,
    line: String,
    prefix: &str,
) -> Result<LineOutput> {
    let (translation, alternatives, failure) = match translator.complete(&line, prefix) {
        Ok(completion) => (completion.translation, completion.alternatives, None),
        Err(Error::Refused(cause)) => (
            Translation::copy_of(format!("{prefix}{line}")),
            Vec::new(),
            Some(input.place().line(id + 1).error(cause)),
        ),
        Err(error) => return Err(error),
    };
    Ok(LineOutput {
        line: DecodedLine { translation, k_best: Vec::new(), alternatives, failure },
        k_best_list: Vec::new(),
    })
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
    let sentence = match translator.read(&line) {
        Ok(sentence) => sentence,
        Err(Error::Refused(too_long)) => {
            let copy =
                Candidate { text: line, values: vec![0.0; weights.values.len()], ..Default::default() };
            write_entry(&mut k_best_list, id, &copy, weights);
            k_best_list.push(b'\n');
            let failure = Some(input.place().line(id + 1).error(too_long));
            let line = DecodedLine {
                translation: Translation::copy_of(copy.text),
                k_best: Vec::new(),
                alternatives: Vec::new(),
                failure,
            };
            return Ok(LineOutput { line, k_best_list });
        }
        Err(error) => return Err(error),
    };
    // One search serves the translation, the list and the lattice, unless the line is searched word by word.
    let needs_lattice = options.k_best.is_some() || options.lattices.is_some();
    let is_searched_once = needs_lattice && translator.decoder.running_text(&sentence).is_none();
    let decoded = is_searched_once.then(|| translator.decoder.search(&sentence));
    match (&options.lattices, &decoded) {
        (Some(lattices), Some(decoded)) => lattices.write(id, decoded.lattice(), weights)?,
        (Some(lattices), None) => lattices.write(id, &translator.lattice_of(&sentence), weights)?,
        (None, _) => {}
    }
    let mut k_best = Vec::new();
    if let Some(wanted) = &options.k_best {
        for ListEntry { candidate, segments } in list_entries(translator, &sentence, decoded.as_ref(), wanted)
        {
            if wanted.path.is_some() {
                write_entry(&mut k_best_list, id, &candidate, weights);
                if wanted.segmentation {
                    write_segmentation(&mut k_best_list, &segments);
                }
                if wanted.alignment {
                    write_alignment(&mut k_best_list, &segments);
                }
                k_best_list.push(b'\n');
            }
            k_best.push(ScoredText { text: candidate.text, score: candidate.score });
        }
    }
    let translation = match &decoded {
        Some(decoded) => translator.choose(decoded),
        None => translator.translate_sentence(&sentence),
    };
    Ok(LineOutput {
        line: DecodedLine { translation, k_best, alternatives: Vec::new(), failure: None },
        k_best_list,
    })
}

struct ListEntry {
    candidate: Candidate,
    /// Its phrases, if they are wanted and the line was searched as a whole.
    segments: Vec<Segment>,
}

fn list_entries(
    translator: &Translator,
    sentence: &Sentence,
    decoded: Option<&Decoded>,
    wanted: &KBestOutput,
) -> Vec<ListEntry> {
    let Some(decoded) = decoded else {
        let candidates = translator.decoder.k_best(sentence, wanted.size);
        return candidates
            .into_iter()
            .map(|candidate| ListEntry { candidate, segments: Vec::new() })
            .collect();
    };
    let lattice = decoded.lattice();
    let paths = if wanted.all_derivations { lattice.paths() } else { lattice.distinct_paths() };
    let entry = |(path, candidate)| {
        let segments =
            if wanted.segmentation || wanted.alignment { decoded.segments(&path) } else { Vec::new() };
        ListEntry { candidate, segments }
    };
    decoded.k_best_of(paths, wanted.size).into_iter().map(entry).collect()
}
