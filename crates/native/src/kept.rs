//! Reads what a machine's shared tables hold, without computing anything, so that it can be audited.

use upto_lang::{Callee, Type, Value};
use upto_limits::lock;

use crate::machine::Machine;
use crate::runtime::dense::Dense;
use crate::runtime::list_store::pack_value;
use crate::runtime::lists::{Region, assemble};
use crate::runtime::shared::Layout;
use crate::runtime::store::WINDOW_LENGTH;

/// A sample starts with this many of a table's first entries, where the base cases are.
const FIRST_ENTRIES: usize = 32;
/// How far past a random place a sample looks for an entry that is filled.
const SEARCHED_ENTRIES: usize = 1 << 12;

impl Machine {
    /// The value of a call, if a shared table or window holds it.
    pub fn kept_value(&self, callee: Callee, args: &[Value]) -> Option<Value> {
        let store = self.shared.stores.iter().position(|store| store.callee == callee)?;
        let words = args.iter().map(Value::size).sum::<u64>() as usize;
        let (mut key, mut region) = (Vec::new(), Region::exactly(2 * words, &self.memory)?);
        args.iter().try_for_each(|arg| region.write(arg, &mut key))?;
        let word = match &self.current().tables.layouts[store] {
            Layout::Hashed => {
                let longs: Vec<_> = key.into_iter().map(i64::try_from).collect::<Result<_, _>>().ok()?;
                let (positions, mut bytes) = (self.shared.positions[store].as_ref()?, Vec::new());
                pack_value(&Type::Tuple(self.shared.stores[store].parameters.clone()), &mut &longs[..], &mut bytes);
                positions.get(&bytes).map(i128::from)
            }
            Layout::Dense(dense) => dense.get(dense.index_of(&key)?),
            Layout::Window { .. } => {
                let place = usize::try_from(key[0]).ok()? % WINDOW_LENGTH;
                let windows = &lock(&self.shared.windows)[store];
                let mut entries =
                    windows.iter().map(|window| window.ring[place].map(|word| self.shared.precision.read(word)));
                entries.find(|[index, _]| *index == key[0]).map(|[_, term]| term)
            }
        }?;
        Some(assemble(&self.shared.plan.program.result_of(callee), &mut std::iter::once(word)))
    }

    /// Calls whose values are kept: the last terms of each window, and the first entries and `count` others of each
    /// table. `pick` chooses a number below the one that it is given.
    pub fn sample_of_kept(&self, count: usize, pick: &mut dyn FnMut(usize) -> usize) -> Vec<(Callee, Vec<Value>)> {
        let mut calls = Vec::new();
        for (store, (layout, spec)) in self.current().tables.layouts.iter().zip(&self.shared.stores).enumerate() {
            let keys: Vec<Vec<i128>> = match layout {
                Layout::Hashed => Vec::new(),
                Layout::Dense(dense) => sample_of_table(dense, count, pick),
                Layout::Window { .. } => {
                    let last_terms = |top: i64| (0..4).map(move |back| vec![i128::from(top - back)]);
                    lock(&self.shared.windows)[store].iter().flat_map(|window| last_terms(window.top)).collect()
                }
            };
            for key in keys {
                let words = &mut key.into_iter();
                calls.push((spec.callee, spec.parameters.iter().map(|ty| assemble(ty, words)).collect()));
            }
        }
        calls
    }
}

fn sample_of_table(dense: &Dense, count: usize, pick: &mut dyn FnMut(usize) -> usize) -> Vec<Vec<i128>> {
    let extents = dense.extents();
    let length = extents.iter().product::<u64>() as usize;
    let filled_from =
        |start: usize| (start..length.min(start + SEARCHED_ENTRIES)).filter(|&index| dense.get(index).is_some());
    let mut indices: Vec<usize> = filled_from(0).take(FIRST_ENTRIES).collect();
    indices.extend((0..count).filter_map(|_| filled_from(pick(length)).next()));
    let key_at = |mut index: usize| {
        let mut key = vec![0; extents.len()];
        for (coordinate, &extent) in key.iter_mut().zip(&extents).rev() {
            *coordinate = (index % extent as usize) as i128;
            index /= extent as usize;
        }
        key
    };
    indices.into_iter().map(key_at).collect()
}
