//! One stable sort for every type. The standard one is compiled anew for each use, and two dozen
//! copies weigh on the page's wasm.

use std::cmp::Ordering;

/// Sorts as `sort_by` does.
pub fn sort<T>(list: &mut Vec<T>, compare: impl Fn(&T, &T) -> Ordering) {
    let order = ranked(list.len(), &|a, b| compare(&list[a], &list[b]));
    arrange(list, order);
}

/// The indices below `count`, in order.
#[inline(never)]
pub(crate) fn ranked(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut order: Vec<_> = (0..count).collect();
    order.sort_by(|&a, &b| compare(a, b));
    order
}

/// Sorts by a key that is worked out once for each entry.
pub fn sort_by_key<T>(list: &mut Vec<T>, key: impl Fn(&T) -> u64) {
    let keys = Vec::from_iter(list.iter().map(key));
    arrange(list, ranked(keys.len(), &|a, b| keys[a].cmp(&keys[b])));
}

fn arrange<T>(list: &mut Vec<T>, order: Vec<usize>) {
    let mut unplaced: Vec<_> = list.drain(..).map(Some).collect();
    list.extend(order.into_iter().filter_map(|index| unplaced[index].take()));
}
