//! The collections of lists: partitions, compositions, subsets, permutations and words, each in dictionary order.

/// A kind of collection whose members are lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Family {
    /// `partitions(n)`
    Partitions,
    /// `compositions(n)`
    Compositions,
    /// `subsets(C)`
    Subsets,
    /// `permutations(C)`
    Permutations,
    /// `words(C, n)`
    Words,
}

impl Family {
    /// Every family, in the order of its discriminant.
    pub const ALL: &[Self] = &[Self::Partitions, Self::Compositions, Self::Subsets, Self::Permutations, Self::Words];

    /// As a spec writes it. The hash of a claim's mathematics has it too, so it never changes.
    pub fn name(self) -> &'static str {
        match self {
            Self::Partitions => "partitions",
            Self::Compositions => "compositions",
            Self::Subsets => "subsets",
            Self::Permutations => "permutations",
            Self::Words => "words",
        }
    }

    /// Whether its first argument is an alphabet: the items that its lists are made of.
    pub fn has_alphabet(self) -> bool {
        !matches!(self, Self::Partitions | Self::Compositions)
    }

    /// Whether its last argument is a size: the sum of the parts, or the length of the words.
    pub fn has_size(self) -> bool {
        !matches!(self, Self::Subsets | Self::Permutations)
    }
}

/// One member of a family, which can be stepped to the next in place.
#[derive(Clone, Debug)]
pub struct Member {
    family: Family,
    letters: usize,
    /// The parts; or, if there is an alphabet, places in it from 0.
    items: Vec<usize>,
}

impl Member {
    /// The first member, if there is one, for an alphabet of so many letters and this size.
    pub fn first(family: Family, letters: usize, size: usize) -> Option<Self> {
        let items = match family {
            Family::Partitions | Family::Compositions => vec![1; size],
            Family::Subsets => Vec::new(),
            Family::Permutations => (0..letters).collect(),
            Family::Words if letters == 0 && size > 0 => return None,
            Family::Words => vec![0; size],
        };
        Some(Self { family, letters, items })
    }

    /// The parts; or, if there is an alphabet, places in it from 0.
    #[inline]
    pub fn items(&self) -> &[usize] {
        &self.items
    }

    /// Steps to the next member, and gives how many leading items are as they were. `None` after the last.
    #[inline]
    pub fn advance(&mut self) -> Option<usize> {
        let items = &mut self.items;
        match self.family {
            // Some part grows by 1, and the rest become ones.
            Family::Partitions | Family::Compositions => {
                let mut rest = items.pop()?;
                while let (Family::Partitions, &[.., before, last]) = (self.family, &items[..])
                    && before == last
                {
                    rest += items.pop()?;
                }
                let kept = items.len().checked_sub(1)?;
                items[kept] += 1;
                items.resize(kept + rest, 1);
                Some(kept)
            }
            Family::Subsets => {
                let next = items.last().map_or(0, |last| last + 1);
                if next < self.letters {
                    items.push(next);
                } else {
                    items.pop();
                    *items.last_mut()? += 1;
                }
                Some(items.len() - 1)
            }
            Family::Permutations => {
                let ascent = items.windows(2).rposition(|pair| pair[0] < pair[1])?;
                let successor = items.iter().rposition(|&item| item > items[ascent])?;
                items.swap(ascent, successor);
                items[ascent + 1..].reverse();
                Some(ascent)
            }
            Family::Words => {
                let place = items.iter().rposition(|&letter| letter + 1 < self.letters)?;
                items[place] += 1;
                items[place + 1..].fill(0);
                Some(place)
            }
        }
    }

    /// Whether these items, given as [`Self::items`] gives them, are those of a member. `self` must be the first.
    pub fn has_relative(&self, items: &[usize]) -> bool {
        let is_composition =
            || !items.contains(&0) && items.iter().map(|&part| part as u128).sum::<u128>() == self.items.len() as u128;
        match self.family {
            Family::Partitions => is_composition() && items.is_sorted_by(|a, b| a >= b),
            Family::Compositions => is_composition(),
            Family::Subsets => items.is_sorted_by(|a, b| a < b),
            Family::Permutations => {
                let mut sorted = items.to_vec();
                sorted.sort_unstable();
                sorted == self.items
            }
            Family::Words => items.len() == self.items.len(),
        }
    }

    /// Turns the first member into any. `pick(count)` makes each choice, by giving a number below `count`.
    pub fn scramble(&mut self, mut pick: impl FnMut(usize) -> usize) {
        let items = &mut self.items;
        match self.family {
            Family::Partitions | Family::Compositions => {
                let mut rest = std::mem::take(items).len();
                let largest = 1 + pick(rest.max(1));
                while rest > 0 {
                    items.push(1 + pick(largest.min(rest)));
                    rest -= items[items.len() - 1];
                }
                if self.family == Family::Partitions {
                    items.sort_unstable_by(|a, b| b.cmp(a));
                }
            }
            Family::Subsets => *items = (0..self.letters).filter(|_| pick(2) == 1).collect(),
            Family::Permutations => (1..items.len()).for_each(|place| items.swap(place, pick(place + 1))),
            Family::Words => items.fill_with(|| pick(self.letters)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_family_ascends_through_its_published_count() {
        // A000041, A011782, powers of 2, factorials and powers of 3.
        let counts = [
            [1, 1, 2, 3, 5, 7, 11],
            [1, 1, 2, 4, 8, 16, 32],
            [1, 2, 4, 8, 16, 32, 64],
            [1, 1, 2, 6, 24, 120, 720],
            [1, 3, 9, 27, 81, 243, 729],
        ];
        for (&family, counts) in Family::ALL.iter().zip(counts) {
            for (size, count) in counts.into_iter().enumerate() {
                let first = Member::first(family, if family == Family::Words { 3 } else { size }, size).unwrap();
                let (mut member, mut all) = (first.clone(), vec![first.items.clone()]);
                while let Some(kept) = member.advance() {
                    let before = all.last().unwrap();
                    assert!(*before < member.items && before[..kept] == member.items[..kept], "{member:?}");
                    all.push(member.items.clone());
                }
                assert!(all.len() == count && all.iter().all(|items| first.has_relative(items)), "{all:?}");
                let mut picked = first.clone();
                picked.scramble(|count| (7 * size + 3) % count);
                assert!(all.contains(&picked.items), "{picked:?}");
            }
        }
    }
}
