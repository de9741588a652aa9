//! Lists: their functions, and the collections of them.

use std::collections::BTreeSet;

use upto_limits::{Lease, Meter};
use upto_number::{Family, Function, MAX_ITEMS, Member, Number, TOO_LONG, determinant};

use super::collections::Items;
use super::{Aid, Interpreter, Step, located, undefined};
use crate::{Expr, Fold, ListFunction, Reducer, Relation, Span, Value};

/// A shorter list is not counted against the memory while it is being made.
const FEWEST_BYTES_COUNTED: u64 = 1 << 16;

/// Holds a list that is being made within the limits on length and memory.
pub(super) struct Room {
    size: u64,
    bytes: u64,
    lease: Option<Lease>,
    span: Span,
}

impl Room {
    pub(super) fn new(span: Span) -> Self {
        Self { size: 0, bytes: 0, lease: None, span }
    }

    fn take(&mut self, size: u64, bytes: u64, meter: &Meter) -> Step<()> {
        (self.size, self.bytes) = (self.size.saturating_add(size), self.bytes.saturating_add(bytes));
        if self.size > MAX_ITEMS {
            return undefined(self.span, TOO_LONG.into());
        }
        if self.bytes >= FEWEST_BYTES_COUNTED {
            // A growing array may have twice the room that it uses.
            self.lease.get_or_insert_with(|| meter.memory().empty_lease()).cover(2 * self.bytes)?;
        }
        Ok(meter.spend(1 + size / 4)?)
    }

    pub(super) fn add(&mut self, item: &Value, meter: &Meter) -> Step<()> {
        self.take(item.size(), item.bytes_as_an_item(), meter)
    }
}

/// The members of a family from one on.
pub(super) struct Members {
    /// A list; `None` if the items are parts.
    alphabet: Option<Value>,
    current: Member,
    is_fresh: bool,
}

impl Members {
    fn value(&self) -> Value {
        let item = |&item: &usize| match &self.alphabet {
            Some(alphabet) => alphabet.items()[item].clone(),
            None => Number::from(item).into(),
        };
        Value::list(self.current.items().iter().map(item).collect())
    }

    pub(super) fn next(&mut self) -> Option<Value> {
        (std::mem::take(&mut self.is_fresh) || self.current.advance().is_some()).then(|| self.value())
    }

    pub(super) fn has_real(&self) -> bool {
        self.alphabet.as_ref().is_some_and(Value::has_real)
    }

    pub(super) fn includes(&self, list: &Value) -> bool {
        let place = |item: &Value| match &self.alphabet {
            Some(alphabet) => alphabet.items().binary_search(item).ok(),
            None => item.small()?.try_into().ok(),
        };
        list.items()
            .iter()
            .map(place)
            .collect::<Option<Vec<_>>>()
            .is_some_and(|items| self.current.has_relative(&items))
    }

    pub(super) fn pick(mut self, pick: &mut dyn FnMut(u64) -> u64) -> Value {
        self.current.scramble(|count| pick(count as u64) as usize);
        self.value()
    }
}

/// The place from 0 of an index from 1.
fn place(list: &Value, index: &Value, span: Span) -> Step<usize> {
    let length = list.items().len();
    let mend = match index.small() {
        Some(index) if (1..=length as i64).contains(&index) => return Ok(index as usize - 1),
        Some(0) => "; items are counted from 1".into(),
        Some(..0) => "; items are counted from 1, and the last is `last(p)`".into(),
        _ if !index.is_integer() => "; an index is an integer, and `//` divides and rounds down".into(),
        _ => format!("; its length is {length}"),
    };
    undefined(span, format!("the list {} has no item {}{mend}", list.abridged(), index.abridged()))
}

fn slice<'v>(list: &'v Value, first: &Value, last: Option<&Value>, span: Span) -> Step<&'v [Value]> {
    let length = Number::from(list.items().len()).into();
    let last = last.unwrap_or(&length);
    if first.is_integer() && last.is_integer() && last < first {
        return Ok(&[]);
    }
    Ok(&list.items()[place(list, first, span)?..=place(list, last, span)?])
}

impl<A: Aid> Interpreter<'_, A> {
    fn list_of<'v>(&self, items: impl IntoIterator<Item = &'v Value>, span: Span) -> Step<Vec<Value>> {
        let mut room = Room::new(span);
        items.into_iter().map(|item| room.add(item, &self.meter).map(|()| item.clone())).collect()
    }

    #[inline(never)]
    pub(super) fn apply_to_lists(&mut self, function: ListFunction, args: &[Value], span: Span) -> Step<Value> {
        let list = &args[0];
        Ok(Value::list(match function {
            ListFunction::Literal => self.list_of(args, span)?,
            ListFunction::Item => return Ok(list.items()[place(list, &args[1], span)?].clone()),
            ListFunction::Slice => self.list_of(slice(list, &args[1], args.get(2), span)?, span)?,
            ListFunction::Length => return Ok(Number::from(list.items().len()).into()),
            ListFunction::Last => return last_of(list.items().last().cloned(), span),
            ListFunction::Concat => self.list_of(args.iter().flat_map(Value::items), span)?,
            ListFunction::Reverse => self.list_of(list.items().iter().rev(), span)?,
            ListFunction::Sort if list.has_real() => self.sort_with_reals(list.items(), span)?,
            ListFunction::Sort => {
                let mut items = self.list_of(list.items(), span)?;
                self.meter.spend(list.size() * u64::from(list.size().ilog2()) / 2)?;
                items.sort();
                items
            }
            ListFunction::Replace => {
                let (before, after) = list.items().split_at(place(list, &args[1], span)?);
                self.list_of(before.iter().chain([&args[2]]).chain(&after[1..]), span)?
            }
            ListFunction::FromDigits => return self.with_digits(list.items(), &args[1], span),
            ListFunction::Det => return self.determinant(list, span),
        }))
    }

    fn determinant(&self, rows: &Value, span: Span) -> Step<Value> {
        if let Some(real) = rows.find(&|item| matches!(item, Value::Real(_))) {
            return undefined(span, format!("`det` needs rational numbers and was given {}", real.abridged()));
        }
        let numbers = |row: &Value| row.items().iter().map(|item| item.number().clone()).collect();
        located(span, determinant(&rows.items().iter().map(numbers).collect::<Vec<_>>(), &self.meter)).map(Value::from)
    }

    fn with_digits(&mut self, digits: &[Value], base: &Value, span: Span) -> Step<Value> {
        if let Some(wrong) = digits.iter().chain([base]).find(|number| !number.is_integer()) {
            return undefined(span, format!("`from_digits` needs integers and was given {}", wrong.abridged()));
        }
        let mut total = Number::ZERO;
        for digit in digits {
            self.meter.spend(2)?;
            total = self.apply_exactly(Function::Multiply, &[total, base.number().clone()], span)?;
            total = self.apply_exactly(Function::Add, &[total, digit.number().clone()], span)?;
        }
        Ok(total.into())
    }

    /// The comprehensions that give a list, and `last`.
    pub(super) fn gather(&mut self, fold: &Fold, frame: &mut [Value], span: Span) -> Step<Value> {
        let (mut items, mut distinct, mut room) = (Vec::new(), BTreeSet::new(), Room::new(span));
        self.each_value(fold, frame, |this, value| {
            match fold.reducer {
                Reducer::Last => items.clear(),
                Reducer::Unique if !value.has_real() && !distinct.insert(value.clone()) => return Ok(false),
                _ => room.add(&value, &this.meter)?,
            }
            items.push(value);
            Ok(false)
        })?;
        match fold.reducer {
            Reducer::Last => last_of(items.pop(), span),
            Reducer::Unique if distinct.len() < items.len() => {
                self.sort_with_reals(&items, span).and_then(|sorted| self.without_repeats(sorted, span))
            }
            Reducer::Unique => Ok(Value::list(distinct.into_iter().collect())),
            _ => Ok(Value::list(items)),
        }
    }

    fn without_repeats(&mut self, sorted: Vec<Value>, span: Span) -> Step<Value> {
        let mut distinct: Vec<Value> = Vec::new();
        for item in sorted {
            if distinct.last().map_or(Ok(true), |last| self.compare(Relation::Unequal, last, &item, span))? {
                distinct.push(item);
            }
        }
        Ok(Value::list(distinct))
    }

    pub(super) fn members(&mut self, family: Family, args: &[Expr], frame: &mut [Value]) -> Step<Items> {
        let (values, span) = (self.eval_all(args, frame)?, args[args.len() - 1].span);
        let alphabet = family.has_alphabet().then(|| values[0].clone());
        let letters = alphabet.as_ref().map_or(0, |alphabet| alphabet.items().len());
        let size = values.last().filter(|_| family.has_size()).cloned().unwrap_or(0.into());
        if !size.is_integer() {
            return undefined(span, format!("`{}` needs an integer and was given {}", family.name(), size.abridged()));
        }
        let (size, mut first) = (size.number(), None);
        if size.signum() == 0 || (size.signum() > 0 && (letters > 0 || alphabet.is_none())) {
            let size = size.small().map_or(u64::MAX, i64::unsigned_abs);
            Room::new(span).take(size, size.saturating_mul(size_of::<Value>() as u64), &self.meter)?;
            first = Member::first(family, letters, size as usize);
        }
        Ok(match first {
            Some(current) => Items::Family(Members { alphabet, current, is_fresh: true }),
            None => Items::Listed(Vec::new().into_iter()),
        })
    }
}

fn last_of(last: Option<Value>, span: Span) -> Step<Value> {
    last.map_or_else(|| undefined(span, "`last` of nothing".into()), Ok)
}
