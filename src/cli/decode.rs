use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::consensus::Mbr;
use crate::io::{Reader, stream};
use crate::lattice::Candidate;
use crate::lattice::k_best_file::{write_alignment, write_entry, write_segmentation};
use crate::model::Weights;
use crate::search::{Decoded, Decoder, MAX_BEAM, MAX_K_BEST, System, check_length};
use crate::workflows::check_output;
use crate::{Place, Result};
use indicatif::ProgressBar;

use super::options::{LatticeOptions, MbrOptions, ModelOptions, up_to};
use super::terminal::{print, say};

/// Translate lines, each as soon as it arrives
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  beamtune decode --model model --input test.de --k-best 100 --k-best-out test.kbest"
)]
pub struct Decode {
    #[command(flatten)]
    model: ModelOptions,
    /// The text to translate [default: standard input]
    #[arg(long, value_name = "F")]
    input: Option<PathBuf>,
    /// Hypotheses kept per stack: more is slower and searches better [default: the model's, or 100]
    #[arg(long, value_name = "N", value_parser = up_to(MAX_BEAM))]
    beam: Option<usize>,
    /// Also list the K best translations of each line
    #[arg(long, value_name = "K", requires = "k_best_out", value_parser = up_to(MAX_K_BEST))]
    k_best: Option<usize>,
    /// The file for those lists
    #[arg(long, value_name = "F", requires = "k_best")]
    k_best_out: Option<PathBuf>,
    /// List every derivation, not only the best of each string
    #[arg(long, requires = "k_best")]
    all_derivations: bool,
    /// Add each entry's phrase spans to the lists
    #[arg(long, requires = "k_best")]
    segmentation: bool,
    /// Add each entry's word alignment to the lists
    #[arg(long, requires = "k_best")]
    alignment: bool,
    #[command(flatten)]
    mbr: MbrOptions,
    #[command(flatten)]
    lattices: LatticeOptions,
}

impl Decode {
    pub fn execute(self) -> Result<()> {
        let (description, weights) = self.model.read()?;
        if let Some(path) = &self.k_best_out {
            let tables = description.features.iter().filter_map(|spec| spec.path.as_ref());
            check_output(
                path,
                tables.chain(&self.input).chain(&self.model.weights).chain([&self.model.model]),
            )?;
        }
        let bar = progress_bar(self.input.as_deref())?;
        let mbr = self.mbr.read()?;
        self.lattices.prepare()?;
        let system = System::load(description)?;
        let decoder = Decoder::new(&system, &weights, self.beam.unwrap_or(system.default_beam()))?;

        let input = self.input.as_deref().map_or(Place::named("standard input"), Place::file);
        let work = |id, line: String| {
            let tokens = decoder.prepare(&line);
            match check_length(&tokens) {
                Ok(()) => {
                    self.translate(&decoder, &weights, mbr.as_ref(), id, &tokens).map(|done| (done, None))
                }
                Err(cause) => {
                    Ok((self.copy(&weights, id, line.clone()), Some(input.line(id + 1).error(cause))))
                }
            }
        };
        let mut copied = 0;
        let mut translate_all = |lists: &mut dyn Write| {
            stream(Reader::open_or_stdin(self.input.as_deref())?.lines(), work, |result| {
                let ((best, list), fault) = result?;
                if let Some(fault) = fault {
                    bar.suspend(|| say(&format!("error: {fault}")));
                    copied += 1;
                }
                bar.inc(1);
                lists
                    .write_all(&list)
                    .map_err(|e| Place::file(&self.k_best_out.clone().unwrap_or_default()).io(e))?;
                print([best])
            })
        };
        match &self.k_best_out {
            Some(path) => crate::io::try_write_whole(path, translate_all)?,
            None => translate_all(&mut io::sink())?,
        }
        if copied == 0 {
            Ok(())
        } else {
            Err(input.error(format!("lines that are copied, not translated: {copied}")))
        }
    }

    /// Stands in for a line that cannot be translated, so that no other line loses its place.
    fn copy(&self, weights: &Weights, id: usize, text: String) -> (String, Vec<u8>) {
        let (entry, mut list) =
            (Candidate { text, values: vec![0.0; weights.values.len()], ..Default::default() }, Vec::new());
        write_entry(&mut list, id, &entry, weights);
        list.push(b'\n');
        (entry.text, list)
    }

    /// The best translation, and the lines of the k-best list.
    fn translate(
        &self,
        decoder: &Decoder,
        weights: &Weights,
        mbr: Option<&Mbr>,
        id: usize,
        line: &str,
    ) -> Result<(String, Vec<u8>)> {
        if self.k_best.is_none() && mbr.is_none() && self.lattices.lattice_out.is_none() {
            return Ok((decoder.translate(line), Vec::new()));
        }
        let (decoded, scale) = (decoder.search(line), self.mbr.scale(weights));
        self.lattices.write(id, decoded.lattice(), scale)?;
        let (best, list) = self.list(&decoded, weights, id);
        Ok((mbr.map_or(best, |mbr| decoder.restore(mbr.decode(decoded.lattice(), &[scale]).concat())), list))
    }

    fn list(&self, decoded: &Decoded, weights: &Weights, id: usize) -> (String, Vec<u8>) {
        let paths =
            if self.all_derivations { decoded.lattice().paths() } else { decoded.lattice().distinct_paths() };
        let (mut best, mut list) = (None, Vec::new());
        for (path, translation) in decoded.list(paths, self.k_best.unwrap_or(1)) {
            write_entry(&mut list, id, &translation, weights);
            if self.segmentation {
                write_segmentation(&mut list, &decoded.segments(&path));
            }
            if self.alignment {
                write_alignment(&mut list, &decoded.segments(&path));
            }
            list.push(b'\n');
            best.get_or_insert(translation.text);
        }
        (best.unwrap_or_default(), list)
    }
}

/// Reads a plain input file through once, which finds its faults before the long work, and its length.
fn progress_bar(input: Option<&Path>) -> Result<ProgressBar> {
    let Some(path) = input.filter(|path| path.is_file() || !path.exists()) else {
        return Ok(ProgressBar::hidden());
    };
    let lines = Reader::open(path)?.lines().try_fold(0, |count, line| line.map(|_| count + 1))?;
    // A bar would tangle with translations that go to the same terminal.
    if console::user_attended() {
        return Ok(ProgressBar::hidden());
    }
    Ok(ProgressBar::new(lines).with_style(super::terminal::style(true)).with_message("decode"))
}
