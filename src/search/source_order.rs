//! Keeps the order of the source where that order carries meaning.
//!
//! - Placeholders and tags come out in the order in which they came in.
//! - No word crosses a tab or a line break. Moses calls that a wall.
//! - What stands between a pair of brackets, quotes or tags stays between them. Moses calls that a zone.
//! - Neighbours that are both copied, such as the two parts of a name, are tied together.
//!
//! Each rule looks only at the coverage, so it needs no state. A span is allowed only if the search can go on from
//! it to the end within the distortion limit, so the rules never lead into a dead end.

use super::hypothesis::SourcePosition;
use crate::text::{Mode, PieceKind, Pipeline, Sentence, Span, Token, TokenKind};

/// The rules for one sentence.
pub(super) struct SourceOrder {
    /// Boundary `i` lies before token `i`.
    boundaries: Vec<Boundary>,
    /// For each token that closes a pair, the position of the token that opens it.
    openers: Vec<Option<u32>>,
    distortion_limit: u32,
}

#[derive(Clone, Copy, Default)]
struct Boundary {
    /// Whether the tokens on its two sides must be translated one right after the other.
    is_tied: bool,
    /// The innermost pair of marks around it, with the marks.
    zone: Option<Span>,
    /// The last token before it whose order matters.
    last_ordered: Option<u32>,
    /// The last wall before it.
    last_wall: Option<u32>,
}

impl SourceOrder {
    /// The rules for a sentence, if any apply.
    pub fn new(text: &Pipeline, sentence: &Sentence, distortion_limit: u32) -> Option<Self> {
        if !text.checks_pairs() || distortion_limit == 0 {
            return None;
        }
        let tokens = sentence.tokens();
        let mut boundaries = vec![Boundary::default()];
        for (position, token) in (0..).zip(tokens) {
            let mut next = boundaries[position as usize];
            match token.partner.map(|partner| partner as u32) {
                Some(closer) if closer > position => {
                    next.zone = Some(Span { start: position, end: closer + 1 })
                }
                Some(opener) => next.zone = boundaries[opener as usize].zone,
                None => {}
            }
            if token.piece().is_some_and(PieceKind::is_ordered) {
                next.last_ordered = Some(position);
            }
            if token.piece() == Some(PieceKind::Break) {
                next.last_wall = Some(position);
            }
            boundaries.push(next);
        }
        tie_neighbours(text, sentence, &mut boundaries);
        // A term cannot be left halfway, which `reach` has to know.
        for term in sentence.suggestions().iter().filter(|suggestion| suggestion.is_binding) {
            for inside in term.span.range().skip(1) {
                boundaries[inside].is_tied = true;
            }
        }
        let has_rules = boundaries
            .iter()
            .any(|boundary| boundary.is_tied || boundary.zone.is_some() || boundary.last_ordered.is_some());
        let opener = |(position, token): (usize, &Token)| {
            token.partner.filter(|&partner| partner < position).map(|partner| partner as u32)
        };
        has_rules.then(|| Self {
            boundaries,
            openers: tokens.iter().enumerate().map(opener).collect(),
            distortion_limit,
        })
    }

    /// Whether a hypothesis at this position may translate `span` next.
    pub fn allows(&self, SourcePosition { coverage, previous_end }: SourcePosition, span: Span) -> bool {
        let from = self.boundaries[previous_end as usize];
        let to = self.boundaries[span.start as usize];
        if span.start != previous_end && (from.is_tied || to.is_tied || from.zone != to.zone) {
            return false;
        }
        let gap = coverage.gap();
        if span.start == gap {
            return true;
        }
        // Some words before the span are still open.
        let reach = self.reach(span);
        let beyond = self.boundaries[reach as usize];
        let takes_ordered_piece = beyond.last_ordered != to.last_ordered;
        let closes_unfinished_zone = |position: u32| {
            self.openers[position as usize]
                .is_some_and(|opener| !(opener.max(gap)..span.start).all(|inner| coverage.contains(inner)))
        };
        reach <= gap + self.distortion_limit
            && beyond.last_wall.is_none_or(|wall| wall < gap)
            && !(takes_ordered_piece && to.last_ordered.is_some_and(|earlier| !coverage.contains(earlier)))
            && !(span.start..reach).any(closes_unfinished_zone)
    }

    /// How far a hypothesis that translates `span` must go on: through its ties, and out of the zones that it enters.
    fn reach(&self, span: Span) -> u32 {
        let mut end = span.end;
        // Beyond the distortion limit, the exact distance does not matter.
        while end <= span.start + self.distortion_limit {
            let boundary = self.boundaries[end as usize];
            match boundary.zone {
                Some(zone) if zone.start >= span.start => end = zone.end,
                _ if boundary.is_tied => end += 1,
                _ => break,
            }
        }
        end
    }
}

/// Ties copies to each other, and a protected piece to the words that it is written together with.
fn tie_neighbours(text: &Pipeline, sentence: &Sentence, boundaries: &mut [Boundary]) {
    let tokens = sentence.tokens();
    let is_piece = |token: &Token| token.piece().is_some_and(|kind| !kind.is_layout());
    let is_copied = |token: &Token| is_piece(token) || token.piece().is_none() && !text.can_translate(token);
    for position in 1..tokens.len() {
        boundaries[position].is_tied = is_copied(&tokens[position - 1]) && is_copied(&tokens[position]);
    }
    if text.modes().source != Mode::Raw {
        return;
    }
    let is_layout = |token: &Token| token.piece().is_some_and(PieceKind::is_layout);
    let mut start = 0;
    for run in tokens
        .chunk_by(|left, right| left.range.end >= right.range.start && !is_layout(left) && !is_layout(right))
    {
        let is_not_mark = |token: &Token| token.kind != TokenKind::Mark;
        if let (Some(first), Some(last)) =
            (run.iter().position(is_not_mark), run.iter().rposition(is_not_mark))
            && run.iter().any(is_piece)
        {
            for boundary in &mut boundaries[start + first + 1..start + last + 1] {
                boundary.is_tied = true;
            }
        }
        start += run.len();
    }
}
