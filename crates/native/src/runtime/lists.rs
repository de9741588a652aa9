//! Lists in compiled code.
//!
//! A list is the address of its length, which its *rows* follow. A row has a 64-bit word for each number, truth value and
//! list in an item. Lists are made at the top of a region, and all that a computation made is dropped at once when its result
//! has no list. If a region fills up, the work is tried again in a larger one.

use std::cmp::Ordering;

use upto_lang::{Type, Value};
use upto_limits::{Lease, Memory};
use upto_number::{MAX_ITEMS, Number};

use super::context::{Context, Status};

const FIRST_WORDS: usize = 1 << 15;

/// The address of a list; 0 from a helper that failed, as the context's `failure` says.
pub(crate) type Address = i64;

/// The address of the width of a row, and then for each of its words 0 or, if that is a list, the shape of its rows.
pub(crate) type Shape = i64;

/// Compiled code reaches `top` and `end` by their offsets.
#[repr(C)]
pub(crate) struct Region {
    pub top: *mut i64,
    pub end: *mut i64,
    /// Only its capacity is used.
    words: Vec<i64>,
    pub is_full: bool,
    lease: Lease,
}

impl Region {
    pub fn new(memory: &Memory) -> Self {
        let (top, end) = (std::ptr::null_mut(), std::ptr::null_mut());
        Self { top, end, words: Vec::new(), is_full: false, lease: memory.empty_lease() }
    }

    /// A region that will stay as it is.
    pub fn exactly(words: usize, memory: &Memory) -> Option<Self> {
        let mut region = Self::new(memory);
        region.make_room(words).map(|()| region)
    }

    fn make_room(&mut self, words: usize) -> Option<()> {
        self.lease.resize(8 * words as u64).ok()?;
        self.words = Vec::with_capacity(words);
        self.clear();
        Some(())
    }

    /// Drops every list. `None` if it was full and cannot grow.
    pub fn grow_if_full(&mut self) -> Option<()> {
        if !std::mem::take(&mut self.is_full) {
            return Some(());
        }
        let words = (4 * self.words.capacity()).clamp(FIRST_WORDS, MAX_ITEMS as usize);
        (words > self.words.capacity()).then(|| self.make_room(words))?
    }

    pub fn clear(&mut self) {
        self.top = self.words.as_mut_ptr();
        self.end = self.top.wrapping_add(self.words.capacity());
    }

    /// Room for a list of so many rows, which the caller must fill.
    #[inline]
    pub fn allocate(&mut self, length: usize, width: usize) -> Option<List> {
        let (list, words) = (self.top, length.saturating_mul(width));
        if words >= (self.end as usize - list as usize) / 8 {
            self.is_full = true;
            return None;
        }
        self.top = list.wrapping_add(1 + words);
        // SAFETY: the word lies within the capacity of `self.words`.
        unsafe { list.write(length as i64) };
        Some(List(list))
    }

    /// Appends the words of a value. `None` if one does not fit, or the region is full.
    pub fn write(&mut self, value: &Value, words: &mut Vec<i128>) -> Option<()> {
        match value {
            Value::Tuple(parts) => parts.iter().try_for_each(|part| self.write(part, words))?,
            Value::Truth(truth) => words.push((*truth).into()),
            Value::Number(Number::Small(small)) => words.push((*small).into()),
            Value::Number(Number::Big(big)) => words.push(i128::try_from(&**big).ok()?),
            Value::Number(_) | Value::Real(_) => return None,
            Value::List(list) => {
                let (length, mut rows) = (list.items().len(), Vec::new());
                list.items().iter().try_for_each(|item| self.write(item, &mut rows))?;
                let rows: Vec<_> = rows.into_iter().map(i64::try_from).collect::<Result<_, _>>().ok()?;
                let list = self.allocate(length, rows.len() / length.max(1))?;
                list.fill(0, &rows);
                words.push(list.address().into());
            }
        }
        Some(())
    }
}

/// A list that is alive, since compiled code has just handed it over or a region has just made it.
#[derive(Clone, Copy)]
pub(crate) struct List(*mut i64);

impl List {
    /// # Safety
    /// The address must be that of a list, which must outlive all use of the result. Widths given later must be its own.
    pub unsafe fn at(address: Address) -> Self {
        Self(address as *mut i64)
    }

    pub fn address(self) -> Address {
        self.0 as Address
    }

    #[inline]
    pub fn length(self) -> usize {
        // SAFETY: see `at`.
        unsafe { *self.0 as usize }
    }

    #[inline]
    pub fn words<'a>(self, width: usize) -> &'a [i64] {
        // SAFETY: see `at`.
        unsafe { std::slice::from_raw_parts(self.0.add(1), self.length() * width) }
    }

    /// Writes words from a place among those of its rows.
    #[inline]
    pub fn fill(self, place: usize, words: &[i64]) {
        for (offset, &word) in words.iter().enumerate() {
            // SAFETY: callers stay within what was allocated for the list.
            unsafe { self.0.add(1 + place + offset).write(word) };
        }
    }

    /// For a list that is stepped in place, within the room that it was given.
    #[inline]
    pub fn set_length(self, length: usize) {
        // SAFETY: see `at`.
        unsafe { self.0.write(length as i64) };
    }

    /// The items, for a type of item that is its own.
    pub fn items(self, ty: &Type) -> Vec<Value> {
        let mut words = self.words(ty.width()).iter().map(|&word| i128::from(word));
        (0..self.length()).map(|_| assemble(ty, &mut words)).collect()
    }
}

/// The value of words that compiled code wrote. Their lists must be alive.
pub(crate) fn assemble(ty: &Type, words: &mut dyn Iterator<Item = i128>) -> Value {
    match ty {
        Type::Tuple(parts) => Value::tuple(parts.iter().map(|part| assemble(part, words)).collect()),
        Type::Truth => (words.next() != Some(0)).into(),
        Type::Number => Number::from(words.next().unwrap_or_default()).into(),
        // SAFETY: compiled code puts a list in each word of that type.
        Type::List(item) => {
            Value::list(unsafe { List::at(words.next().expect("a list has a word") as i64) }.items(item))
        }
    }
}

/// # Safety
/// It must be one of the code's own arrays.
unsafe fn inner_shapes<'a>(shape: Shape) -> &'a [Shape] {
    // SAFETY: a shape is laid out as a list of numbers.
    unsafe { List::at(shape) }.words(1)
}

fn compare_words(a: &[i64], b: &[i64], inner: &[Shape]) -> Ordering {
    if inner == [0] {
        return a.cmp(b);
    }
    let order = |((&a, &b), &shape): ((&i64, &i64), &Shape)| match shape {
        0 => a.cmp(&b),
        // SAFETY: the shape says that these words are lists.
        _ => unsafe { compare_lists(a, b, shape) }.cmp(&0),
    };
    a.iter().zip(b).zip(inner.iter().cycle()).map(order).find(|order| order.is_ne()).unwrap_or(a.len().cmp(&b.len()))
}

// Compiled code calls the rest with live lists, and their own widths and shapes. That is all that their safety needs.

/// -1, 0 or 1, in dictionary order.
pub(crate) unsafe extern "C" fn compare_lists(a: Address, b: Address, shape: Shape) -> i64 {
    // SAFETY: as above.
    let (a, b, inner) = unsafe { (List::at(a), List::at(b), inner_shapes(shape)) };
    compare_words(a.words(inner.len()), b.words(inner.len()), inner) as i64
}

impl Context {
    #[inline]
    fn new_list(&mut self, length: usize, width: usize, fill: impl FnOnce(List)) -> Address {
        self.failure = Status::Retry as i64;
        self.lists.allocate(length, width).inspect(|&list| fill(list)).map_or(0, List::address)
    }
}

/// A list of the rows that start at this word.
pub(crate) unsafe extern "C" fn copy_rows(
    context: &mut Context,
    first: *const i64,
    length: usize,
    width: usize,
) -> Address {
    // SAFETY: as above.
    context.new_list(length, width, |list| list.fill(0, unsafe { std::slice::from_raw_parts(first, length * width) }))
}

pub(crate) unsafe extern "C" fn concatenate(context: &mut Context, a: Address, b: Address, width: usize) -> Address {
    // SAFETY: as above.
    let (a, b) = unsafe { (List::at(a), List::at(b)) };
    context.new_list(a.length() + b.length(), width, |list| {
        list.fill(0, a.words(width));
        list.fill(a.length() * width, b.words(width));
    })
}

pub(crate) unsafe extern "C" fn reverse(context: &mut Context, list: Address, width: usize) -> Address {
    // SAFETY: as above.
    let old = unsafe { List::at(list) };
    context.new_list(old.length(), width, |new| {
        old.words(width).chunks_exact(width).rev().enumerate().for_each(|(place, row)| new.fill(place * width, row));
    })
}

/// Sorts a list that nothing else has seen, and if asked drops its repeats.
pub(crate) unsafe extern "C" fn sort_in_place(list: Address, shape: Shape, drops_repeats: i64) -> i64 {
    // SAFETY: as above.
    let (list, inner) = unsafe { (List::at(list), inner_shapes(shape)) };
    if inner == [0] {
        // SAFETY: nothing else has the list.
        let words = unsafe { std::slice::from_raw_parts_mut(list.0.add(1), list.length()) };
        words.sort_unstable();
        if drops_repeats != 0 {
            let mut length = words.len().min(1);
            for place in 1..words.len() {
                (words[length], length) = (words[place], length + usize::from(words[place] != words[length - 1]));
            }
            list.set_length(length);
        }
        return 0;
    }
    let words = list.words(inner.len()).to_vec();
    let mut rows: Vec<_> = words.chunks_exact(inner.len()).collect();
    rows.sort_unstable_by(|a, b| compare_words(a, b, inner));
    rows.dedup_by(|a, b| drops_repeats != 0 && compare_words(a, b, inner).is_eq());
    rows.iter().enumerate().for_each(|(place, row)| list.fill(place * inner.len(), row));
    list.set_length(rows.len());
    0
}
