//! One stable sort for every type. The standard one is compiled anew for each use, and two dozen
//! copies weigh on the page's wasm.

use std::cmp::Ordering;

/// Sorts as `sort_by` does.
pub fn sort<T>(list: &mut Vec<T>, compare: impl Fn(&T, &T) -> Ordering) {
    let order = ranked(list.len(), &|a, b| compare(&list[a], &list[b]));
    arrange(list, order);
}

/// The indices below `count`, sorted by `compare`. This holds the only copy of the standard sort.
#[inline(never)]
pub(crate) fn ranked(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut order: Vec<_> = (0..count).collect();
    order.sort_by(|&a, &b| compare(a, b));
    order
}

/// Sorts by a key that is worked out once for each entry.
pub fn sort_by_key<T>(list: &mut Vec<T>, key: impl Fn(&T) -> u64) {
    let keys: Vec<_> = list.iter().map(key).collect();
    arrange(list, ranked(keys.len(), &|a, b| keys[a].cmp(&keys[b])));
}

/// Puts the entry at `order[0]` first, that at `order[1]` second, and so on.
fn arrange<T>(list: &mut Vec<T>, order: Vec<usize>) {
    let mut remaining: Vec<_> = list.drain(..).map(Some).collect();
    list.extend(order.into_iter().filter_map(|index| remaining[index].take()));
}
