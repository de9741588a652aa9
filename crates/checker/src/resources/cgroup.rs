//! The soft limit of a Linux control group, which `sysinfo` does not read.

use std::path::Path;

/// The least `memory.high` of this process's group and those above it. Past it, the kernel throttles the process.
pub(super) fn memory_high() -> Option<u64> {
    least_high(Path::new("/sys/fs/cgroup"), &std::fs::read_to_string("/proc/self/cgroup").ok()?)
}

fn least_high(root: &Path, membership: &str) -> Option<u64> {
    let group = Path::new(membership.lines().find_map(|line| line.strip_prefix("0::/"))?);
    // A group with no limit says `max`.
    let high = |group| std::fs::read_to_string(root.join(group).join("memory.high")).ok()?.trim().parse().ok();
    group.ancestors().filter_map(high).min()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_least_limit_on_the_way_to_the_root_counts() {
        let root = tempfile::tempdir().unwrap();
        for (group, high) in [("", "9000\n"), ("a", "5000\n"), ("a/b", "max\n"), ("c", "10\n")] {
            std::fs::create_dir_all(root.path().join(group)).unwrap();
            std::fs::write(root.path().join(group).join("memory.high"), high).unwrap();
        }
        assert_eq!(least_high(root.path(), "1:name=systemd:/c\n0::/a/b\n"), Some(5000));
        assert_eq!(least_high(root.path(), "0::/\n"), Some(9000));
        assert_eq!(least_high(root.path(), "4:memory:/c\n"), None);
    }
}
