//! The kept values of a definition or a game function that takes or gives a list.
//!
//! Threads share the positions of a game. Each has its own values of a definition, and drops them when they pass an allowance.

use upto_games::packed::{Table, pack, unpack};
use upto_lang::Type;
use upto_limits::{Halt, Memory};

use super::context::{Context, Status};
use super::lists::{List, Region};

/// A result that takes more words is kept as it is, so that recalling it copies nothing.
const MOST_WORDS_PACKED: usize = 64;
const FIRST_ALLOWANCE: u64 = 1 << 20;

pub(crate) struct ListMemo {
    table: Table,
    long_results: Vec<Region>,
    /// Those of the first so many have been dropped from the table, but compiled code may still have them.
    retired: usize,
    long_bytes: usize,
    allowance: usize,
    /// The bytes in use when the outermost call began.
    kept: usize,
}

impl ListMemo {
    pub fn new(memory: &Memory) -> Self {
        let allowance = FIRST_ALLOWANCE.min(memory.limit() / 256) as usize;
        Self { table: Table::new(memory), long_results: Vec::new(), retired: 0, long_bytes: 0, allowance, kept: 0 }
    }

    fn used(&self) -> usize {
        self.table.used() + self.long_bytes
    }

    /// Between outermost calls. The allowance rises if one of them filled much of it, since that work would be redone.
    fn tidy(&mut self) {
        if self.used() - self.kept > self.allowance / 8 {
            self.keep_all();
        }
        if self.used() > self.allowance {
            self.table.clear();
            (self.retired, self.long_bytes) = (self.long_results.len(), 0);
        }
        self.kept = self.used();
    }

    pub fn keep_all(&mut self) {
        self.allowance = self.allowance.max(4 * self.used());
    }

    /// Only while compiled code holds no list.
    pub fn free_retired(&mut self) {
        self.long_results.drain(..std::mem::take(&mut self.retired));
    }
}

/// Even for a natural number, and odd for a negative one.
#[inline]
fn pack_signed(word: i64, bytes: &mut Vec<u8>) {
    pack(((word << 1) ^ (word >> 63)) as u64, bytes);
}

fn unpack_signed(bytes: &mut &[u8]) -> i64 {
    let code = unpack(bytes);
    (code >> 1) as i64 ^ -((code & 1) as i64)
}

/// Packs the value in the first words, and gives how many words its lists take. The lists must be alive.
pub(crate) fn pack_value(ty: &Type, words: &mut &[i64], bytes: &mut Vec<u8>) -> usize {
    if let Type::Tuple(parts) = ty {
        return parts.iter().map(|part| pack_value(part, words, bytes)).sum();
    }
    let word = *words.split_off_first().expect("there is a word for each leaf of the type");
    let Type::List(item) = ty else {
        pack_signed(word, bytes);
        return 0;
    };
    // SAFETY: a word of this type is a list.
    let list = unsafe { List::at(word) };
    pack(list.length() as u64, bytes);
    if **item == Type::Number {
        list.words(1).iter().for_each(|&word| pack_signed(word, bytes));
        return 1 + list.length();
    }
    let mut rows = list.words(item.width());
    1 + rows.len() + (0..list.length()).map(|_| pack_value(item, &mut rows, bytes)).sum::<usize>()
}

/// `None` if the region is full.
fn unpack_value(ty: &Type, bytes: &mut &[u8], region: &mut Region, put: &mut dyn FnMut(i64)) -> Option<()> {
    match ty {
        Type::Tuple(parts) => parts.iter().try_for_each(|part| unpack_value(part, bytes, region, put))?,
        Type::Truth | Type::Number => put(unpack_signed(bytes)),
        Type::List(item) => {
            let (list, mut place) = (region.allocate(unpack(bytes) as usize, item.width())?, 0);
            let mut put_inside = |word| {
                list.fill(place, &[word]);
                place += 1;
            };
            (0..list.length()).try_for_each(|_| unpack_value(item, bytes, region, &mut put_inside))?;
            put(list.address());
        }
    }
    Some(())
}

impl Context {
    /// The words as 64-bit integers, if they are.
    fn longs(&self, words: &[i128], longs: &mut Vec<i64>) -> Option<()> {
        longs.clear();
        words.iter().try_for_each(|&word| self.read(word).try_into().ok().map(|long| longs.push(long)))
    }

    /// Packs the arguments into `key`.
    fn pack_key(&mut self, store: usize) -> Option<()> {
        let (spec, mut longs) = (&self.shared.stores[store], std::mem::take(&mut self.long_words));
        self.longs(&self.args[..spec.key_words], &mut longs)?;
        self.key.clear();
        let mut words = &longs[..];
        for ty in &spec.parameters {
            pack_value(ty, &mut words, &mut self.key);
        }
        self.long_words = longs;
        Some(())
    }

    pub(super) fn recall_by_lists(&mut self, store: usize) -> Status {
        if self.pack_key(store).is_none() {
            return Status::Bail;
        }
        if let Some(positions) = &self.shared.positions[store] {
            return positions
                .get(&self.key)
                .map(|value| self.out[0] = value.into())
                .map_or(Status::Done, |()| Status::Found);
        }
        let (spec, memo) = (&self.shared.stores[store], &mut self.stores[store].list_memo);
        let Some((&is_packed, mut bytes)) = memo.table.get(&self.key).and_then(<[_]>::split_first) else {
            if self.open_list_calls == 0 {
                memo.tidy();
            }
            self.open_list_calls += 1;
            return Status::Done;
        };
        let mut out = self.out.iter_mut();
        let mut put = |word: i64| out.next().into_iter().for_each(|out| *out = word.into());
        if is_packed == 0 {
            (0..spec.result_words).for_each(|_| put(unpack_signed(&mut bytes)));
            return Status::Found;
        }
        unpack_value(&spec.result, &mut bytes, &mut self.lists, &mut put).map_or(Status::Retry, |()| Status::Found)
    }

    pub(super) fn remember_by_lists(&mut self, store: usize) -> Status {
        let mut result = Vec::new();
        if self.pack_key(store).is_none() {
            return Status::Bail;
        }
        let kept = if let Some(positions) = &self.shared.positions[store] {
            positions.insert(&mut self.key, self.out[0] as u64)
        } else if self.longs(&self.out[..self.shared.stores[store].result_words], &mut result).is_some() {
            self.open_list_calls -= 1;
            self.keep_result(store, &result)
        } else {
            return Status::Bail;
        };
        self.settle(kept)
    }

    fn keep_result(&mut self, store: usize, result: &[i64]) -> Result<(), Halt> {
        let (ty, memo, length) = (&self.shared.stores[store].result, &mut self.stores[store].list_memo, self.key.len());
        self.key.push(1);
        let words = pack_value(ty, &mut { result }, &mut self.key);
        if words > MOST_WORDS_PACKED {
            let (memory, packed) = (self.meter.memory(), self.key.split_off(length));
            let mut region =
                Region::exactly(words, memory).ok_or(Halt::OutOfMemory { needed: memory.used() + 8 * words as u64 })?;
            self.key.push(0);
            unpack_value(ty, &mut &packed[1..], &mut region, &mut |word| pack_signed(word, &mut self.key))
                .expect("the words were counted");
            memo.long_results.push(region);
            memo.long_bytes += 8 * words;
        }
        let (key, value) = self.key.split_at(length);
        memo.table.insert(key, value)
    }
}
