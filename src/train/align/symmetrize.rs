//! Merges the alignments of the two directions (Koehn, Och and Marcu 2003).

use strum::{EnumMessage, EnumString, VariantArray};

use super::links::{Origin, Point};

/// Steps in source and target position, in the order that Moses tries them.
const NEIGHBOURS: [[i16; 2]; 8] = [[0, -1], [-1, 0], [0, 1], [1, 0], [-1, -1], [1, -1], [-1, 1], [1, 1]];

/// How the links of the two directions become one alignment.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, EnumMessage, EnumString, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum Symmetrization {
    /// The links that are likely on average over both directions, which makes the fewest errors
    #[default]
    Posterior,
    /// The links that both directions chose
    Intersection,
    /// The intersection, grown into neighbouring links that either direction chose
    GrowDiag,
    /// That, and then either direction's links of a word that still has none
    GrowDiagFinal,
    /// That, but only where both words still have none
    GrowDiagFinalAnd,
    /// The links that either direction chose
    Union,
    /// One direction: each target word has at most one link
    Forward,
    /// The other direction: each source word has at most one link
    Reverse,
}

impl Symmetrization {
    /// The links of one sentence pair in ascending order, given the origin of each word of its two sides.
    ///
    /// Where only origins are known, a chosen link has the posterior 1, and so the likely links are the union.
    pub(super) fn merge(self, [source_origins, target_origins]: [&[Origin]; 2]) -> Vec<Point> {
        let forward = (0..).zip(target_origins).filter_map(|(t, &s)| Some([s?, t]));
        let reverse = (0..).zip(source_origins).filter_map(|(s, &t)| Some([s, t?]));
        let is_forward = |[s, t]: Point| target_origins.get(usize::from(t)) == Some(&Some(s));
        let is_reverse = |[s, t]: Point| source_origins.get(usize::from(s)) == Some(&Some(t));
        let intersection = forward.clone().filter(|&point| is_reverse(point));
        let union = forward.clone().chain(reverse.clone().filter(|&point| !is_forward(point)));

        // The last step adds each link of the union that has at least `unaligned_ends` words without a link.
        let grown = |unaligned_ends: Option<usize>| {
            let mut links = Links {
                points: Vec::new(),
                aligned: [source_origins, target_origins].map(|side| vec![false; side.len()]),
            };
            for point in intersection.clone() {
                links.add(point);
            }
            links.grow(|point| is_forward(point) || is_reverse(point));
            for point in union.clone() {
                if unaligned_ends.is_some_and(|least| links.unaligned_ends(point) >= least) {
                    links.add(point);
                }
            }
            links.points
        };
        let mut points = match self {
            Self::Intersection => intersection.collect(),
            Self::GrowDiag => grown(None),
            Self::GrowDiagFinal => grown(Some(1)),
            Self::GrowDiagFinalAnd => grown(Some(2)),
            Self::Union | Self::Posterior => union.collect(),
            Self::Forward => forward.collect(),
            Self::Reverse => reverse.collect(),
        };
        points.sort_unstable();
        points
    }
}

/// The links that are accepted so far.
struct Links {
    points: Vec<Point>,
    /// For each side, whether each word has a link.
    aligned: [Vec<bool>; 2],
}

impl Links {
    fn add(&mut self, point: Point) {
        self.points.push(point);
        for (aligned, position) in self.aligned.iter_mut().zip(point) {
            aligned[usize::from(position)] = true;
        }
    }

    /// Adds the neighbours of accepted links that are candidates, and that give some word its first link.
    fn grow(&mut self, is_candidate: impl Fn(Point) -> bool) {
        // A link's neighbours need to be tried only once, since words never become unaligned again.
        let mut visited = 0;
        while let Some(&[s, t]) = self.points.get(visited) {
            visited += 1;
            for neighbour in NEIGHBOURS.map(|[ds, dt]| [s.wrapping_add_signed(ds), t.wrapping_add_signed(dt)])
            {
                if is_candidate(neighbour) && self.unaligned_ends(neighbour) > 0 {
                    self.add(neighbour);
                }
            }
        }
    }

    fn unaligned_ends(&self, point: Point) -> usize {
        (0..2).filter(|&side| !self.aligned[side][usize::from(point[side])]).count()
    }
}

#[cfg(test)]
mod tests {
    use super::Symmetrization::*;

    #[test]
    fn each_method_gives_the_links_worked_out_by_hand() {
        let source_origins = [Some(0), Some(0), None, None, Some(4), Some(0)];
        let target_origins = [Some(0), Some(2), None, None, None, Some(0)];
        let merged = |method: super::Symmetrization| method.merge([&source_origins, &target_origins]);
        assert_eq!(merged(Intersection), [[0, 0]]);
        assert_eq!(merged(GrowDiag), [[0, 0], [1, 0], [2, 1]]);
        assert_eq!(merged(GrowDiagFinalAnd), [[0, 0], [1, 0], [2, 1], [4, 4]]);
        assert_eq!(merged(GrowDiagFinal), [[0, 0], [0, 5], [1, 0], [2, 1], [4, 4], [5, 0]]);
        assert_eq!(merged(Union), merged(GrowDiagFinal));
        assert_eq!(merged(Forward), [[0, 0], [0, 5], [2, 1]]);
        assert_eq!(merged(Reverse), [[0, 0], [1, 0], [4, 4], [5, 0]]);
    }
}
