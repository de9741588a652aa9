//! Which sizes a shard checks.
//!
//! The sizes are cut into blocks, which are dealt to the shards forwards and backwards in turn. So
//! each shard gets small and large sizes alike, and a cost that grows with the size evens out.

use upto_number::IBig;
use upto_report::Shard;

use crate::points::Sizes;

const BLOCKS_EACH: usize = 32;

pub(crate) fn share(shard: Shard, all: &Sizes) -> Vec<Sizes> {
    // Blocks start from 0 unless that would leave a window far out in few of them.
    let origin = if &all.first * 2 > all.last || all.first < -&all.last { all.first.clone() } else { IBig::ZERO };
    let blocks = IBig::from(shard.count) * BLOCKS_EACH;
    let start = |block: &IBig| -> IBig { &origin + (&all.last - &origin + IBig::ONE) * block / &blocks };
    let spans = (0..BLOCKS_EACH).map(|round| {
        let place = if round % 2 == 0 { shard.index } else { shard.count - 1 - shard.index };
        let block = IBig::from(shard.count) * round + place;
        let first = if block.is_zero() { all.first.clone() } else { start(&block).max(all.first.clone()) };
        Sizes { first, last: start(&(block + 1)) - 1 }
    });
    spans.filter(|sizes| sizes.first <= sizes.last).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shares_partition_the_sizes() {
        for (first, last, count) in [(0, 0, 3), (1, 1000, 7), (-50, 900, 4), (-900, 50, 2), (800, 1000, 5), (3, 9, 16)]
        {
            let all = Sizes { first: first.into(), last: last.into() };
            let spans = (0..count).flat_map(|index| share(Shard { index, count }, &all));
            let word = |size: IBig| i64::try_from(size).unwrap();
            let mut sizes: Vec<i64> = spans.flat_map(|span| word(span.first)..=word(span.last)).collect();
            sizes.sort_unstable();
            assert_eq!(sizes, (first..=last).collect::<Vec<i64>>());
        }
    }

    #[test]
    fn a_cubic_cost_is_shared_evenly() {
        let all = Sizes { first: 1.into(), last: 1_000_000.into() };
        let cost = |index| -> f64 {
            let integral = |size: &IBig| size.to_f64().value().powi(4);
            share(Shard { index, count: 8 }, &all).iter().map(|span| integral(&span.last) - integral(&span.first)).sum()
        };
        assert!((0..8).all(|index| (cost(index) / cost(0) - 1.0).abs() < 0.02));
    }
}
