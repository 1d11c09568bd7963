//! Which phrase pairs keep what must be kept: every protected piece once, and brackets and quotes in pairs.

use super::marks::unpaired_marks;
use super::mode::Mode;
use super::numbers::have_same_digits;
use super::pieces::{PieceKind, has_code};
use super::pipeline::Pipeline;
use super::token::{JOINER, Token, TokenKind, without_joiners};

/// A phrase pair, as far as its faithfulness goes.
pub struct PairToCheck<'a> {
    /// The source tokens.
    pub source: &'a [Token],
    /// The target forms.
    pub target: &'a [&'a str],
    /// Whether a source position and a target position are linked.
    pub is_linked: &'a dyn Fn(usize, usize) -> bool,
}

impl PairToCheck<'_> {
    /// For each target form, the protected source token that it stands for, if any. Nothing if a piece would be
    /// lost, made up or put out of order.
    pub fn match_pieces(&self) -> Option<Vec<Option<usize>>> {
        let mut originals = vec![None; self.target.len()];
        let mut last_ordered = None;
        for (position, token) in self.source.iter().enumerate() {
            let Some(kind) = token.piece() else { continue };
            let fits = |&at: &usize| {
                let form = self.target[at];
                originals[at].is_none()
                    && (token.form == form
                        || kind == PieceKind::Number && have_same_digits(&token.form, form))
            };
            let mut places = (0..self.target.len()).filter(fits);
            let place =
                places.clone().find(|&at| (self.is_linked)(position, at)).or_else(|| places.next())?;
            if kind.is_ordered() && last_ordered.replace(place) > Some(place) {
                return None;
            }
            originals[place] = Some(position);
        }
        let is_made_up = |(form, original): (&&str, &Option<usize>)| {
            original.is_none() && matches!(TokenKind::of_form(form), TokenKind::Protected(_))
        };
        (!self.target.iter().zip(&originals).any(is_made_up)).then_some(originals)
    }
}

impl Pipeline {
    /// Whether the source has protected pieces, and so phrase pairs have to be checked.
    pub fn checks_pairs(&self) -> bool {
        self.modes().source != Mode::Tokenized && !self.has_word_pairs()
    }

    /// Whether a phrase pair may be used. One that `is_well_attested` may write a number for words, as `2` for `two`.
    pub fn is_faithful(&self, pair: &PairToCheck, is_well_attested: bool) -> bool {
        let is_plain = |form: &str| form.chars().all(char::is_alphabetic);
        if pair.source.iter().all(|token| token.kind == TokenKind::Word)
            && pair.target.iter().all(|form| is_plain(form))
        {
            return true;
        }
        let Some(originals) = pair.match_pieces() else { return false };
        let is_in_source = |form: &str| {
            pair.source.iter().any(|token| without_joiners(&token.form) == without_joiners(form))
        };
        let new_forms = || {
            pair.target
                .iter()
                .zip(&originals)
                .filter(|(form, original)| original.is_none() && !is_in_source(form))
                .map(|(&form, _)| form)
        };
        let has_pieces = originals.iter().any(Option::is_some);
        if new_forms().any(|form| form.contains(|c: char| c.is_ascii_digit()))
            && (has_pieces || !is_well_attested)
        {
            return false;
        }
        if self.modes().target == Mode::Tokenized {
            return true;
        }
        let has_classes = self.tokenizer.layout.has_classes;
        if !has_classes && new_forms().any(|form| !is_plain(form)) && spells_code(pair.target, &originals) {
            return false;
        }
        let source_forms = pair.source.iter().map(|token| token.form.as_str());
        unpaired_marks(source_forms, has_classes) == unpaired_marks(pair.target.iter().copied(), has_classes)
    }
}

/// A model without classes knows `%s` as the two tokens `%￭ s`, and could make up a piece from such parts.
fn spells_code(target: &[&str], originals: &[Option<usize>]) -> bool {
    let forms =
        target.iter().zip(originals).map(|(&form, original)| if original.is_some() { "0" } else { form });
    // Whatever comes after the phrase may complete a piece that it begins.
    let text = Vec::from_iter(forms.chain(["s"])).join(" ");
    has_code(&text.replace(&format!("{JOINER} "), "").replace(&format!(" {JOINER}"), "").replace(JOINER, ""))
}
