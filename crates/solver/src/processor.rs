//! Runs code in the newest instructions that the processor has, chosen at run time.

#![allow(unsafe_code)]

/// Only what is inlined into `work` gains, so that should be marked `#[inline(always)]`, and loop with plain `for`.
#[inline]
pub(crate) fn in_best_instructions<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    {
        #[target_feature(enable = "avx512f,avx512bw,popcnt,bmi1,bmi2")]
        fn in_512_bits<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        #[target_feature(enable = "avx2,popcnt,bmi1,bmi2")]
        fn in_256_bits<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        if is_x86_feature_detected!("popcnt") && is_x86_feature_detected!("bmi1") && is_x86_feature_detected!("bmi2") {
            if is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("avx512bw") {
                // SAFETY: the processor has each of the features.
                return unsafe { in_512_bits(work) };
            }
            if is_x86_feature_detected!("avx2") {
                // SAFETY: the processor has each of the features.
                return unsafe { in_256_bits(work) };
            }
        }
    }
    work()
}
