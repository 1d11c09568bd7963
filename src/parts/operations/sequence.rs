//! A sentence pair as a sequence of operations (Durrani, Schmid and Fraser 2011; Durrani et al. 2013).
//!
//! The target is written from left to right. An operation translates linked words, inserts a target word,
//! deletes a source word or jumps. Each has a name, so an ordinary language model can score the sequence.

/// A move of the cursor in the source sentence.
#[derive(Clone, Copy)]
pub enum Jump {
    /// To an earlier position.
    Back,
    /// Forward, over words that are all translated.
    Forward,
    /// Forward, over at least one word that is not translated yet.
    Gap,
}

impl Jump {
    /// The name of each kind of jump, in the order of the variants.
    pub const NAMES: [&str; 3] = ["back", "forward", "gap"];

    /// The jump from one source position to another, unless they are the same.
    #[inline]
    pub fn between(from: usize, to: usize, is_done: impl Fn(usize) -> bool) -> Option<Self> {
        if to == from {
            None
        } else if to < from {
            Some(Self::Back)
        } else if (from..to).all(is_done) {
            Some(Self::Forward)
        } else {
            Some(Self::Gap)
        }
    }
}

/// Visits the name of each operation of a sentence pair or a phrase pair, and returns the source position at
/// which the cursor ends. A link is a source and a target position, and `links` is sorted by the target.
pub fn for_each_operation(
    source: &[&str],
    target: &[&str],
    links: &[[usize; 2]],
    visit: impl FnMut(&str),
) -> usize {
    let mut is_linked = vec![false; source.len()];
    for &[s, _] in links {
        is_linked[s] = true;
    }
    let is_done = vec![false; source.len()];
    let mut generator = Generator { source, is_linked, is_done, cursor: 0, name: String::new(), visit };
    generator.delete_unlinked();

    let links_of = |target_position: usize| {
        let first = links.partition_point(|&[_, t]| t < target_position);
        &links[first..links.partition_point(|&[_, t]| t <= target_position)]
    };
    let sources_of = |target_position| links_of(target_position).iter().map(|&[s, _]| s);
    let mut start = 0;
    while start < target.len() {
        // Neighbouring target words with the same links make one operation.
        let has_same_links =
            |&next: &usize| !links_of(next).is_empty() && sources_of(next).eq(sources_of(start));
        let end = start + 1 + (start + 1..target.len()).take_while(has_same_links).count();
        generator.translate(sources_of(start), &target[start..end]);
        start = end;
    }
    generator.cursor
}

/// Keeps track of the source words while the operations are generated.
struct Generator<'a, F> {
    source: &'a [&'a str],
    is_linked: Vec<bool>,
    is_done: Vec<bool>,
    /// The source position after the word that was last translated or deleted.
    cursor: usize,
    /// A buffer for the name of the current operation.
    name: String,
    visit: F,
}

impl<F: FnMut(&str)> Generator<'_, F> {
    /// Jumps to the source words if it must, and translates them. With no source words, this is an insertion.
    fn translate(&mut self, sources: impl Iterator<Item = usize> + Clone, target: &[&str]) {
        if let Some(first_open) = sources.clone().find(|&position| !self.is_done[position]) {
            if let Some(jump) = Jump::between(self.cursor, first_open, |position| self.is_done[position]) {
                (self.visit)(Jump::NAMES[jump as usize]);
            }
            for position in sources.clone() {
                self.is_done[position] = true;
            }
            let from_there = sources.clone().skip_while(|&position| position < first_open);
            let contiguous = from_there.zip(first_open..).take_while(|(position, next)| position == next);
            self.cursor = first_open + contiguous.count();
        }
        self.emit(sources, target);
        self.delete_unlinked();
    }

    /// Deletes the source words without links that stand at the cursor.
    fn delete_unlinked(&mut self) {
        while self.is_linked.get(self.cursor) == Some(&false) && !self.is_done[self.cursor] {
            self.is_done[self.cursor] = true;
            self.emit(self.cursor..=self.cursor, &[]);
            self.cursor += 1;
        }
    }

    /// A name is the source words, a tab and the target words. No token has a tab, so names are unambiguous.
    fn emit(&mut self, sources: impl Iterator<Item = usize>, target: &[&str]) {
        self.name.clear();
        self.name.extend(sources.flat_map(|position| [self.source[position], " "]));
        self.name.push('\t');
        self.name.extend(target.iter().flat_map(|word| [word, " "]));
        (self.visit)(&self.name);
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_verb_at_the_end_is_fetched_and_the_gap_is_filled() {
        let source = ["er", "hat", "es", "ja", "gelesen", "."];
        let target = ["he", "did", "read", "through", "all", "it", "."];
        let links = [[0, 0], [1, 1], [4, 2], [4, 3], [2, 5], [5, 6]];
        let mut names = String::new();
        let end = super::for_each_operation(&source, &target, &links, |name| names += &format!("{name}|"));
        let expected =
            "er \the |hat \tdid |gap|gelesen \tread through |\tall |back|es \tit |ja \t|forward|. \t. |";
        assert_eq!((&*names, end), (expected, 6));
    }
}
