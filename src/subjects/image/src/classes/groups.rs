//! Broad labels, such as “dog”, that stand for several ImageNet classes.

use brittle_pixels::scene::CLASSES;

use super::names::canonical;

/// A label with its ImageNet classes, as ranges of indices that include both ends.
type GroupRanges = (&'static str, &'static [[usize; 2]]);

/// The classes of CIFAR-10. The mapping is model-written.
const CIFAR: [GroupRanges; 10] = [
    ("airplane", &[[404, 404], [895, 895]]),
    (
        "automobile",
        &[
            [436, 436],
            [468, 468],
            [511, 511],
            [609, 609],
            [627, 627],
            [656, 656],
            [661, 661],
            [751, 751],
            [817, 817],
        ],
    ),
    ("bird", &[[7, 24], [80, 100], [127, 146]]),
    ("cat", &[[281, 285]]),
    ("deer", &[[351, 353]]),
    ("dog", &[[151, 268]]),
    ("frog", &[[30, 32]]),
    ("horse", &[[339, 339], [603, 603]]),
    (
        "ship",
        &[
            [403, 403],
            [484, 484],
            [510, 510],
            [554, 554],
            [625, 625],
            [628, 628],
            [724, 724],
            [780, 780],
            [814, 814],
            [871, 871],
            [914, 914],
        ],
    ),
    ("truck", &[[555, 555], [569, 569], [675, 675], [864, 864], [867, 867]]),
];

/// The classes of Fashion-MNIST. The mapping is model-written.
const FASHION: [GroupRanges; 10] = [
    ("T-shirt/top", &[[610, 610]]),
    ("trouser", &[[608, 608]]),
    ("pullover", &[[474, 474], [841, 841]]),
    ("dress", &[[578, 578], [601, 601], [689, 689]]),
    ("coat", &[[568, 568], [617, 617], [869, 869]]),
    ("sandal", &[[774, 774]]),
    ("shirt", &[[652, 652], [697, 697]]),
    ("sneaker", &[[770, 770]]),
    ("bag", &[[414, 414], [636, 636], [748, 748]]),
    ("ankle boot", &[[514, 514]]),
];

/// The mapping of Geirhos et al. (2019), from github.com/rgeirhos/texture-vs-shape.
const CUE_CONFLICT: [GroupRanges; 16] = [
    ("airplane", &[[404, 404]]),
    ("bear", &[[294, 297]]),
    ("bicycle", &[[444, 444], [671, 671]]),
    ("bird", &[[8, 8], [10, 16], [18, 20], [22, 24], [80, 83], [87, 96], [98, 100], [127, 133], [135, 145]]),
    ("boat", &[[472, 472], [554, 554], [625, 625], [814, 814], [914, 914]]),
    ("bottle", &[[440, 440], [720, 720], [737, 737], [898, 899], [901, 901], [907, 907]]),
    ("car", &[[436, 436], [511, 511], [817, 817]]),
    ("cat", &[[281, 286]]),
    ("chair", &[[423, 423], [559, 559], [765, 765], [857, 857]]),
    ("clock", &[[409, 409], [530, 530], [892, 892]]),
    (
        "dog",
        &[
            [152, 191],
            [193, 203],
            [205, 226],
            [228, 241],
            [243, 250],
            [252, 257],
            [259, 259],
            [261, 263],
            [265, 268],
        ],
    ),
    ("elephant", &[[385, 386]]),
    ("keyboard", &[[508, 508], [878, 878]]),
    ("knife", &[[499, 499]]),
    ("oven", &[[766, 766]]),
    (
        "truck",
        &[[555, 555], [569, 569], [656, 656], [675, 675], [717, 717], [734, 734], [864, 864], [867, 867]],
    ),
];

/// ImageNet has only look-alikes of these, which count only when the data has the whole set.
const STAND_INS: [&str; 3] = ["deer", "shirt", "ankleboot"];

/// A broad label, by its [`canonical`] name, and the ImageNet classes that count as it.
struct Group {
    name: String,
    classes: Vec<usize>,
}

/// The labels of the data sets that Brittle knows, as one list of groups for each set.
pub(super) struct Groups([Vec<Group>; 4]);

impl Groups {
    pub fn new() -> Self {
        let expand = |&(name, ranges): &GroupRanges| Group {
            name: canonical(name),
            classes: ranges.iter().flat_map(|&[first, last]| first..=last).collect(),
        };
        let scenes = CLASSES.map(|(name, classes)| Group { name: canonical(name), classes: classes.into() });
        Self([
            CIFAR.iter().map(expand).collect(),
            CUE_CONFLICT.iter().map(expand).collect(),
            scenes.into(),
            FASHION.iter().map(expand).collect(),
        ])
    }

    /// The classes of each label, by the first data set that has all of `labels`. A set of exactly that size
    /// is tried first. One label alone does not tell which set is meant.
    pub fn of_set(&self, labels: &[String]) -> Option<Vec<Vec<usize>>> {
        if labels.len() < 2 {
            return None;
        }
        let mut sets: Vec<_> = self.0.iter().collect();
        sets.sort_by_key(|set| set.len() != labels.len());
        sets.into_iter().find_map(|set| {
            let is_whole_set = set.len() == labels.len();
            labels.iter().map(|label| classes_in(set, label, is_whole_set)).collect()
        })
    }

    /// The classes of one label, by the first data set that has it.
    pub fn of_label(&self, label: &str) -> Option<Vec<usize>> {
        self.0.iter().find_map(|set| classes_in(set, label, false))
    }
}

fn classes_in(set: &[Group], label: &str, allows_stand_ins: bool) -> Option<Vec<usize>> {
    let label = canonical(label);
    let group = set.iter().find(|group| group.name == label)?;
    (allows_stand_ins || !STAND_INS.contains(&label.as_str())).then(|| group.classes.clone())
}
