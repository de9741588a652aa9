//! A machine's tables as bytes, so that a later run need not fill them again.

use std::io::{self, Read, Write};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use upto_lang::Callee;
use upto_limits::lock;

use crate::machine::Machine;
use crate::runtime::dense::Dense;
use crate::runtime::shared::Layout;
use crate::runtime::store::{WINDOW_LENGTH, Window};

const NOTHING: u64 = 0;
const WINDOWS: u64 = 1;
const DENSE: u64 = 2;
const BATCH: usize = 1 << 14;

fn put(out: &mut dyn Write, words: impl IntoIterator<Item = u64>) -> io::Result<()> {
    out.write_all(&words.into_iter().flat_map(u64::to_le_bytes).collect::<Vec<u8>>())
}

fn take(input: &mut dyn Read, count: usize) -> io::Result<Vec<u64>> {
    let mut bytes = vec![0; 8 * count];
    input.read_exact(&mut bytes)?;
    Ok(bytes.as_chunks().0.iter().map(|chunk| u64::from_le_bytes(*chunk)).collect())
}

fn unsuitable() -> io::Error {
    io::Error::other("its tables do not suit this claim")
}

impl Machine {
    /// Writes the dense tables and the windows; caches and memos are left out. Other threads may go on filling
    /// the tables meanwhile.
    pub fn save(&self, out: &mut dyn Write) -> io::Result<()> {
        put(out, [self.shared.stores.len() as u64])?;
        for (store, layout) in self.current().tables.layouts.iter().enumerate() {
            match layout {
                Layout::Window { .. } => {
                    let windows = lock(&self.shared.windows)[store].clone();
                    put(out, [WINDOWS, windows.len() as u64])?;
                    for Window { top, ring } in windows {
                        let halves = ring.into_iter().flatten().flat_map(|word| [word as u64, (word >> 64) as u64]);
                        put(out, [top as u64].into_iter().chain(halves))?;
                    }
                }
                Layout::Dense(dense) if !self.shared.stores[store].table.cache => {
                    let extents = dense.extents();
                    let length = crate::runtime::dense::box_bytes(&extents, dense.width()).div_ceil(8) as usize;
                    put(
                        out,
                        [DENSE, dense.width() as u64, self.shared.count_computed(store, 0)].into_iter().chain(extents),
                    )?;
                    for batch in dense.raw()[..length].chunks(BATCH) {
                        put(out, batch.iter().map(|word| word.load(Relaxed)))?;
                    }
                }
                _ => put(out, [NOTHING])?,
            }
        }
        Ok(())
    }

    /// Takes over the tables that [`Machine::save`] wrote. The saved tables belong to `owners`, in that order.
    pub fn restore(&self, input: &mut dyn Read, owners: &[Callee]) -> io::Result<()> {
        if take(input, 1)? != [owners.len() as u64] {
            return Err(unsuitable());
        }
        let (mut layouts, mut windows) = (self.current().tables.layouts.clone(), Vec::new());
        for &owner in owners {
            let store = self.shared.stores.iter().position(|spec| spec.callee == owner).ok_or_else(unsuitable)?;
            let (layout, spec) = (&mut layouts[store], &self.shared.stores[store]);
            match (take(input, 1)?[0], &*layout) {
                (NOTHING, _) => {}
                (WINDOWS, Layout::Window { .. }) => {
                    for _ in 0..take(input, 1)?[0] {
                        let top = take(input, 1)?[0] as i64;
                        let word = |halves: &[u64]| i128::from(halves[1]) << 64 | i128::from(halves[0]);
                        let entry = |halves: &[u64]| [word(halves), word(&halves[2..])];
                        windows.push((
                            store,
                            Window { top, ring: take(input, 4 * WINDOW_LENGTH)?.chunks(4).map(entry).collect() },
                        ));
                    }
                }
                (DENSE, Layout::Window { .. } | Layout::Dense(_)) => {
                    let head = take(input, 2 + spec.key_words)?;
                    let widest = if self.shared.precision == crate::Precision::Wide { 16 } else { 8 };
                    if !head[0].is_power_of_two() || head[0] > widest || head[2..].contains(&0) {
                        return Err(unsuitable());
                    }
                    let dense = Dense::new(&head[2..], head[0] as usize, spec.table.chain.is_some(), &self.memory)
                        .map_err(io::Error::other)?;
                    for batch in dense.raw().chunks(BATCH) {
                        let words = batch.iter().zip(take(input, batch.len())?);
                        words.filter(|(_, word)| *word != 0).for_each(|(place, word)| place.store(word, Relaxed));
                    }
                    self.shared.count_computed(store, head[1]);
                    *layout = Layout::Dense(Arc::new(dense));
                }
                _ => return Err(unsuitable()),
            }
        }
        windows.into_iter().for_each(|(store, window)| self.shared.share_window(store, window));
        self.replace_layouts(layouts).map_err(io::Error::other)
    }
}
