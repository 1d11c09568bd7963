//! Cuts the thousands of hypotheses of a search down to a graph that can be read.

use hashbrown::HashMap;

use crate::records::{Fate, Hypothesis, PhrasePair, Stack};
use crate::search::{self, Traced};
use crate::text::legible;

/// The places in a stack's row of the drawing. The best path takes one of those for kept hypotheses.
const KEPT_SHOWN: usize = 4;
const LOSERS_SHOWN: usize = 2;

/// Of each stack the best path, and the best of each fate among those whose parents are shown.
pub(super) fn stacks(traced: &[Traced]) -> Vec<Stack> {
    let Some(last) = traced.last() else { return Vec::new() };
    let goal = traced.iter().rposition(|it| it.fate == search::Fate::Kept);
    let best_path: Vec<usize> = std::iter::successors(goal, |&index| traced[index].parent).collect();
    let fate = |index: usize| match traced[index].fate {
        search::Fate::Kept if best_path.contains(&index) => Fate::Best,
        search::Fate::Kept => Fate::Kept,
        search::Fate::Recombined(_) => Fate::Recombined,
        search::Fate::Pruned => Fate::Pruned,
    };
    let mut order: Vec<usize> = (1..traced.len()).collect();
    order.sort_by(|&a, &b| {
        let is_pruned = |index: usize| traced[index].fate == search::Fate::Pruned;
        let key = |index: usize| (traced[index].stack, is_pruned(index));
        key(a).cmp(&key(b)).then(traced[b].outlook.total_cmp(&traced[a].outlook))
    });

    let mut stacks = vec![Stack::default(); last.stack];
    // From an index of the trace to a place among those shown. The empty hypothesis needs none.
    let mut places: HashMap<_, _> = HashMap::from([(0, None)]);
    for index in order {
        let (it, fate) = (&traced[index], fate(index));
        let stack = &mut stacks[it.stack - 1];
        let has_best = best_path.iter().any(|&on_path| traced[on_path].stack == it.stack);
        let (count, room) = match fate {
            Fate::Best => (&mut stack.kept, 1),
            Fate::Kept => (&mut stack.kept, KEPT_SHOWN - usize::from(has_best)),
            Fate::Recombined => (&mut stack.recombined, LOSERS_SHOWN),
            Fate::Pruned => (&mut stack.pruned, LOSERS_SHOWN),
        };
        *count += 1;
        let has_room = stack.shown.iter().filter(|shown| shown.fate == fate).count() < room;
        if has_room && let Some(&parent) = it.parent.and_then(|parent| places.get(&parent)) {
            places.insert(index, Some(places.len() - 1));
            stack.shown.push(Hypothesis {
                parent,
                phrase: PhrasePair { span: [it.span.start, it.span.end], words: legible(&it.words) },
                score: it.score as f32,
                // Nothing is left to guess about a complete translation.
                outlook: if it.stack == last.stack { it.score } else { it.outlook } as f32,
                fate,
                rank: (fate != Fate::Recombined).then_some(stack.kept + stack.pruned),
            });
        }
    }
    stacks
}
