//! Ways to write a natural number in digits: those of Dumont and Thomas, which a morphism defines.
//!
//! The number `n` is a position in the morphism's fixed point, and its digits are the way down to it from the letter 0: the
//! digit `d` passes over the first `d` letters of an image. So with `r` digits still to come, it is worth the length of the
//! `r`-th image of those letters. The letter that has been reached is the *state*, and its image says which digits may follow.
//!
//! Apart from leading zeros a number has just one valid word, and words of equal length compare as their numbers do.

use std::fmt;
use std::str::FromStr;

use dashu_int::UBig;

pub(super) const MOST_STATES: usize = 10;
const MOST_DIGITS: usize = 16;

/// A numeration. Base `k` comes from the morphism `0 -> 00...0`, and Zeckendorf's from `0 -> 01, 1 -> 0`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Numeration {
    /// The length of each image, and then zeros. No two letters are alike, and they are numbered as they are first met.
    lengths: [u8; MOST_STATES],
    images: [[u8; MOST_DIGITS]; MOST_STATES],
}

const NAMES: [(&str, Numeration); 3] = [
    ("Zeckendorf", Numeration::ZECKENDORF),
    ("Tribonacci", Numeration::TRIBONACCI),
    ("Narayana", Numeration::NARAYANA),
];

impl Numeration {
    /// Sums of Fibonacci numbers, no two of them neighbours.
    pub const ZECKENDORF: Self = Self::of(&[&[0, 1], &[0]]);
    /// The weights 1, 2, 4, 7, 13, ..., no three of them in a row.
    pub const TRIBONACCI: Self = Self::of(&[&[0, 1], &[0, 2], &[0]]);
    /// The weights 1, 2, 3, 4, 6, 9, ..., with at least two zeros between any two.
    pub const NARAYANA: Self = Self::of(&[&[0, 1], &[2], &[0]]);

    const fn of(images: &[&[u8]]) -> Self {
        let (mut new, mut letter) = (Self { lengths: [0; MOST_STATES], images: [[0; MOST_DIGITS]; MOST_STATES] }, 0);
        while letter < images.len() {
            new.lengths[letter] = images[letter].len() as u8;
            new.images[letter].split_at_mut(images[letter].len()).0.copy_from_slice(images[letter]);
            letter += 1;
        }
        new
    }

    /// Base `k`, from 2 to 16.
    pub fn base(k: u8) -> Option<Self> {
        Self::of_morphism(&[vec![0; k.into()]])
    }

    /// The weights `W[r] = m*W[r-1] + W[r-2]`, for `m` from 1 to 8.
    pub fn metallic(m: u8) -> Option<Self> {
        Self::quadratic(m, -1).filter(|_| m <= 8)
    }

    /// The weights `W[r] = trace*W[r-1] - norm*W[r-2]`, for a norm of 1 or -1. They grow as the powers of a quadratic unit.
    #[doc(hidden)]
    pub fn quadratic(trace: u8, norm: i8) -> Option<Self> {
        let zeros_and_a_one = |zeros: u8| [vec![0; zeros.into()], vec![1]].concat();
        match norm {
            -1 if trace >= 1 => Self::of_morphism(&[zeros_and_a_one(trace), vec![0]]),
            1 if trace >= 3 => Self::of_morphism(&[zeros_and_a_one(trace - 1), zeros_and_a_one(trace - 2)]),
            _ => None,
        }
    }

    /// The numeration of the morphism that takes the letter `a` to `images[a]`. `None` unless it has at most 10 letters, each
    /// image that counts has 1 to 16, and that of 0 starts with 0 and goes on.
    ///
    /// Addition has an automaton if the morphism is of Pisot type. If it is not, making one may go on until the meter halts it.
    pub fn of_morphism(images: &[Vec<u8>]) -> Option<Self> {
        let is_closed = images.iter().flatten().all(|&letter| usize::from(letter) < images.len());
        (is_closed && images.len() <= MOST_STATES && matches!(images.first()?[..], [0, _, ..])).then_some(())?;
        // Moore's refinement: letters are alike if their images are, letter by letter.
        let mut classes = vec![0; images.len()];
        for _ in images {
            let shapes: Vec<Vec<_>> =
                images.iter().map(|image| image.iter().map(|&letter| classes[usize::from(letter)]).collect()).collect();
            classes =
                shapes.iter().map(|shape| shapes.iter().position(|other| other == shape)).collect::<Option<_>>()?;
        }
        let (mut met, mut shapes) = (vec![0], Vec::<Vec<u8>>::new());
        while let Some(&class) = met.get(shapes.len()) {
            let number = |&letter: &u8| {
                let class = classes[usize::from(letter)];
                met.extend(Some(class).filter(|class| !met.contains(class)));
                met.iter().position(|&known| known == class).map(|number| number as u8)
            };
            shapes.push(images[class].iter().map(number).collect::<Option<_>>()?);
        }
        let fits = shapes.iter().all(|shape| (1..=MOST_DIGITS).contains(&shape.len()));
        fits.then(|| Self::of(&shapes.iter().map(Vec::as_slice).collect::<Vec<_>>()))
    }

    pub(super) fn states(&self) -> usize {
        self.lengths.iter().take_while(|&&length| length > 0).count()
    }

    /// The state after each digit that may come in this one.
    #[inline]
    pub(super) fn image(&self, state: usize) -> &[u8] {
        &self.images[state][..self.lengths[state].into()]
    }

    /// How many different digits there are.
    #[doc(hidden)]
    pub fn radix(&self) -> u32 {
        self.lengths.iter().copied().max().unwrap_or_default().into()
    }

    /// `k`, if this is base `k`.
    #[doc(hidden)]
    pub fn as_base(&self) -> Option<u32> {
        (self.states() == 1).then(|| self.radix())
    }

    /// For each `r` from 0, the length of the `r`-th image of each letter: how many words of `r` digits may follow it.
    pub(super) fn spans(&self) -> impl Iterator<Item = Vec<UBig>> {
        std::iter::successors(Some(vec![UBig::ONE; self.states()]), |spans| {
            Some(
                (0..spans.len())
                    .map(|state| self.image(state).iter().map(|&next| &spans[usize::from(next)]).sum())
                    .collect(),
            )
        })
    }

    /// The least number that needs more than `length` digits, if it fits.
    pub fn weight(self, length: usize) -> Option<u64> {
        self.spans().map_while(|spans| u64::try_from(&spans[0]).ok()).nth(length)
    }

    /// The digits of `value`, most significant first, with no leading zero.
    #[doc(hidden)]
    pub fn digits(&self, value: &UBig) -> Vec<u32> {
        let (mut rest, mut state) = (value.clone(), 0);
        let all_spans: Vec<_> = self.spans().take_while(|spans| spans[0] <= *value).collect();
        let digit = |spans: &Vec<UBig>| {
            let (image, mut digit) = (self.image(state), 0);
            while rest >= spans[usize::from(image[digit])] {
                rest -= &spans[usize::from(image[digit])];
                digit += 1;
            }
            state = image[digit].into();
            digit as u32
        };
        all_spans.iter().rev().map(digit).collect()
    }

    /// The number with this valid word. This is Horner's rule on how often each letter has been passed over.
    pub(super) fn value(&self, digits: &[u32]) -> UBig {
        let (mut passed, mut state) = (vec![UBig::ZERO; self.states()], 0);
        for &digit in digits {
            let mut next = vec![UBig::ZERO; passed.len()];
            for (letter, count) in passed.iter().enumerate() {
                self.image(letter).iter().for_each(|&part| next[usize::from(part)] += count);
            }
            self.image(state)[..digit as usize].iter().for_each(|&part| next[usize::from(part)] += 1u8);
            (passed, state) = (next, self.image(state)[digit as usize].into());
        }
        passed.iter().sum()
    }
}

impl fmt::Display for Numeration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let m = self.lengths[0] - 1;
        match (NAMES.iter().find(|named| named.1 == *self), self.as_base()) {
            (Some((name, _)), _) => f.write_str(name),
            (_, Some(k)) => write!(f, "base {k}"),
            _ if Self::metallic(m) == Some(*self) => write!(f, "metallic {m}"),
            _ => {
                let image = |state| self.image(state).iter().map(u8::to_string).collect::<String>();
                write!(f, "morphism {}", (0..self.states()).map(image).collect::<Vec<_>>().join("/"))
            }
        }
    }
}

impl fmt::Debug for Numeration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Numeration({self})")
    }
}

impl FromStr for Numeration {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let image = |image: &str| image.chars().map(|letter| Some(letter.to_digit(10)? as u8)).collect();
        let known = match text.split_once(' ') {
            Some(("base", k)) => k.parse().ok().and_then(Self::base),
            Some(("metallic", m)) => m.parse().ok().and_then(Self::metallic),
            Some(("morphism", images)) => {
                images.split('/').map(image).collect::<Option<Vec<_>>>().and_then(|images| Self::of_morphism(&images))
            }
            _ => NAMES.iter().find(|named| named.0 == text).map(|named| named.1),
        };
        known.ok_or_else(|| {
            format!(
                "unknown numeration `{text}`: use `Zeckendorf`, `Tribonacci`, `Narayana`, `base 2` to `base 16`, `metallic 1` to \
                 `metallic 8`, or the images of a morphism, as in `morphism 001/01`"
            )
        })
    }
}
