//! The sizes at which a claim has been shown to hold.

use upto_number::IBig;
use upto_report::{Method, Tool};

use crate::points::Sizes;

/// Sizes at every point of which the claim holds, and what showed it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct CoveredSpan {
    pub sizes: Sizes,
    pub method: Method,
    /// The release of `upto`.
    pub version: String,
    /// Whether `where` admitted a point.
    pub admitted: bool,
}

impl CoveredSpan {
    /// A span that this release has checked.
    pub fn new(sizes: Sizes, method: Method, admitted: bool) -> Self {
        Self { sizes, method, version: Tool::default().version, admitted }
    }
}

/// Sizes that are still to be checked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Gap {
    pub first: IBig,
    /// `None` if there is no end.
    pub last: Option<IBig>,
}

/// Spans that ascend and do not overlap.
#[derive(Clone, Debug, Default)]
pub(crate) struct Coverage(Vec<CoveredSpan>);

impl Coverage {
    pub fn spans(&self) -> &[CoveredSpan] {
        &self.0
    }

    pub fn sizes(&self) -> Vec<Sizes> {
        self.0.iter().map(|span| span.sizes.clone()).collect()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Adds spans in any order. What is covered twice is kept once, and neighbours of one origin are joined.
    pub fn extend(&mut self, more: impl IntoIterator<Item = CoveredSpan>) {
        let mut spans: Vec<_> =
            self.0.drain(..).chain(more).filter(|span| span.sizes.first <= span.sizes.last).collect();
        spans.sort_by(|a, b| (&a.sizes.first, &b.sizes.last).cmp(&(&b.sizes.first, &a.sizes.last)));
        for mut span in spans {
            let Some(before) = self.0.last_mut() else {
                self.0.push(span);
                continue;
            };
            let next = &before.sizes.last + IBig::ONE;
            if span.sizes.last < next {
                continue;
            }
            if span.sizes.first <= next && (before.method, &before.version) == (span.method, &span.version) {
                before.sizes.last = span.sizes.last;
                before.admitted |= span.admitted;
            } else {
                span.sizes.first = span.sizes.first.max(next);
                self.0.push(span);
            }
        }
    }

    /// Drops the sizes from `limit` on.
    pub fn cut_at(&mut self, limit: &IBig) {
        self.0.retain(|span| span.sizes.first < *limit);
        if let Some(span) = self.0.last_mut().filter(|span| span.sizes.last >= *limit) {
            span.sizes.last = limit - IBig::ONE;
        }
    }

    /// The parts of `first..=last` that are not covered.
    pub fn gaps(&self, first: &IBig, last: Option<&IBig>) -> Vec<Gap> {
        let mut gaps = Vec::new();
        let mut next = first.clone();
        for CoveredSpan { sizes, .. } in &self.0 {
            let end = last.into_iter().cloned().fold(&sizes.first - 1, IBig::min);
            if next <= end {
                gaps.push(Gap { first: next.clone(), last: Some(end) });
            }
            next = next.max(&sizes.last + 1);
        }
        if last.is_none_or(|last| next <= *last) {
            gaps.push(Gap { first: next, last: last.cloned() });
        }
        gaps
    }

    pub fn includes(&self, sizes: &Sizes) -> bool {
        self.gaps(&sizes.first, Some(&sizes.last)).is_empty()
    }

    pub fn contains(&self, size: &IBig) -> bool {
        self.0.iter().any(|span| span.sizes.contains(size))
    }

    /// The least size from `first` on that is not covered.
    pub fn first_open(&self, first: &IBig) -> IBig {
        self.gaps(first, None).swap_remove(0).first
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn spans_and_gaps_agree_with_a_set_of_sizes(spans in prop::collection::vec((-9..30i32, -9..30i32, any::<bool>()), 0..6), limit in -9..40i32) {
            let mut coverage = Coverage::default();
            for &(first, last, is_swept) in &spans {
                let method = if is_swept { Method::Sweep } else { Method::Ranges };
                coverage.extend([CoveredSpan::new(Sizes { first: first.into(), last: last.into() }, method, true)]);
            }
            coverage.cut_at(&limit.into());
            let gaps = coverage.gaps(&IBig::from(-9), Some(&IBig::from(40)));
            for size in -9..=40 {
                let expected = size < limit && spans.iter().any(|&(first, last, _)| (first..=last).contains(&size));
                let size = IBig::from(size);
                prop_assert_eq!(coverage.spans().iter().filter(|span| span.sizes.contains(&size)).count(), usize::from(expected));
                prop_assert_eq!(gaps.iter().any(|gap| gap.first <= size && Some(&size) <= gap.last.as_ref()), !expected);
            }
        }
    }
}
