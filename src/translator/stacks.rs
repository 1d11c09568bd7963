//! Cuts the thousands of hypotheses of a search down to a graph that can be read.

use std::iter::successors;

use hashbrown::HashMap;

use crate::records::{Fate, Hypothesis, PhrasePair, Stack};
use crate::search::{self, TracedHypothesis};
use crate::text::legible;

/// How many surviving hypotheses of a stack are shown. The one on the best path counts among them.
const KEPT_SHOWN: usize = 4;
/// How many recombined hypotheses of a stack are shown, and how many pruned ones.
const DROPPED_SHOWN: usize = 2;

/// The stacks of a search as the report draws them. Each shows its hypothesis on the best path, and the best
/// few of each fate among those whose parents are shown.
pub fn drawn_stacks(trace: &[TracedHypothesis]) -> Vec<Stack> {
    let Some(last) = trace.last() else { return Vec::new() };
    let goal = trace.iter().rposition(|hypothesis| hypothesis.fate == search::Fate::Kept);
    let best_path: Vec<usize> = successors(goal, |&index| trace[index].parent).collect();

    let mut stacks = vec![Stack::default(); last.stack];
    // This maps an index of the trace to a position among the shown hypotheses. The empty hypothesis is always
    // there as a parent, but has no position.
    let mut positions: HashMap<usize, Option<usize>> = HashMap::from([(0, None)]);
    for index in drawing_order(trace) {
        let hypothesis = &trace[index];
        let fate = match hypothesis.fate {
            search::Fate::Kept if best_path.contains(&index) => Fate::Best,
            search::Fate::Kept => Fate::Kept,
            search::Fate::Recombined(_) => Fate::Recombined,
            search::Fate::Pruned => Fate::Pruned,
        };
        let stack = &mut stacks[hypothesis.stack - 1];
        match fate {
            Fate::Best | Fate::Kept => stack.kept += 1,
            Fate::Recombined => stack.recombined += 1,
            Fate::Pruned => stack.pruned += 1,
        }
        let has_best = best_path.iter().any(|&on_path| trace[on_path].stack == hypothesis.stack);
        let limit = match fate {
            Fate::Best => 1,
            Fate::Kept => KEPT_SHOWN - usize::from(has_best),
            Fate::Recombined | Fate::Pruned => DROPPED_SHOWN,
        };
        let has_room = stack.shown.iter().filter(|shown| shown.fate == fate).count() < limit;
        if has_room && let Some(&parent) = hypothesis.parent.and_then(|parent| positions.get(&parent)) {
            positions.insert(index, Some(positions.len() - 1));
            // A complete translation has no future cost left to estimate.
            let is_complete = hypothesis.stack == last.stack;
            let estimated_total = if is_complete { hypothesis.score } else { hypothesis.estimated_total };
            let span = [hypothesis.span.start, hypothesis.span.end];
            stack.shown.push(Hypothesis {
                parent,
                phrase: PhrasePair { span, words: legible(&hypothesis.words), ..PhrasePair::default() },
                score: hypothesis.score as f32,
                estimated_total: estimated_total as f32,
                fate,
                rank: (fate != Fate::Recombined).then_some(stack.kept + stack.pruned),
            });
        }
    }
    stacks
}

/// The indices of all hypotheses but the empty one, stack by stack. Within a stack the pruned ones come last,
/// and otherwise the best come first.
fn drawing_order(trace: &[TracedHypothesis]) -> Vec<usize> {
    let group = |hypothesis: &TracedHypothesis| (hypothesis.stack, hypothesis.fate == search::Fate::Pruned);
    let mut order: Vec<usize> = (1..trace.len()).collect();
    order.sort_by(|&first, &second| {
        let by_group = group(&trace[first]).cmp(&group(&trace[second]));
        by_group.then(trace[second].estimated_total.total_cmp(&trace[first].estimated_total))
    });
    order
}
