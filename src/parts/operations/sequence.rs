//! A sentence pair as a sequence of operations (Durrani, Schmid and Fraser 2011; Durrani et al. 2013).
//!
//! The target is written from left to right. An operation translates linked words, inserts a target word,
//! deletes a source word or jumps. Each has a name, so an ordinary language model can score the sequence.

/// The names of a jump: back, over words that are all done, and over some that are not.
pub const JUMPS: [&str; 3] = ["back", "forward", "gap"];

/// Spells out the operations of a sentence pair or a phrase pair.
pub struct Operations<'a, F> {
    source: &'a [&'a str],
    is_linked: Vec<bool>,
    is_done: Vec<bool>,
    /// The source position after the word that was last dealt with.
    cursor: usize,
    name: String,
    visit: F,
}

impl<'a, F: FnMut(&str)> Operations<'a, F> {
    /// Visits each operation's name, and returns where the cursor ends. Links are sorted by their target.
    pub fn walk([source, target]: [&'a [&'a str]; 2], links: &[[usize; 2]], visit: F) -> usize {
        let mut is_linked = vec![false; source.len()];
        links.iter().for_each(|&[s, _]| is_linked[s] = true);
        let is_done = vec![false; source.len()];
        let mut walk = Self { source, is_linked, is_done, cursor: 0, name: String::new(), visit };
        walk.delete_unlinked();

        let of_word =
            |t: usize| &links[links.partition_point(|it| it[1] < t)..links.partition_point(|it| it[1] <= t)];
        let sources = |t| of_word(t).iter().map(|link| link[0]);
        let mut start = 0;
        while start < target.len() {
            let joins = |&t: &usize| !of_word(t).is_empty() && sources(t).eq(sources(start));
            let end = start + 1 + (start + 1..target.len()).take_while(joins).count();
            walk.translate(sources(start), &target[start..end]);
            start = end;
        }
        walk.cursor
    }

    fn translate(&mut self, sources: impl Iterator<Item = usize> + Clone, target: &[&str]) {
        if let Some(to) = sources.clone().find(|&s| !self.is_done[s]) {
            jump(self.cursor, to, |at| self.is_done[at]).inspect(|&kind| (self.visit)(JUMPS[kind]));
            sources.clone().for_each(|s| self.is_done[s] = true);
            self.cursor =
                to + sources.clone().skip_while(|&s| s < to).zip(to..).take_while(|(s, at)| s == at).count();
        }
        self.emit(sources, target);
        self.delete_unlinked();
    }

    fn delete_unlinked(&mut self) {
        while self.is_linked.get(self.cursor) == Some(&false) && !self.is_done[self.cursor] {
            self.is_done[self.cursor] = true;
            self.emit(self.cursor..=self.cursor, &[]);
            self.cursor += 1;
        }
    }

    /// No token has a tab in it, so names are unambiguous.
    fn emit(&mut self, sources: impl Iterator<Item = usize>, target: &[&str]) {
        self.name.clear();
        self.name.extend(sources.flat_map(|s| [self.source[s], " "]));
        self.name.push('\t');
        self.name.extend(target.iter().flat_map(|word| [word, " "]));
        (self.visit)(&self.name);
    }
}

/// Which of the [`JUMPS`] leads from one source position to another, unless they are the same.
#[inline]
pub fn jump(from: usize, to: usize, is_done: impl Fn(usize) -> bool) -> Option<usize> {
    (from != to).then(|| if to < from { 0 } else { 2 - usize::from((from..to).all(is_done)) })
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_verb_at_the_end_is_fetched_and_the_gap_is_filled() {
        let source = ["er", "hat", "es", "ja", "gelesen", "."];
        let target = ["he", "did", "read", "through", "all", "it", "."];
        let (links, mut names) = ([[0, 0], [1, 1], [4, 2], [4, 3], [2, 5], [5, 6]], String::new());
        let end = super::Operations::walk([&source, &target], &links, |name| names += &format!("{name}|"));
        let expected =
            "er \the |hat \tdid |gap|gelesen \tread through |\tall |back|es \tit |ja \t|forward|. \t. |";
        assert_eq!((&*names, end), (expected, 6));
    }
}
