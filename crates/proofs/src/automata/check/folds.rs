//! Comprehensions that make one value of their terms.

use upto_lang::{Clause, Collection, Expr, Fold, Reducer, Relation, TupleShaped, Type};
use upto_number::Function;
use upto_solver::automata::{Automaton, Sign, Track};

use super::Step;
use super::arithmetic::integer;
use super::cases::{Case, Given};
use super::linear::Linear;
use super::translate::{Symbol, Translator};

/// The most items of a range that are written out in a sum or the like.
const LONGEST_SUM: i64 = 64;

impl Translator<'_> {
    pub fn fold(&mut self, fold: &Fold, frame: &mut [Symbol]) -> Step<Symbol> {
        match &fold.reducer {
            Reducer::Any => {
                self.some_way(&fold.clauses, frame, &mut |this, frame| this.truth(&fold.body, frame)).map(Symbol::Truth)
            }
            Reducer::All => {
                let fails = self.some_way(&fold.clauses, frame, &mut |this, frame| {
                    let holds = this.truth(&fold.body, frame)?;
                    Ok(this.logic.not(&holds)?)
                })?;
                Ok(Symbol::Truth(self.logic.not(&fails)?))
            }
            Reducer::Nth(index) if index.as_small() == Some(1) => self.first(fold, frame),
            Reducer::Nth(_) => self.outside("counts to a term past the first, which no automaton can"),
            Reducer::Last | Reducer::Collect | Reducer::Unique => self.outside("uses lists"),
            Reducer::Mex => self.mex(fold, frame),
            Reducer::Count => self.total(Function::Add, fold, &fold.clauses, frame),
            Reducer::Combine(function @ (Function::Min | Function::Max)) => self.extreme(*function, fold, frame),
            Reducer::Combine(function) => self.total(*function, fold, &fold.clauses, frame),
        }
    }

    /// A new helper, with the least or greatest value of `track` in the set.
    pub fn end_of(&mut self, set: &Automaton, track: Track, end: Function) -> Step<(Given, Track)> {
        let helper = self.new_track();
        let moved: Vec<_> = set.tracks().iter().map(|&own| if own == track { helper } else { own }).collect();
        let (low, high) = if end == Function::Min { (track, helper) } else { (helper, track) };
        let is_further = self.relation(&(&Linear::from(high) - &low.into()).plus(-1), Sign::NotNegative)?;
        let is_beaten = self.logic.exists(track, &self.logic.and(set, &is_further)?)?;
        let is_end = self.logic.and_not(&self.logic.renamed(set, &moved)?, &is_beaten)?;
        Ok((Given::default().defining(helper, is_end), helper))
    }

    /// The first term of a comprehension: its body at the least item that passes the conditions, which must exist.
    fn first(&mut self, fold: &Fold, frame: &mut [Symbol]) -> Step<Symbol> {
        let is_condition = |clause: &Clause| matches!(clause, Clause::If(_));
        let (Some((Clause::For(pattern, Collection::Range(low, high)), rest)), true) =
            (fold.clauses.split_first(), fold.clauses.iter().skip(1).all(is_condition))
        else {
            return self.outside("searches something other than one range");
        };
        let low = self.range_end(low, frame)?;
        let high = high.as_ref().map(|high| self.range_end(high, frame)).transpose()?;
        let (variable, witnesses) = self.witnesses((&low, high.as_ref()), &mut |this, value| {
            value.assign(pattern, frame);
            this.some_way(rest, frame, &mut |this, _| Ok(this.logic.constant(true)))
        })?;
        self.require(&self.logic.exists(variable.track, &witnesses)?)?;
        let (given, least) = self.end_of(&witnesses, variable.track, Function::Min)?;
        let value = self.value_on(least, &variable)?;
        let cases = self.cases(&value)?.into_iter().map(|case| Case { given: case.given.merged(&given), ..case });
        Symbol::Cases(cases.collect()).assign(pattern, frame);
        self.eval(&fold.body, frame)
    }

    /// The points at which some term, which must be an integer, equals the form.
    fn has_term(&mut self, fold: &Fold, form: &Linear, frame: &mut [Symbol]) -> Step<Automaton> {
        self.some_way(&fold.clauses, frame, &mut |this, frame| {
            let term = this.range_end(&fold.body, frame)?;
            this.compare(Relation::Equal, &term, &form.clone().into())
        })
    }

    fn mex(&mut self, fold: &Fold, frame: &mut [Symbol]) -> Step<Symbol> {
        let track = self.new_track();
        let is_taken = self.has_term(fold, &track.into(), frame)?;
        let is_free = self.logic.and_not(&self.relation(&track.into(), Sign::NotNegative)?, &is_taken)?;
        let (given, least) = self.end_of(&is_free, track, Function::Min)?;
        Ok(Symbol::Cases(vec![Case { given, value: Linear::from(least).into() }]))
    }

    /// `min` or `max`: a term that no other beats.
    fn extreme(&mut self, function: Function, fold: &Fold, frame: &mut [Symbol]) -> Step<Symbol> {
        if let [Clause::For(pattern, collection)] = &fold.clauses[..]
            && let Some(items) = self.listed(collection, LONGEST_SUM, frame)?
        {
            let mut best: Option<Symbol> = None;
            for item in items {
                item.assign(pattern, frame);
                let term = self.eval(&fold.body, frame)?;
                best = Some(best.map_or(Ok(term.clone()), |best| self.apply(function, &[best, term]))?);
            }
            return best.map_or_else(|| self.unreached(&Type::Number), Ok);
        }
        // The terms of the sign that is wanted come first. A negative one is on the track as its complement.
        let (track, mut cases, mut has_some) = (self.new_track(), Vec::new(), self.logic.constant(false));
        let signs = if function == Function::Max { [true, false] } else { [false, true] };
        for (is_natural, end) in signs.into_iter().zip([Function::Max, Function::Min]) {
            let signed = |track: Track| if is_natural { track.into() } else { Linear::from(track).complement() };
            let terms = self.has_term(fold, &signed(track), frame)?;
            let terms = self.logic.and(&terms, &self.relation(&track.into(), Sign::NotNegative)?)?;
            let terms = self.logic.and_not(&terms, &has_some)?;
            if self.is_reached(terms.clone())? {
                let (given, helper) = self.end_of(&terms, track, end)?;
                cases.push(Case { given, value: signed(helper).into() });
                has_some = self.logic.or(&has_some, &self.logic.exists(track, &terms)?)?;
            }
        }
        self.require(&has_some).map(|()| Symbol::Cases(cases))
    }

    /// A sum or the like, over these last clauses of the comprehension.
    fn total(&mut self, function: Function, fold: &Fold, clauses: &[Clause], frame: &mut [Symbol]) -> Step<Symbol> {
        let nothing = integer(Reducer::identity(function).expect("only `min` and `max` have none"));
        match clauses {
            [] => match self.eval(&fold.body, frame)? {
                Symbol::Truth(truth) => self.zero_or_one(&truth),
                number => Ok(number),
            },
            [Clause::If(condition), rest @ ..] => {
                let condition = self.truth(condition, frame)?;
                self.branch(&condition, |this, holds| {
                    if holds { this.total(function, fold, rest, frame) } else { Ok(nothing.clone()) }
                })
            }
            [Clause::For(pattern, collection), rest @ ..] => {
                let term = |this: &mut Self, item: Symbol, frame: &mut [Symbol]| {
                    item.assign(pattern, frame);
                    this.total(function, fold, rest, frame)
                };
                match (self.listed(collection, LONGEST_SUM, frame)?, collection) {
                    (Some(items), _) => items.into_iter().try_fold(nothing, |total, item| {
                        let term = term(self, item, frame)?;
                        self.apply(function, &[total, term])
                    }),
                    (None, Collection::Listing(listing, args)) if function == Function::Add => {
                        let args = self.eval_all(args, frame)?;
                        let (digits, mut weights) = (self.digits(*listing, &args)?, [Vec::new(), Vec::new()]);
                        for digit in 0..digits.radix {
                            let Some(Ok(weight)) = term(self, integer(digit.into()), frame)?.small().map(i32::try_from)
                            else {
                                return self
                                    .outside("has terms that are not small integers which the digit alone decides");
                            };
                            weights[0].push(weight.max(0).unsigned_abs());
                            weights[1].push(weight.min(0).unsigned_abs());
                        }
                        let sums = [self.digit_sum(&digits, &weights[0])?, self.digit_sum(&digits, &weights[1])?];
                        self.apply(Function::Subtract, &sums)
                    }
                    (None, Collection::Range(low, Some(high))) if clauses.len() == fold.clauses.len() => {
                        self.by_prefix_sum(fold, [low, high], frame)
                    }
                    _ => self.outside("has many terms, or a varying number of them"),
                }
            }
        }
    }

    fn by_prefix_sum(&mut self, fold: &Fold, [low, high]: [&Expr; 2], frame: &mut [Symbol]) -> Step<Symbol> {
        let Some(sum) = self.prepared.sums.iter().find(|sum| sum.fold == *fold) else {
            return self.outside(
                "has many terms, or a varying number of them, and is not a sum of one sequence, as `sum(f(k) for k in i..j)` is",
            );
        };
        let (low, high) = (self.range_end(low, frame)?, self.range_end(high, frame)?);
        let offset = self.range_end(&sum.offset, frame)?;
        let first = self.apply(Function::Add, &[low, offset.clone()])?;
        let last = self.apply(Function::Add, &[high, offset])?;
        let past = self.apply(Function::Add, &[last, integer(1)])?;
        let is_ordered = self.compare(Relation::AtMost, &first, &past)?;
        let is_ordered = if self.always(&is_ordered)? { self.logic.constant(true) } else { is_ordered };
        self.branch(&is_ordered, |this, is_ordered| {
            if !is_ordered {
                return Ok(integer(0));
            }
            let is_covered = this.compare(Relation::AtLeast, &first, &integer(sum.start))?;
            if !this.always(&is_covered)? {
                return this.outside(&format!("is a sum that may have terms before the one at {}", sum.start));
            }
            let sum_before =
                |this: &mut Self, end: &Symbol| this.call(upto_lang::Callee::Definition(sum.id), vec![end.clone()]);
            let sums = [sum_before(this, &past)?, sum_before(this, &first)?];
            this.apply(Function::Subtract, &sums)
        })
    }
}
