//! Merges the alignments of the two directions (Koehn, Och and Marcu 2003).

use super::links::{Origin, Point};

/// Steps in source and target position, in the order that Moses tries them.
const NEIGHBOURS: [[i16; 2]; 8] = [[0, -1], [-1, 0], [0, 1], [1, 0], [-1, -1], [1, -1], [-1, 1], [1, 1]];

/// Starts from the links that both directions chose, grows them into neighbouring links that either
/// chose, and finally adds links between two words that are both still unaligned.
pub fn grow_diag_final_and(source_origins: &[Origin], target_origins: &[Origin]) -> Vec<Point> {
    let forward = (0..).zip(target_origins).filter_map(|(t, &s)| Some([s?, t]));
    let backward = (0..).zip(source_origins).filter_map(|(s, &t)| Some([s, t?]));
    let is_forward = |[s, t]: Point| target_origins.get(usize::from(t)) == Some(&Some(s));
    let is_backward = |[s, t]: Point| source_origins.get(usize::from(s)) == Some(&Some(t));

    let mut links = Links {
        points: Vec::new(),
        aligned: [source_origins, target_origins].map(|side| vec![false; side.len()]),
    };
    for point in forward.clone().filter(|&point| is_backward(point)) {
        links.add(point);
    }
    // A link's neighbours need to be tried only once, since words never become unaligned again.
    let mut unvisited = links.points.clone();
    while !unvisited.is_empty() {
        let known = links.points.len();
        for [s, t] in unvisited {
            for neighbour in NEIGHBOURS.map(|[ds, dt]| [s.wrapping_add_signed(ds), t.wrapping_add_signed(dt)])
            {
                if (is_forward(neighbour) || is_backward(neighbour)) && links.unaligned_ends(neighbour) > 0 {
                    links.add(neighbour);
                }
            }
        }
        unvisited = links.points[known..].to_vec();
    }
    for point in forward.chain(backward) {
        if links.unaligned_ends(point) == 2 {
            links.add(point);
        }
    }
    links.points.sort_unstable();
    links.points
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

    fn unaligned_ends(&self, point: Point) -> usize {
        (0..2).filter(|&side| !self.aligned[side][usize::from(point[side])]).count()
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn neighbours_grow_and_far_links_need_two_free_words() {
        let source_origins = [Some(0), Some(0), None, None, Some(4), Some(0)];
        let target_origins = [Some(0), Some(2), None, None, None, Some(0)];
        let merged = super::grow_diag_final_and(&source_origins, &target_origins);
        assert_eq!(merged, [[0, 0], [1, 0], [2, 1], [4, 4]]);
    }
}
