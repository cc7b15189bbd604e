//! A double-array trie of codes. The build script shares this file.
//!
//! The naive trie has a map of children in each node. Here all nodes lie in one array, and the child for a code is at
//! its parent's `base` plus that code, if the node there has the code as its `label`. No two parents share a base, so
//! that test is enough, and a step down is one load. The node of a word's first code is at that code.

use std::collections::VecDeque;

use super::codes::{ALPHABET, Code, NOTHING};

/// A base in 24 bits, an id in 24 and a label in 16. A base of 0 means no children.
pub type Node = u64;

/// The greatest base, and the greatest id.
pub const MOST: u32 = (1 << 24) - 1;

/// No code equals it, so a free place or a first node is never taken for a child.
const NO_LABEL: Code = Code::MAX;
const FREE: Node = NO_LABEL as Node;

fn node(base: usize, id: u32, label: Code) -> Node {
    (base as u64) << 40 | u64::from(id) << 16 | u64::from(label)
}

#[inline]
pub fn base(node: Node) -> usize {
    (node >> 40) as usize
}

/// The word that ends at this node, or [`NOTHING`].
#[inline]
pub fn id(node: Node) -> u32 {
    (node >> 16) as u32 & MOST
}

#[inline]
pub fn label(node: Node) -> Code {
    node as Code
}

#[inline]
pub fn child(nodes: &[Node], parent: Node, code: Code) -> Option<Node> {
    Some(nodes[base(parent) + usize::from(code)]).filter(|&child| label(child) == code)
}

/// The ids of the first code of `codes`, of the first two, and so on, for as long as some word begins so.
#[inline]
pub fn prefixes<'a>(nodes: &'a [Node], codes: &'a [Code]) -> impl Iterator<Item = u32> + 'a {
    let mut rest = codes.iter();
    let first = rest.next().map(|&code| nodes[usize::from(code)]);
    std::iter::successors(first, move |&parent| child(nodes, parent, *rest.next()?)).map(id)
}

/// The id of a word, or [`NOTHING`].
#[inline]
pub fn find(nodes: &[Node], word: &[Code]) -> u32 {
    prefixes(nodes, word)
        .nth(word.len().wrapping_sub(1))
        .unwrap_or(NOTHING)
}

/// A word and its id.
type Word<'a> = (&'a [Code], u32);

/// Adds `words`, which are sorted and distinct. `None` means that they do not fit.
pub fn with_words(nodes: Vec<Node>, words: &[Word]) -> Option<Vec<Node>> {
    let mut layout = Layout::of(nodes);
    // Nodes by their place, each with its depth and the words that lead through it. Going breadth first places the
    // large families while there is still room.
    let by_first = words.chunk_by(|a, b| a.0[0] == b.0[0]);
    let mut queue: VecDeque<_> = by_first
        .map(|words| (usize::from(words[0].0[0]), 1, words))
        .collect();
    let mut labels = Vec::new();
    while let Some((place, depth, mut words)) = queue.pop_front() {
        if let [(word, id), longer @ ..] = words
            && word.len() == depth
        {
            let old = layout.nodes[place];
            layout.nodes[place] = node(base(old), *id, label(old));
            words = longer;
        }
        let by_child = words.chunk_by(|a, b| a.0[depth] == b.0[depth]);
        labels.clear();
        labels.extend(by_child.clone().map(|words| words[0].0[depth]));
        let base = layout.add_children(place, &mut labels)?;
        queue.extend(
            by_child.map(|words| (base + usize::from(words[0].0[depth]), depth + 1, words)),
        );
    }
    Some(layout.nodes)
}

/// The array while nodes are being placed in it. It always reaches a whole alphabet past its greatest base.
struct Layout {
    nodes: Vec<Node>,
    used_places: Bits,
    used_bases: Bits,
    /// For each base that was there at the start, the label of one child. For each of those, its next sibling's.
    first_child: Vec<Code>,
    next_sibling: Vec<Code>,
    /// Where to search from, for families of each power of two in size. The places before are too full for them.
    search_from: [usize; 16],
}

impl Layout {
    fn of(mut nodes: Vec<Node>) -> Self {
        nodes.resize(nodes.len().max(ALPHABET), FREE);
        let (mut used_places, mut used_bases) = (Bits::default(), Bits::default());
        let (mut first_child, mut next_sibling) =
            (vec![NO_LABEL; nodes.len()], vec![NO_LABEL; nodes.len()]);
        for (place, &node) in nodes
            .iter()
            .enumerate()
            .filter(|(_, node)| label(**node) != NO_LABEL)
        {
            let base = place - usize::from(label(node));
            used_places.set(place);
            used_bases.set(base);
            next_sibling[place] = std::mem::replace(&mut first_child[base], label(node));
        }
        let search_from = [ALPHABET.max(nodes.len() - ALPHABET); 16];
        Self {
            nodes,
            used_places,
            used_bases,
            first_child,
            next_sibling,
            search_from,
        }
    }

    /// Gives the node at `place` a child for each of `labels`, unless it has one, and returns its base.
    fn add_children(&mut self, place: usize, labels: &mut Vec<Code>) -> Option<usize> {
        let parent = self.nodes[place];
        let old_base = base(parent);
        labels.retain(|&label| child(&self.nodes, parent, label).is_none());
        let mut family: Vec<_> = labels
            .iter()
            .map(|&label| node(0, NOTHING, label))
            .collect();
        let is_free =
            |&label: &Code| old_base != 0 && self.nodes[old_base + usize::from(label)] == FREE;
        let mut base = old_base;
        if !labels.iter().all(is_free) {
            self.take_children(old_base, &mut family);
            base = self.find_base(&family)?;
            self.nodes[place] = node(base, id(parent), label(parent));
            self.used_bases.set(base);
            self.nodes
                .resize(self.nodes.len().max(base + ALPHABET), FREE);
        }
        for child in family {
            let place = base + usize::from(label(child));
            self.nodes[place] = child;
            self.used_places.set(place);
        }
        Some(base)
    }

    /// Moves the children at `base` out of the array.
    fn take_children(&mut self, base: usize, family: &mut Vec<Node>) {
        let mut label = self.first_child[base];
        while label != NO_LABEL {
            let place = base + usize::from(label);
            family.push(std::mem::replace(&mut self.nodes[place], FREE));
            label = self.next_sibling[place];
        }
    }

    /// The first base where a whole family fits. It tries 64 bases at a time.
    fn find_base(&mut self, family: &[Node]) -> Option<usize> {
        let search_from = &mut self.search_from[family.len().ilog2() as usize];
        for start in (*search_from..MOST as usize - 64).step_by(64) {
            let mut taken = self.used_bases.from(start);
            for &child in family {
                taken |= self.used_places.from(start + usize::from(label(child)));
                if taken == u64::MAX {
                    break;
                }
            }
            if taken != u64::MAX {
                // Another family of this size may well fit a little earlier, since its labels differ.
                *search_from = (*search_from).max(start.saturating_sub(64 * family.len().min(64)));
                return Some(start + taken.trailing_ones() as usize);
            }
        }
        None
    }
}

/// A set of numbers.
#[derive(Default)]
struct Bits(Vec<u64>);

impl Bits {
    fn set(&mut self, number: usize) {
        if self.0.len() <= number / 64 {
            self.0.resize(number / 64 + 1, 0);
        }
        self.0[number / 64] |= 1 << (number % 64);
    }

    /// A bit for each of the 64 numbers from `start` on.
    fn from(&self, start: usize) -> u64 {
        let word = |index: usize| u128::from(self.0.get(index).copied().unwrap_or(0));
        ((word(start / 64 + 1) << 64 | word(start / 64)) >> (start % 64)) as u64
    }
}

#[test]
fn words_added_later_leave_the_earlier_ones_in_place() {
    let word = |n: u32| {
        [n % 7, n % 11, n % 400, n / 400].map(|code| 100 + code as Code)[..2 + n as usize % 3]
            .to_vec()
    };
    let mut words: Vec<_> = (1..3000).map(|n| (word(n), n)).collect();
    words.sort();
    words.dedup_by(|a, b| a.0 == b.0);
    let half = |rest| {
        words
            .iter()
            .filter(|(_, id)| id % 2 == rest)
            .map(|(word, id)| (&word[..], *id))
            .collect::<Vec<_>>()
    };
    let nodes = with_words(with_words(Vec::new(), &half(0)).unwrap(), &half(1)).unwrap();
    assert!(words.iter().all(|(word, id)| find(&nodes, word) == *id));
    assert_eq!(find(&nodes, &[100, 200]), NOTHING);
}
