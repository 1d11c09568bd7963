//! One line of a k-best file.

use crate::io::{Escape, fields, parse_number, tokens};
use crate::lattice::Candidate;
use crate::model::{SparseCounter, Term, Weights};

/// A parsed line. Its sparse values wait in `terms` until the names of its block are complete.
pub(super) struct Line {
    pub id: u64,
    pub entry: Candidate,
    pub terms: Vec<Term>,
    pub has_total: bool,
}

/// Parses lines, and collects the features that they name.
#[derive(Default)]
pub(super) struct Parser {
    pub dense: Weights,
    pub sparse: SparseCounter,
    /// The names and first columns of the dense features on the latest line, which the next nearly always repeats.
    usual: Vec<(String, std::ops::Range<usize>)>,
    numbers: Vec<f64>,
}

impl Parser {
    pub fn parse(&mut self, line: &str) -> Result<Line, String> {
        let mut fields = fields(line);
        let (Some(id), Some(words), Some(values)) = (fields.next(), fields.next(), fields.next()) else {
            return Err("expected `id ||| text ||| features`; is the file cut short?".into());
        };
        let id = id.parse().map_err(|_| format!("`{id}` is not a sentence id"))?;
        let mut text = String::with_capacity(words.len() + 1);
        tokens(words).for_each(|word| text.extend([&*Escape::K_BEST.undo(word), " "]));
        text.pop();
        let total = fields.next().filter(|total| !total.is_empty()).map(parse_number).transpose()?;
        let values = self.parse_values(values)?;
        let entry = Candidate { text, values, score: total.unwrap_or(0.0), ..Default::default() };
        Ok(Line { id, entry, terms: self.sparse.take(), has_total: total.is_some() })
    }

    /// A token with `=` starts a feature, and bare numbers continue it.
    fn parse_values(&mut self, field: &str) -> Result<Vec<f64>, String> {
        let (mut values, mut count) = (vec![0.0; self.dense.values.len()], 0);
        let mut tokens = tokens(field).peekable();
        while let Some(token) = tokens.next() {
            let named = token.rsplit_once('=').filter(|(name, _)| !name.is_empty());
            let (name, first) = named.ok_or_else(|| format!("expected `Name=` before `{token}`"))?;
            self.numbers.clear();
            let rest = std::iter::from_fn(|| tokens.next_if(|next| !next.bytes().any(|byte| byte == b'=')));
            for number in Some(first).filter(|first| !first.is_empty()).into_iter().chain(rest) {
                let value = Some(parse_number(number)?).filter(|&value| (value as f32).is_finite());
                self.numbers.push(value.ok_or_else(|| format!("{number} is too large"))?);
            }
            let usual = self.usual.get(count).filter(|it| it.0 == name && it.1.len() == self.numbers.len());
            match (usual, &self.numbers[..]) {
                (Some(_), _) => {}
                (None, []) => return Err(format!("`{name}=` has no value")),
                (None, &[value]) if name.contains([':', '_']) => {
                    self.sparse.add(&Escape::K_BEST.undo(name), value as f32);
                    continue;
                }
                (None, numbers) => {
                    self.usual.truncate(count);
                    self.usual.push((name.into(), declare(&mut self.dense, name, numbers.len())?));
                    values.resize(self.dense.values.len(), 0.0);
                }
            }
            values[self.usual[count].1.clone()].copy_from_slice(&self.numbers);
            count += 1;
        }
        Ok(values)
    }
}

/// The columns of a feature, which are new if its name is.
pub(super) fn declare(
    features: &mut Weights,
    name: &str,
    width: usize,
) -> Result<std::ops::Range<usize>, String> {
    if features.columns(name).is_none() {
        features.check_room(width)?;
        features.push(name, &vec![0.0; width], false);
    }
    match features.columns(name).unwrap_or_default() {
        range if range.len() == width => Ok(range),
        range => Err(format!("`{name}` has {width} values here, but {} elsewhere", range.len())),
    }
}
