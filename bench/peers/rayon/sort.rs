use rayon::prelude::*;

/// # Safety
/// `keys` points to `count` keys that nothing else is using.
#[no_mangle]
pub unsafe extern "C" fn rayon_sort_u64(keys: *mut u64, count: usize) {
    std::slice::from_raw_parts_mut(keys, count).par_sort_unstable();
}
