//! The positions of one Grundy value, in any game whose moves are given by linear inequalities or by lists of amounts.
//!
//! Positions are visited in an order in which every option comes first. One that is still unmarked when its turn comes
//! has the value, and marks every position that can move to it. So the cost is the positions of that value times the
//! amounts of a move, in one bit a position. Marks along the longest side are made a word at a time, and a whole slide
//! across it is one flag for its line. The values below the one that is wanted are found first, in the same way.

mod lines;
mod listed;
mod nest;
mod region;

use std::io::{self, Read};

use upto_limits::{Halt, Lease, Memory, Meter};

use self::lines::LineFlags;
use self::listed::Listed;
pub use self::listed::Translations;
use self::nest::Nest;
use self::region::Region;
use crate::sliding::Convention;

/// Part of the rules: one position can move to another if some further integers meet all these inequalities.
///
/// Each says that a linear form is not negative. It lists the constant, and then the coefficients of the option's heaps,
/// of the position's heaps, and of the further integers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Relation(pub Vec<Vec<i64>>);

/// What every move is known to do. The solver relies on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Descent {
    /// It lowers a heap, and raises none.
    EachHeap,
    /// It lowers the sum of the heaps, or keeps that and lowers them in dictionary order.
    Sum {
        /// Whether the dictionary starts from the last heap.
        is_reversed: bool,
    },
}

/// A game in which the moves are the union of some relations.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LinearGame {
    /// How many there are in a position.
    pub heaps: usize,
    /// They may overlap.
    pub relations: Vec<Relation>,
    /// Why play ends.
    pub descent: Descent,
}

/// Which positions of a box have one value.
pub struct Cells {
    region: Region,
    bits: Vec<u64>,
    _lease: Lease,
}

impl Cells {
    /// Every position whose heaps are below these is known.
    pub fn sides(&self) -> &[usize] {
        &self.region.sides
    }

    /// What each heap adds to the place of a position among [`Self::bits`].
    pub fn strides(&self) -> &[usize] {
        &self.region.strides
    }

    /// A 1 for each position that has the value, the lowest bit of each word first.
    pub fn bits(&self) -> &[u64] {
        &self.bits
    }

    /// `None` if the position is not known.
    #[inline]
    pub fn get(&self, position: &[i64]) -> Option<bool> {
        self.region.place(position).map(|place| self.bits[place / 64] >> (place % 64) & 1 == 1)
    }
}

/// The work for one box, before any of it is done.
pub struct MarkingPlan {
    region: Region,
    value: u32,
    /// For each relation, the positions that can move to a given one.
    backwards: Vec<Nest>,
    /// The options of a given one. Only misère play asks whether there are any.
    forwards: Option<Vec<Nest>>,
}

impl MarkingPlan {
    /// `None` if the box or the numbers in the rules are too large.
    pub fn new(game: &LinearGame, sides: &[usize], convention: Convention, value: u32) -> Option<Self> {
        let region = Region::new(game.descent, sides)?;
        let nests = |is_backwards| {
            game.relations.iter().map(|relation| Nest::new(relation, &region, is_backwards)).collect::<Option<Vec<_>>>()
        };
        let forwards = if convention == Convention::Misere { Some(nests(false)?) } else { None };
        Some(Self { backwards: nests(true)?, forwards, region, value })
    }

    /// The memory that solving takes.
    pub fn bytes(&self) -> u64 {
        let flags: usize = self.directions().iter().map(|direction| LineFlags::words(&self.region, direction)).sum();
        8 * (self.region.words * if self.value > 0 { 2 } else { 1 } + flags) as u64
    }

    fn directions(&self) -> Vec<Vec<i64>> {
        let mut directions: Vec<_> = self.backwards.iter().filter_map(|nest| nest.direction.clone()).collect();
        directions.retain(|direction| LineFlags::pays(&self.region, direction));
        directions.sort();
        directions.dedup();
        directions
    }

    /// Reads the [`Cells::bits`] of the same box.
    pub fn restore(self, input: &mut dyn Read, memory: &Memory) -> io::Result<Cells> {
        let _lease = memory.lease(8 * self.region.words as u64).map_err(io::Error::other)?;
        Ok(Cells { bits: crate::bytes::read_words(input, self.region.words)?, region: self.region, _lease })
    }

    /// With further moves, which need [`Descent::EachHeap`]. `None` if a loop over the moves runs past the numbers that it can hold.
    pub fn solve(self, translations: &[Translations], meter: &Meter) -> Result<Option<Cells>, Halt> {
        match self.solve_or_stop(translations, meter) {
            Ok(cells) => Ok(Some(cells)),
            Err(Stop::Halted(halt)) => Err(halt),
            Err(Stop::TooLarge) => Ok(None),
        }
    }

    fn solve_or_stop(mut self, translations: &[Translations], meter: &Meter) -> Result<Cells, Stop> {
        let restricted = translations.iter().filter(|translations| translations.allowed.is_some()).count();
        let mut lease = meter.memory().lease(self.bytes() + (8 * restricted * self.region.words) as u64)?;
        let listed = translations
            .iter()
            .map(|translations| Listed::new(translations, &self.region, meter))
            .collect::<Result<Vec<_>, _>>()?;
        let (mut lower, directions) = (Vec::new(), self.directions());
        for value in 0..=self.value {
            let flags = directions.iter().map(|direction| LineFlags::new(&self.region, direction)).collect();
            let marks = if value == 0 { vec![0; self.region.words] } else { lower.clone() };
            // In misère play a position with no move has the value 1, which it gets by being passed over here.
            let forwards = self.forwards.as_mut().filter(|_| value == 0);
            let mut level = Level {
                region: &self.region,
                backwards: &mut self.backwards,
                forwards,
                listed: &listed,
                flags,
                bits: marks,
                meter,
            };
            level.solve()?;
            let bits = level.bits;
            if value == self.value {
                lease.resize(8 * bits.len() as u64)?;
                return Ok(Cells { region: self.region, bits, _lease: lease });
            } else if value == 0 {
                lower = bits;
            } else {
                lower.iter_mut().zip(bits).for_each(|(lower, own)| *lower |= own);
            }
        }
        Err(Stop::TooLarge)
    }
}

enum Stop {
    Halted(Halt),
    TooLarge,
}

impl From<Halt> for Stop {
    fn from(halt: Halt) -> Self {
        Self::Halted(halt)
    }
}

/// The search for one value.
struct Level<'a> {
    region: &'a Region,
    backwards: &'a mut [Nest],
    forwards: Option<&'a mut Vec<Nest>>,
    listed: &'a [Listed],
    flags: Vec<LineFlags>,
    /// Until a position's turn, whether it is marked; after it, whether it has the value.
    bits: Vec<u64>,
    meter: &'a Meter,
}

impl Level<'_> {
    fn solve(&mut self) -> Result<(), Stop> {
        let position = &mut vec![0; self.region.sides.len()];
        match self.region.most_sum {
            None => self.rows(position, 0),
            Some(most) => (0..=most).try_for_each(|sum| self.with_sum(position, 0, sum, 0)),
        }
    }

    /// Visits the positions that agree with this one on the heaps before `depth`, in dictionary order.
    fn rows(&mut self, position: &mut [i64], depth: usize) -> Result<(), Stop> {
        let (region, axis) = (self.region, self.region.axes[depth]);
        if depth + 1 < position.len() {
            return (0..region.sides[axis] as i64).try_for_each(|heap| {
                position[axis] = heap;
                self.rows(position, depth + 1)
            });
        }
        position[axis] = 0;
        let (first, side) = (region.place(position).unwrap_or_default() / 64, region.sides[axis]);
        let row = first..first + side.div_ceil(64);
        self.meter.spend(4 + row.len() as u64)?;
        self.flags.iter().for_each(|flags| flags.mark_row(position, &mut self.bits[row.clone()]));
        for word in row {
            let mut unseen = u64::MAX >> (64 * (word - first + 1)).saturating_sub(side);
            let mut found = 0;
            while unseen & !self.bits[word] != 0 {
                let bit = (unseen & !self.bits[word]).trailing_zeros();
                position[axis] = (64 * (word - first)) as i64 + i64::from(bit);
                found |= u64::from(self.visit(position)?) << bit;
                unseen &= u64::MAX << 1 << bit;
            }
            self.bits[word] = found;
        }
        Ok(())
    }

    /// The same, where the heaps from `depth` on add up to `sum`, and those before it give `place`.
    fn with_sum(&mut self, position: &mut [i64], depth: usize, sum: i64, place: usize) -> Result<(), Stop> {
        let (region, axis) = (self.region, self.region.axes[depth]);
        let (stride, last) = (region.strides[axis], region.axes[position.len() - 1]);
        self.meter.spend(sum as u64)?;
        for heap in 0..=sum {
            let place = place + heap as usize * stride;
            position[axis] = heap;
            if depth + 2 < position.len() {
                self.with_sum(position, depth + 1, sum - heap, place)?;
                continue;
            }
            position[last] = sum - heap;
            let place = place + (sum - heap) as usize;
            let (word, bit) = (place / 64, 1 << (place % 64));
            if self.bits[word] & bit != 0 || self.visit(position)? {
                self.bits[word] ^= bit;
            }
        }
        Ok(())
    }

    /// For a position that is not marked. Says whether it has the value, and if so marks those that can move to it.
    fn visit(&mut self, position: &[i64]) -> Result<bool, Stop> {
        if let Some(forwards) = &mut self.forwards {
            let mut has_a_move = self.listed.iter().any(|listed| listed.has_a_move(position, self.region));
            for nest in forwards.iter_mut() {
                has_a_move = has_a_move || nest.has_a_point(position, self.meter)?;
            }
            if !has_a_move {
                return Ok(false);
            }
        }
        for listed in self.listed {
            listed.mark(position, self.region, &mut self.bits, self.meter)?;
        }
        for nest in self.backwards.iter_mut() {
            match self.flags.iter_mut().find(|flags| Some(&flags.direction) == nest.direction.as_ref()) {
                Some(flags) if nest.is_whole_line(position, self.region) => flags.raise(position),
                _ => nest.mark(position, &mut self.bits, self.meter)?,
            }
        }
        Ok(true)
    }
}
