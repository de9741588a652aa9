//! Morphic words: the fixed point of a morphism, with a coding.

use upto_limits::{Halt, Meter};
use upto_number::{BitTest, UBig};

/// Its letters are numbered as they are first met from 0, and all occur.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Word {
    /// None is empty, and that of 0 starts with 0 and goes on.
    pub images: Vec<Vec<u8>>,
    /// The integer that each letter stands for.
    pub coding: Vec<i64>,
}

/// A number for each letter: a length of its images, or how often it occurs.
type ByLetter = Vec<UBig>;

fn weighed(counts: &[UBig], lengths: &[UBig]) -> UBig {
    counts.iter().zip(lengths).map(|(count, length)| count * length).sum()
}

impl Word {
    /// The term at a position, counted from 0.
    ///
    /// The position lies in some `r`-th image of 0. That is made of the `(r - 1)`-th images of the letters of the first, and the
    /// position lies in one of them, and so on down.
    pub fn term(&self, position: &UBig, meter: &Meter) -> Result<i64, Halt> {
        let letter = match self.cycles() {
            Some(cycles) => self.letter_by_leaps(position.clone(), &cycles, meter)?,
            None => self.letter_by_steps(position.clone(), meter)?,
        };
        Ok(self.coding[letter])
    }

    /// Whether the images of 0 grow exponentially, and not as a polynomial.
    pub fn grows_exponentially(&self) -> bool {
        self.cycles().is_none()
    }

    fn letters_of(&self, letter: usize) -> impl Iterator<Item = usize> + Clone {
        self.images[letter].iter().map(|&part| part.into())
    }

    /// The letter of the image in which the position lies, given the lengths that those have. The position becomes one in that.
    fn step_down(&self, letter: usize, position: &mut UBig, lengths: &[UBig]) -> usize {
        let holds_it = |part: &usize| {
            let is_within = *position < lengths[*part];
            if !is_within {
                *position -= &lengths[*part];
            }
            is_within
        };
        self.letters_of(letter).find(holds_it).expect("the position lies in the image")
    }

    fn letter_by_steps(&self, mut position: UBig, meter: &Meter) -> Result<usize, Halt> {
        let (mut levels, mut lease) = (vec![vec![UBig::ONE; self.images.len()]], meter.memory().empty_lease());
        let (words, letters) =
            (position.bit_len() as u64 / 64 + 4, self.images.iter().map(Vec::len).sum::<usize>() as u64);
        while let Some(lengths) = levels.last().filter(|lengths| lengths[0] <= position) {
            meter.spend(letters * words / 4)?;
            lease.cover(8 * words * (levels.len() * lengths.len()) as u64)?;
            levels.push(
                (0..lengths.len()).map(|letter| self.letters_of(letter).map(|part| &lengths[part]).sum()).collect(),
            );
        }
        Ok(levels.iter().rev().skip(1).fold(0, |letter, lengths| self.step_down(letter, &mut position, lengths)))
    }

    /// If the images grow only as a polynomial: for each letter, the one place in its image that leads back to it, or else 0.
    fn cycles(&self) -> Option<Vec<usize>> {
        let mut reached: Vec<u16> = (0..self.images.len()).map(|letter| 1 << letter).collect();
        for letter in (0..reached.len().pow(2)).map(|turn| turn % self.images.len()) {
            reached[letter] |= self.letters_of(letter).fold(0, |all, part| all | reached[part]);
        }
        let place = |letter: usize| {
            let mut back = self.letters_of(letter).enumerate().filter(|&(_, part)| reached[part] >> letter & 1 == 1);
            Some(back.next().map_or(0, |(place, _)| place)).filter(|_| back.next().is_none())
        };
        (0..reached.len()).map(place).collect()
    }

    /// Here the way down is as long as a root of the position, but it leaves a cycle only a few times. So it leaps 2^k steps round
    /// a cycle wherever the position stays within.
    fn letter_by_leaps(&self, mut position: UBig, cycles: &[usize], meter: &Meter) -> Result<usize, Halt> {
        let letters = 0..self.images.len();
        let counts = |part: &[u8]| {
            letters
                .clone()
                .map(|letter| part.iter().filter(|&&own| usize::from(own) == letter).count().into())
                .collect()
        };
        let mut leaps = vec![Leap {
            images: self.images.iter().map(|image| counts(image)).collect(),
            passed: letters.clone().map(|letter| counts(&self.images[letter][..cycles[letter]])).collect(),
            lands_on: letters.clone().map(|letter| self.images[letter][cycles[letter]].into()).collect(),
        }];
        let (cost, mut lease) =
            ((letters.len().pow(2) * (1 + position.bit_len() / 64)) as u64, meter.memory().empty_lease());
        while let Some(leap) = leaps.last().filter(|leap| leap.images[0].iter().sum::<UBig>() <= position) {
            meter.spend(10 * cost)?;
            lease.cover(200 * cost * leaps.len() as u64)?;
            leaps.push(leap.twice());
        }
        let lengths_at = |level: &UBig| {
            meter.spend(cost * leaps.len() as u64)?;
            let taken = leaps.iter().enumerate().filter(|(bit, _)| level.bit(*bit));
            Ok(taken.fold(vec![UBig::ONE; letters.len()], |lengths, (_, leap)| {
                leap.images.iter().map(|image| weighed(image, &lengths)).collect()
            }))
        };
        let (mut letter, mut level) = (0, UBig::ONE << (leaps.len() - 1));
        loop {
            for (bit, leap) in leaps.iter().enumerate().rev() {
                if level.bit_len() > bit {
                    let lower = &level - (UBig::ONE << bit);
                    let lengths = lengths_at(&lower)?;
                    let (before, landing) = (weighed(&leap.passed[letter], &lengths), leap.lands_on[letter]);
                    if before <= position && position < &before + &lengths[landing] {
                        (letter, level, position) = (landing, lower, position - before);
                    }
                }
            }
            if level.is_zero() {
                return Ok(letter);
            }
            level -= 1u8;
            letter = self.step_down(letter, &mut position, &lengths_at(&level)?);
        }
    }
}

/// Some steps down round the cycles, from each letter.
struct Leap {
    /// The letters of its image after so many steps.
    images: Vec<ByLetter>,
    /// Those of them that come before the one that it lands on.
    passed: Vec<ByLetter>,
    lands_on: Vec<usize>,
}

impl Leap {
    fn twice(&self) -> Self {
        let image_of = |counts: &ByLetter| -> ByLetter {
            (0..counts.len())
                .map(|letter| counts.iter().zip(&self.images).map(|(count, image)| count * &image[letter]).sum())
                .collect()
        };
        let passed = |(passed, &middle): (&ByLetter, &usize)| {
            image_of(passed).into_iter().zip(&self.passed[middle]).map(|(a, b)| a + b).collect()
        };
        Self {
            images: self.images.iter().map(image_of).collect(),
            passed: self.passed.iter().zip(&self.lands_on).map(passed).collect(),
            lands_on: self.lands_on.iter().map(|&middle| self.lands_on[middle]).collect(),
        }
    }
}
