//! Small blocks come from mimalloc, since big integers allocate at every operation. Large ones come from
//! the system, which leaves their untouched pages unused and takes them back at once, as `--memory` assumes.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};

use mimalloc::MiMalloc;

const LARGE: usize = 128 << 10;

/// Sets the size up to which glibc keeps freed blocks for reuse. That spares page faults, but each thread may then hold
/// twice as much unused, which a tight `--memory` has no room for.
pub fn keep_freed_blocks(memory: Option<u64>) {
    #[cfg_attr(not(all(target_os = "linux", target_env = "gnu")), allow(unused_variables))]
    let largest = memory.map_or(u64::MAX, |bytes| bytes / 256).clamp(1 << 20, 16 << 20) as i32;
    // SAFETY: these calls only set two numbers of the allocator.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, largest);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 2 * largest);
    }
}

/// Gives the system back the pages that the allocators hold unused.
pub fn trim() {
    // SAFETY: both calls touch only blocks that are free, and any thread may make them.
    unsafe {
        libmimalloc_sys::mi_collect(true);
        #[cfg(all(target_os = "linux", target_env = "gnu"))]
        libc::malloc_trim(0);
    }
}

pub struct BySize;

// SAFETY: a block's size alone picks its allocator, and the caller gives that size with each call. So every
// call goes, with the caller's guarantees, to the allocator that owns the block.
unsafe impl GlobalAlloc for BySize {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above. `mi_malloc` is quicker than the general call, and aligns every block to a word.
        unsafe {
            match (layout.size() < LARGE, layout.align() <= size_of::<usize>()) {
                (true, true) => libmimalloc_sys::mi_malloc(layout.size()).cast(),
                (true, false) => MiMalloc.alloc(layout),
                (false, _) => System.alloc(layout),
            }
        }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        unsafe { if layout.size() < LARGE { MiMalloc.alloc_zeroed(layout) } else { System.alloc_zeroed(layout) } }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { if layout.size() < LARGE { MiMalloc.dealloc(block, layout) } else { System.dealloc(block, layout) } }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as above; the caller vouches for the new size, and the copy fits both blocks.
        unsafe {
            match (layout.size() < LARGE, size < LARGE) {
                (true, true) => MiMalloc.realloc(block, layout, size),
                (false, false) => System.realloc(block, layout, size),
                _ => {
                    let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
                    if !moved.is_null() {
                        moved.copy_from_nonoverlapping(block, size.min(layout.size()));
                        self.dealloc(block, layout);
                    }
                    moved
                }
            }
        }
    }
}
