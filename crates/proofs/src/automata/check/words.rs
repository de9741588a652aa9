//! Morphic words. In the numeration of its morphism a word has an automaton at once; in any other it is a recurrence.

use std::collections::BTreeSet;

use upto_lang::{Callee, DataId, DefId, Expr, Relation, Type, Word};
use upto_number::Function;
use upto_solver::automata::Numeration;

use super::Step;
use super::arithmetic::integer;
use super::cases::Case;
use super::counts::{LONGEST_GROUP, Runs, after_digit};
use super::linear::Linear;
use super::prepare::Prepared;
use super::translate::{Symbol, Translator};

/// The length of every image, if they have the same.
fn uniform_length(word: &Word) -> Option<usize> {
    Some(word.images[0].len()).filter(|&length| word.images.iter().all(|image| image.len() == length))
}

impl Prepared {
    /// Defines the word by recurrences, and gives the definition of its terms.
    ///
    /// The word is the images of its own letters in turn. So position `n` lies in the image of the letter at `parent(n)`, and is
    /// at `place(n)` if the images of the alphabet are written in a row. Both are 0 at 0.
    pub fn add_word(&mut self, name: &str, word: &Word) -> DefId {
        let letters = word.images.concat();
        let ends: Vec<_> = (1..=word.images.len()).map(|count| word.images[..count].concat().len() as i64).collect();
        let mut by_place = |what: &str, value: &dyn Fn(i64, usize) -> i64| {
            let entries =
                (0..).zip(&letters).map(|(place, &letter)| (place, Expr::constant(value(place, letter.into()))));
            let body = entries.fold(Expr::constant(0), |otherwise, (place, value)| {
                Expr::branch(Expr::compare(Relation::Equal, Expr::local(0), Expr::constant(place)), value, otherwise)
            });
            self.define(format!("{what} in {name}"), vec![Type::Number], body)
        };
        let is_last = by_place("end of an image", &|place, _| ends.contains(&(place + 1)).into());
        let start = by_place("start of the image", &|_, letter| ends[letter] - word.images[letter].len() as i64);
        let term = by_place("term", &|_, letter| word.coding[letter]);

        let [parent, place] = [0, 1].map(|later| DefId(self.program.definitions.len() + later));
        let call = |id, argument| Expr::call(Callee::Definition(id), [argument]);
        let plus = |expr, constant| Expr::apply(Function::Add, [expr, Expr::constant(constant)]);
        let before = |id| call(id, plus(Expr::local(0), -1));
        let recurrence = |in_next_image, in_same_image| {
            let has_ended = Expr::compare(Relation::Equal, call(is_last, before(place)), Expr::constant(1));
            let is_first = Expr::compare(Relation::AtMost, Expr::local(0), Expr::constant(0));
            Expr::branch(is_first, Expr::constant(0), Expr::branch(has_ended, in_next_image, in_same_image))
        };
        let next_parent = plus(before(parent), 1);
        self.define(format!("parent in {name}"), vec![Type::Number], recurrence(next_parent.clone(), before(parent)));
        let body = recurrence(call(start, call(place, next_parent)), plus(before(place), 1));
        self.define(format!("place in {name}"), vec![Type::Number], body);
        self.define(format!("terms of {name}"), vec![Type::Number], call(term, call(place, Expr::local(0))))
    }
}

impl Translator<'_> {
    pub fn term_of_word(&mut self, id: DataId, word: &Word, position: &Symbol) -> Step<Symbol> {
        // By Cobham's theorem, no other numeration would serve for a uniform morphism.
        let group = match (uniform_length(word), Numeration::of_morphism(&word.images)) {
            (Some(length), _) => self.need_base(&integer(length as i64))? as usize,
            (_, Some(own)) if word.grows_exponentially() => {
                if own != self.logic.numeration() {
                    self.at_least(0, position)?;
                    let terms = self.prepared.words.iter().find(|terms| terms.0 == id).expect("each word is defined").1;
                    let term = self.call(Callee::Definition(terms), vec![position.clone()])?;
                    return self.merged(term);
                }
                1
            }
            _ => {
                return self
                    .outside("is a word with an image of over 16 letters, or whose images grow only as a polynomial");
            }
        };
        if group > LONGEST_GROUP {
            return self.outside("is a word whose images are too long");
        }
        // The digits of a position are the way down to its letter. One beyond the image is invalid, so may lead anywhere.
        let take = |letter: u8, digit: u32| word.images[usize::from(letter)].get(digit as usize).copied().unwrap_or(0);
        let grouping = (self.logic.numeration().radix(), group);
        let step = |runs, digits: &[u32]| Some(after_digit(runs, grouping, digits[0], take));
        let (name, ways, mut cases) = (&self.program.data[id.0].name, self.at_least(0, position)?, Vec::new());
        for term in word.coding.iter().copied().collect::<BTreeSet<_>>() {
            let has_term = |runs: Runs<u8>| word.coding[usize::from(runs[0].1)] == term;
            let machine =
                self.logic.machine(|| format!("{name}(_) == {term}"), (1, Runs::default()), step, has_term)?;
            for (given, track) in &ways {
                let given = given.clone().and(self.logic.renamed(&machine, &[*track])?);
                cases.push(Case { given, value: Linear::constant(term).into() });
            }
        }
        self.merged(Symbol::Cases(cases))
    }
}
